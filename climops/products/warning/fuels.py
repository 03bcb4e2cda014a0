"""CO2 growth from fuel use: estimates for the years that lack CO2 data, and which fuel drives a level."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from climops.core.errors import ClimopsError
from climops.core.forecast import Forecast, student_shape
from climops.core.panel import Panel
from climops.core.tiers import Scale
from climops.sources.providers.eia.carbon import FOSSIL, implied_growth, shares

MIN_YEARS = 10
TAIL = 5  # Student's degrees of freedom
USUAL_SPREAD = 0.006  # about what the world's accounts show
FASTEST_RECENT_GROWTH = 0.2


@dataclass(frozen=True)
class Accounts:
    """One series' fuel use against its emissions: `growth = Σ parts + bias + spread * Student's t`.

    Attributes:
        parts: `[fuel, year]`: each fuel's growth times its share of emissions.
        shares: `[fuel]`: the latest shares.
        recent_growth: `[fuel]`: mean yearly growth over the last ten years.
    """

    parts: np.ndarray
    shares: np.ndarray
    recent_growth: np.ndarray
    bias: float
    spread: float

    @property
    def implied(self) -> np.ndarray:
        """`[year]`: CO2 growth as the fuels have it."""
        return self.parts.sum(axis=0) + self.bias


class FuelDriver(NamedTuple):
    """A row of `warning_drivers.csv`."""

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


def accounts(eia: Panel, series: list[str], growth: np.ndarray, use_prefix: str = "") -> dict[str, Accounts]:
    """For those of `series` that have ten years of both. `growth` is `[series, year]`, over the panel's years."""
    use, emitted = _by_fuel(eia, series, use_prefix), _by_fuel(eia, series, "co2_")
    parts = implied_growth(use, emitted)
    misses = growth - parts.sum(axis=1)
    one_more_year = ((0, 0), (0, 0), (0, 1))  # `shares` are those from before each year
    latest_shares = shares(np.pad(emitted, one_more_year))[..., -1]
    found = {}
    for row in np.flatnonzero(np.isfinite(misses).sum(axis=1) >= MIN_YEARS):
        miss = misses[row][np.isfinite(misses[row])]
        bias = float(np.median(miss))
        spread = float(np.sqrt(np.mean((miss - bias) ** 2) * (1 + 1 / len(miss)))) + 1e-4
        found[series[row]] = Accounts(parts[row], latest_shares[row], _recent_growth(use[row]), bias, spread)
    return found


def _by_fuel(eia: Panel, series: list[str], prefix: str) -> np.ndarray:
    """`[series, fuel, year]`."""
    return np.stack([eia.annual_of(prefix + fuel, series, eia.years) for fuel in FOSSIL], axis=1)


def _recent_growth(use: np.ndarray) -> np.ndarray:
    whole_years = use[:, np.isfinite(use).all(axis=0)].clip(1e-9)
    yearly = (whole_years[:, -1] / whole_years[:, -1 - MIN_YEARS]) ** (1 / MIN_YEARS) - 1
    return yearly.clip(-FASTEST_RECENT_GROWTH, FASTEST_RECENT_GROWTH)


def best_accounts(eia: Panel, series: str, growth: np.ndarray) -> Accounts:
    """From fuel use or, where there is none, from emissions by fuel, with the world's error for that step."""
    if found := accounts(eia, [series], growth[None]):
        return found[series]
    if found := accounts(eia, [series], growth[None], use_prefix="co2_"):
        return replace(found[series], spread=max(found[series].spread, USUAL_SPREAD))
    raise ClimopsError(f"The EIA data has no {MIN_YEARS} years of coal, oil and gas for {series}.")


def estimates(eia: Panel, series: list[str], growth: np.ndarray) -> Forecast:
    """Growth in the years that have fuel data but, after a series' first ten, no CO2 data."""
    centre, scale = np.full(growth.shape, np.nan), np.full(growth.shape, np.nan)
    missing = np.isnan(growth) & (np.isfinite(growth).cumsum(axis=1) >= MIN_YEARS)
    for name, account in accounts(eia, series, growth).items():
        row = series.index(name)
        centre[row] = np.where(missing[row], account.implied, np.nan)
        scale[row] = account.spread
    return Forecast(eia.years, centre, scale, np.zeros(growth.shape), student_shape(TAIL))


def drivers(eia: Panel, series: list[str], growth: np.ndarray, scale: Scale) -> pd.DataFrame:
    """For each series' newest year: each fuel's part in growth, and the growth at which it would leave its tier.

    `growth_to_leave_tier = fuel_growth - (co2_growth - the tier's lower boundary) / share`. Parts come from
    emissions by fuel, or from fuel use where that is newer.
    """
    emitted = _by_fuel(eia, series, "co2_")
    reported_parts, fuel_shares = implied_growth(emitted, emitted), shares(emitted)
    by_series = accounts(eia, series, growth)
    rows = []
    for row, name in enumerate(series):
        parts, total = reported_parts[row], growth[row]
        if account := by_series.get(name):
            is_reported = np.isfinite(total) & np.isfinite(parts).all(axis=0)
            parts = np.where(is_reported, parts, account.parts)
            total = np.where(np.isnan(total), account.implied, total)
        usable = np.flatnonzero(np.isfinite(total) & np.isfinite(parts).all(axis=0))
        if len(usable):
            newest = usable[-1]
            rows += _year_drivers(
                name, eia.years[newest], total[newest], parts[:, newest], fuel_shares[row, :, newest], scale
            )
    return pd.DataFrame(rows)


def _year_drivers(
    series: str, year: int, growth: float, parts: np.ndarray, fuel_shares: np.ndarray, scale: Scale
) -> list[FuelDriver]:
    level = int(scale.level(growth))
    excess = growth - {1: np.nan, 2: scale.low, 3: scale.high}[level]
    rows = []
    for fuel, part, share in zip(FOSSIL, parts, fuel_shares, strict=True):
        fuel_growth = part / share if share > 0 else np.nan
        needed = fuel_growth - excess / share if share > 0 else np.nan
        if needed < -1:  # even giving up the fuel would not do
            needed = np.nan
        rows.append(
            FuelDriver(series, year, level, growth, fuel, share, fuel_growth, part, part == parts.max(), needed)
        )
    return rows
