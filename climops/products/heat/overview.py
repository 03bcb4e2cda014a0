"""`heat_decade.csv`: each city's indices over the decade, what they mean there, and what the city lacks."""

import numpy as np
import pandas as pd

from climops.core.indices import Index
from climops.core.wording import listed
from climops.models.heat_request import HeatRequest
from climops.products.cities import overview as cities
from climops.products.cities.variables import WORDS
from climops.settings import Settings
from climops.settings.watches import EVERY_CITY, TemperatureWatch
from climops.sources.providers.cities.dated import TABLE

SERIES = ["series", "variable"]
DEFINITIONS = ["threshold", "base_from", "base_to", "station_from", "station_to"]
YEAR_COLUMNS = ["years", "base_from", "base_to", "station_from", "station_to"]


def table(request: HeatRequest, decade_means: pd.DataFrame) -> pd.DataFrame:
    """A row for every city and index."""
    keys, indices = request.keys, request.history.indices
    definitions = keys[DEFINITIONS].copy()
    definitions.loc[~request.of_index("needs_days"), ["station_from", "station_to"]] = np.nan
    found = cities.table(request, decade_means).join(definitions)
    found["note"] = found.note.where(~request.active, _scale_notes(request, found.note))

    every = pd.MultiIndex.from_product([request.temperatures.keys.series.unique(), indices], names=SERIES)
    rows = found.set_index(SERIES).reindex(every).reset_index()
    rows["note"] = rows.note.fillna(rows.variable.map({name: _lack(index) for name, index in indices.items()}))
    rows.insert(2, "title", rows.variable.map({name: index.title for name, index in indices.items()}))
    rows.insert(3, "unit", rows.variable.map({name: index.unit for name, index in indices.items()}))
    return rows.astype(dict.fromkeys(YEAR_COLUMNS, "Int64"))


def _lack(index: Index) -> str:
    needed = f"daily {WORDS[index.temperature]}" if index.needs_days else "monthly mean"
    return f"No forecast: it needs {needed} temperatures"


def _scale_notes(request: HeatRequest, otherwise: pd.Series) -> pd.Series:
    """Whose temperatures a daily index counts."""
    keys, is_daily = request.keys, request.of_index("needs_days")
    first, last = (keys[name].astype("Int64").astype(str) for name in ("station_from", "station_to"))
    has_fixed_threshold = keys.base_from.isna()
    return otherwise.case_when(
        [
            (is_daily & keys.station_from.notna(), "Calibrated to your station over " + first + "-" + last),
            (
                is_daily & (keys.station_fault != ""),
                "For the grid cell. Your station was not used: " + keys.station_fault,
            ),
            (is_daily & has_fixed_threshold & (keys.provider != TABLE), "For the grid cell, not a station"),
        ]
    )


def notes(overview: pd.DataFrame, request: HeatRequest, settings: Settings) -> list[str]:
    """What a user has asked for and does not get."""
    refused = request.keys[request.keys.station_fault != ""].drop_duplicates("series").head(cities.MAX_NOTES)
    found = [f"The station for {row.series} was not used: {row.station_fault}." for row in refused.itertuples()]
    forecast = overview[overview["mean"].notna()]
    for watch in settings.watches_of(TemperatureWatch):
        having = forecast.series[forecast.variable == watch.variable]
        is_blind = having.empty if watch.city == EVERY_CITY else watch.city not in set(having)
        if watch.variable in request.history.indices and is_blind:
            found.append(f"A watch on {watch.variable} names {watch.city!r}, which has no forecast of it.")
    without_days = sorted(set(overview.series) - set(request.keys.series[request.keys.has_days]))
    if without_days:
        found.append(
            f"Heat days and degree days need daily temperatures, which these lack: {listed(without_days, 10)}."
        )
    return found
