"""How CO2 growth follows from fuel use: each series' accounts."""

from dataclasses import dataclass, replace

import numpy as np

from climops.core.errors import ClimopsError
from climops.core.panel import Panel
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


def accounts(
    eia: Panel, series: list[str], growth: np.ndarray, years: range, use_prefix: str = ""
) -> dict[str, Accounts]:
    """For those of `series` that have ten years of both. `growth` is `[series, year]`, over `years`."""
    use, emitted = by_fuel(eia, series, years, use_prefix), by_fuel(eia, series, years, "co2_")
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


def by_fuel(inventory: Panel, series: list[str], years: range, prefix: str) -> np.ndarray:
    """`[series, fuel, year]`."""
    return np.stack([inventory.annual_of(prefix + fuel, series, years) for fuel in FOSSIL], axis=1)


def _recent_growth(use: np.ndarray) -> np.ndarray:
    whole_years = use[:, np.isfinite(use).all(axis=0)].clip(1e-9)
    yearly = (whole_years[:, -1] / whole_years[:, -1 - MIN_YEARS]) ** (1 / MIN_YEARS) - 1
    return yearly.clip(-FASTEST_RECENT_GROWTH, FASTEST_RECENT_GROWTH)


def best_accounts(eia: Panel, series: str, growth: np.ndarray, years: range) -> Accounts:
    """From fuel use or, where there is none, from emissions by fuel, with the world's error for that step."""
    if found := accounts(eia, [series], growth[None], years):
        return found[series]
    if found := accounts(eia, [series], growth[None], years, use_prefix="co2_"):
        return replace(found[series], spread=max(found[series].spread, USUAL_SPREAD))
    raise ClimopsError(f"The EIA data has no {MIN_YEARS} years of coal, oil and gas for {series}.")
