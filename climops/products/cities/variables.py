"""A city's minimum, mean and maximum, which have to agree with each other."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from climops.core.days import Days
from climops.core.forecast import Forecast
from climops.core.panel import Panel

COLD_TO_WARM = ["tmin", "tmean", "tmax"]
WORDS = {"tmean": "mean", "tmin": "minimum", "tmax": "maximum"}
ORDERED_SPREADS = 4


def with_midpoints(panel: Panel) -> Panel:
    """A city with minima and maxima but no mean gets `(tmin + tmax) / 2`, as weather services do."""
    rows = _rows_by_variable(panel.keys)
    lacking = rows[rows.tmean.isna()][["tmin", "tmax"]].dropna().astype(int)
    added = panel.keys.iloc[lacking.tmin].assign(variable="tmean", midpoint=True)
    keys = pd.concat([panel.keys.assign(midpoint=False), added], ignore_index=True)
    order = keys.sort_values(["series", "variable"]).index

    def extended(values: np.ndarray) -> np.ndarray:
        if lacking.empty:
            return values
        return np.concatenate([values, (values[lacking.tmin] + values[lacking.tmax]) / 2])[order]

    return replace(
        panel,
        keys=keys.loc[order].reset_index(drop=True),
        annual=extended(panel.annual),
        filled=extended(panel.filled),
        monthly=None if panel.monthly is None else extended(panel.monthly),
        daily=_with_midpoint_days(panel.daily, added.series),
        others_days=_with_midpoint_days(panel.others_days, {series for series, _ in panel.others_days}),
    )


def _with_midpoint_days(days: Days, cities: Iterable[str]) -> Days:
    midpoints = {}
    for city in cities:
        if (low := days.get((city, "tmin"))) and (high := days.get((city, "tmax"))):
            midpoints[city, "tmean"] = replace(low, variable="tmean", values=(low.values + high.on(low.days)) / 2)
    return {**midpoints, **days}


def triples(keys: pd.DataFrame) -> np.ndarray:
    """`[city, 3]`: the rows of minimum, mean and maximum, for the cities that have all three."""
    return _rows_by_variable(keys).dropna().astype(int).to_numpy()


def in_order(forecast: Forecast, rows: np.ndarray) -> Forecast:
    """Keep each of the `triples` from crossing, by sorting the ends of `centre ± 4 scale` where they do."""
    own_centre, own_scale = forecast.centre[rows], forecast.scale[rows]  # [city, variable, year]
    low = own_centre - ORDERED_SPREADS * own_scale
    high = own_centre + ORDERED_SPREADS * own_scale
    crossed = ((np.diff(low, axis=1) < 0) | (np.diff(high, axis=1) < 0)).any(axis=1, keepdims=True)
    crossed &= (np.isfinite(low) & (own_scale > 0)).all(axis=1, keepdims=True)
    low, high = np.sort(low, axis=1), np.sort(high, axis=1)

    centre, scale = forecast.centre.copy(), forecast.scale.copy()
    centre[rows] = np.where(crossed, (high + low) / 2, own_centre)
    scale[rows] = np.where(crossed, (high - low) / (2 * ORDERED_SPREADS), own_scale)
    return replace(forecast, centre=centre, scale=scale)


def _rows_by_variable(keys: pd.DataFrame) -> pd.DataFrame:
    return keys.reset_index().pivot(index="series", columns="variable", values="index").reindex(columns=COLD_TO_WARM)
