"""`cities_decade.csv`: each series' decade mean, its record and its source, or why it has no forecast."""

import numpy as np
import pandas as pd

from climops.core.arrays import last_index, nanmean
from climops.models.request import AnnualRequest
from climops.products.shared.annual import MAX_AGE_YEARS, MIN_YEARS
from climops.settings import Settings
from climops.settings.watches import EVERY_CITY, TemperatureWatch

NORMAL_YEARS, NORMAL_NEEDS = range(1991, 2021), 24
MAX_NOTES = 20


def normal(request: AnnualRequest) -> np.ndarray:
    years = request.observed(NORMAL_YEARS)
    return np.where(np.isfinite(years).sum(axis=1) >= NORMAL_NEEDS, nanmean(years, axis=1), np.nan)


def table(request: AnnualRequest, decade_means: pd.DataFrame) -> pd.DataFrame:
    """`decade_means` has a row for each active series."""
    known = np.isfinite(request.values)
    rows = request.keys[["series", "variable"]].join(decade_means.set_axis(np.flatnonzero(request.active)))
    rows["normal"] = normal(request)
    rows["change"] = rows["mean"] - rows.normal
    rows["years"] = known.sum(axis=1)
    rows["last_year"] = pd.Series(request.start + last_index(known)).where(rows.years > 0).astype("Int64")
    remarks = {
        f"No forecast: fewer than {MIN_YEARS} years of data": rows.years < MIN_YEARS,
        f"No forecast: the record ended over {MAX_AGE_YEARS} years ago": ~request.active,
        "The midpoint of minimum and maximum": request.keys.midpoint,
    }
    rows = rows.join(request.keys[["provider", "lat", "lon"]])
    return rows.assign(note=np.select(list(remarks.values()), list(remarks), ""))


def notes(overview: pd.DataFrame, forecast_cities: set[str], settings: Settings) -> list[str]:
    without = overview[~overview.series.isin(forecast_cities)].drop_duplicates("series").head(MAX_NOTES)
    named = {watch.city for watch in settings.watches_of(TemperatureWatch) if watch.city}
    unknown = sorted(named - forecast_cities - {EVERY_CITY})
    return [
        *(f"{row.series}: {row.note}." for row in without.itertuples()),
        *(f"A watch names {city!r}, which is not among the forecast cities." for city in unknown),
    ]
