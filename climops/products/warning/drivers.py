"""Which fuel drives each series' newest level."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from climops.core.arrays import last_index
from climops.core.tiers import Scale
from climops.models.request import AnnualRequest
from climops.products.warning.fuels import by_fuel
from climops.sources.providers.eia.carbon import FOSSIL, implied_growth, shares


class FuelDriver(NamedTuple):
    """A row of `warning_drivers.csv`. `source` is where the fuels' figures come from."""

    series: str
    year: int
    level: int
    co2_growth: float
    fuel: str
    share: float
    fuel_growth: float
    part: float
    is_driver: bool
    growth_to_leave_tier: float
    source: str


class Split(NamedTuple):
    """Each fuel's part in CO2 growth, and its share of emissions. Both are `[series, fuel, year]`."""

    parts: np.ndarray
    shares: np.ndarray


def drivers(request: AnnualRequest, scale: Scale) -> pd.DataFrame:
    """For each series' newest year that has a split by fuel. `co2_growth` is observed, or the published estimate.

    `growth_to_leave_tier = fuel_growth - (co2_growth - the tier's lower boundary) / share`.
    """
    splits = _splits(request)
    is_usable = np.array([np.isfinite(each.parts).all(axis=1) for each in splits.values()]) & np.isfinite(
        request.values
    )
    newest = last_index(is_usable.any(axis=0))
    rows = []
    for row in np.flatnonzero(request.active & (newest >= 0)):
        at = newest[row]
        source = list(splits)[is_usable[:, row, at].argmax()]
        name, growth = request.keys.series[row], request.values[row, at]
        level = int(scale.level(growth))
        excess = growth - {1: np.nan, 2: scale.low, 3: scale.high}[level]
        parts, fuel_shares = (each[row, :, at] for each in splits[source])
        for fuel, part, share in zip(FOSSIL, parts, fuel_shares, strict=True):
            fuel_growth = part / share if share > 0 else np.nan
            needed = fuel_growth - excess / share if share > 0 else np.nan
            if needed < -1:  # even giving up the fuel would not do
                needed = np.nan
            figures = share, fuel_growth, part, part == parts.max(), needed
            rows.append(FuelDriver(name, request.start + at, level, growth, fuel, *figures, source))
    return pd.DataFrame(rows)


def _splits(request: AnnualRequest) -> dict[str, Split]:
    """In the order of preference, for a year that several have."""
    panels, series, years = request.history.panels, list(request.keys.series), request.target.years
    emitted, use = by_fuel(panels["eia"], series, years, "co2_"), by_fuel(panels["eia"], series, years, "")
    splits = {"eia": Split(implied_growth(emitted, emitted), shares(emitted))}
    splits["fuel use"] = Split(implied_growth(use, emitted), shares(emitted))
    if "gcb" in panels:
        emitted = by_fuel(panels["gcb"], series, years, "co2_")
        emitted = np.where(
            np.isfinite(emitted).any(axis=1, keepdims=True), np.nan_to_num(emitted), np.nan
        )  # blank is none
        splits["gcb"] = Split(implied_growth(emitted, emitted), shares(emitted))
    return splits
