"""CO2 growth from fuel use: estimates for the years that lack CO2 data, and which fuel drives a level."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from climops.core.errors import ClimopsError
from climops.core.forecast import Forecast, student_shape
from climops.core.history import Panel
from climops.core.tiers import Scale
from climops.sources.providers.eia.carbon import FOSSIL, implied_growth, shares

MIN_YEARS = 10
TAIL = 5
USUAL_SPREAD = 0.006  # about what the world's accounts show


@dataclass(frozen=True)
class Accounts:
    """One series' fuel use against its emissions.

    `parts` is each fuel's part in growth, `[fuel, year]`. Reported growth has exceeded their sum by `bias`,
    give or take `spread` (the scale of a Student's t).
    """

    recent_growth: np.ndarray
    parts: np.ndarray
    shares: np.ndarray
    bias: float
    spread: float


def accounts(eia: Panel, series: list[str], growth: np.ndarray, use_of: str = "") -> dict[str, Accounts]:
    """For those of `series` that have ten years of both. `growth` is `[series, eia.years]`."""
    use, emitted = (_by_fuel(eia, series, prefix) for prefix in (use_of, "co2_"))
    parts = implied_growth(use, emitted)
    misses, latest = growth - parts.sum(axis=1), shares(np.pad(emitted, ((0, 0), (0, 0), (0, 1))))[..., -1]
    found = {}
    for row in np.flatnonzero(np.isfinite(misses).sum(axis=1) >= MIN_YEARS):
        miss = misses[row][np.isfinite(misses[row])]
        bias = float(np.median(miss))
        spread = np.sqrt(np.mean((miss - bias) ** 2) * (1 + 1 / len(miss)))
        ends = use[row][:, np.isfinite(use[row]).all(axis=0)][:, [-MIN_YEARS - 1, -1]].clip(1e-9)
        recent = ((ends[:, 1] / ends[:, 0]) ** (1 / MIN_YEARS) - 1).clip(-0.2, 0.2)
        found[series[row]] = Accounts(recent, parts[row], latest[row], bias, float(spread) + 1e-4)
    return found


def _by_fuel(eia: Panel, series: list[str], prefix: str) -> np.ndarray:
    return np.stack([eia.of(prefix + fuel, series, eia.years) for fuel in FOSSIL], axis=1)


def best_account(eia: Panel, series: str, growth: np.ndarray) -> Accounts:
    """From fuel use or, where there is none, from emissions by fuel, with the world's error for that step."""
    if found := accounts(eia, [series], growth[None]):
        return found[series]
    if found := accounts(eia, [series], growth[None], use_of="co2_"):
        return replace(found[series], spread=max(found[series].spread, USUAL_SPREAD))
    raise ClimopsError(f"The EIA data has no {MIN_YEARS} years of coal, oil and gas for {series}.")


def estimates(eia: Panel, series: list[str], growth: np.ndarray) -> Forecast:
    """Growth in the years that have fuel data but, after a series' first, no CO2 data."""
    centre, scale = np.full((2, *growth.shape), np.nan)
    missing = np.isnan(growth) & (np.isfinite(growth).cumsum(axis=1) >= MIN_YEARS)
    for name, account in accounts(eia, series, growth).items():
        row = series.index(name)
        centre[row] = np.where(missing[row], account.parts.sum(axis=0) + account.bias, np.nan)
        scale[row] = account.spread
    return Forecast(eia.years, centre, scale, np.zeros(growth.shape), student_shape(TAIL))


def drivers(eia: Panel, series: list[str], growth: np.ndarray, scale: Scale) -> list[dict[str, Any]]:
    """For each series' newest year: each fuel's part in growth, and the growth at which it would leave its tier.

    Parts come from emissions by fuel, or from fuel use where that is newer.
    """
    emitted = _by_fuel(eia, series, "co2_")
    reported, weights, known = (implied_growth(emitted, emitted), shares(emitted), accounts(eia, series, growth))
    rows = []
    for row, name in enumerate(series):
        parts, total = reported[row], growth[row] + 0 * reported[row].sum(axis=0)
        if account := known.get(name):
            parts = np.where(np.isnan(total), account.parts, parts)
            total = np.where(
                np.isnan(total), np.where(np.isnan(growth[row]), parts.sum(axis=0) + account.bias, growth[row]), total
            )
        usable = np.flatnonzero(np.isfinite(total + parts.sum(axis=0)))
        if not len(usable):
            continue
        at = usable[-1]
        level = int(scale.level(total[at]))
        excess = total[at] - (np.nan, scale.low, scale.high)[level - 1]
        for fuel, part, share in zip(FOSSIL, parts[:, at], weights[row, :, at], strict=True):
            own = part / share if share > 0 else np.nan
            needed = own - excess / share if share > 0 else np.nan
            rows.append(
                {
                    "series": name, "year": eia.years[at], "level": level, "co2_growth": total[at], "fuel": fuel,
                    "share": share, "fuel_growth": own, "part": part, "is_driver": part == parts[:, at].max(),
                    "growth_to_leave_tier": needed if needed >= -1 else np.nan,
                }
            )  # fmt: skip
    return rows
