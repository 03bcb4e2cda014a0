"""The levels and emissions that assumed growth would bring."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from climops.core.errors import ClimopsError, require_known
from climops.core.forecast import Forecast, student_shape
from climops.core.history import History
from climops.core.ssps import LAST_SCENARIO_YEAR
from climops.products.shared.saved import SavedForecast
from climops.products.warning import fuels, tables
from climops.products.warning.paths import STEEPEST_FALL, Paths, quantiles
from climops.sources.providers.eia.carbon import FOSSIL
from climops.sources.providers.fair.calibration import MT_IN_A_GT

LARGEST_GROWTH = 0.5

Rates = float | Sequence[float]
FuelGrowth = Mapping[str, Rates]


class Growth(NamedTuple):
    """Each array is `[year]`. `by_fuel` is empty unless the CO2's growth follows from the fuels'."""

    centre: np.ndarray
    spread: np.ndarray
    by_fuel: dict[str, np.ndarray]


@dataclass(frozen=True)
class Assumption:
    """The growth of fuels, the growth of their CO2, or a year of net zero. It holds over `years`."""

    years: range
    fuels: FuelGrowth = field(default_factory=dict)
    co2: Rates | None = None
    net_zero: int | None = None

    def __post_init__(self) -> None:
        require_known(self.fuels, FOSSIL, "fossil fuel")
        if sum([bool(self.fuels), self.co2 is not None, self.net_zero is not None]) > 1:
            raise ClimopsError("Give only one of these: the growth of fuels, the growth of CO2, or a net-zero year.")
        if self.net_zero is not None and not self.years.start <= self.net_zero <= LAST_SCENARIO_YEAR:
            raise ClimopsError(f"Give a net-zero year from {self.years.start} to {LAST_SCENARIO_YEAR}.")
        for name, given in self._given.items():
            rates = np.atleast_1d(given)
            if not 1 <= len(rates) <= len(self.years) or not (np.abs(rates) <= LARGEST_GROWTH).all():
                raise ClimopsError(
                    f"Give 1 to {len(self.years)} growth rates for {name}, each within ±{LARGEST_GROWTH:.0%} a year."
                )

    @property
    def _given(self) -> dict[str, Rates]:
        return dict(self.fuels) if self.co2 is None else {"CO2": self.co2}

    def __str__(self) -> str:
        if self.net_zero is not None:
            return f"CO2 falls in a straight line to zero in {self.net_zero}"
        parts = [
            f"{name} grows {', then '.join(f'{100 * rate:+zg}%' for rate in np.atleast_1d(rates))} a year"
            for name, rates in self._given.items()
        ]
        if self.co2 is None and (others := [fuel for fuel in FOSSIL if fuel not in self.fuels]):
            parts.append(f"the recent growth of {' and '.join(others)} fades out over ten years")
        return "; ".join(parts)

    def growth(self, history: History, series: str, decade: range) -> Growth:
        count = len(self.years)
        if self.net_zero is not None:
            return Growth(growth_to_zero(self.net_zero + 1 - self.years.start, count), np.zeros(count), {})
        if self.co2 is not None:
            return Growth(_yearly(self.co2, count), np.zeros(count), {})
        observed = history.panels["growth"]
        row = list(observed.keys.series).index(series)
        accounts = fuels.best_accounts(history.panels["eia"], series, observed.annual[row], observed.years)
        fading = {
            fuel: np.linspace(recent, 0, len(decade))
            for fuel, recent in zip(FOSSIL, accounts.recent_growth, strict=True)
        }
        by_fuel = {fuel: _yearly(self.fuels.get(fuel, fading[fuel]), count) for fuel in FOSSIL}
        # The accounts' errors were measured over single years. Over a century, their bias would swamp the assumption.
        in_decade = np.arange(count) < len(decade)
        centre = co2_growth(accounts.shares, np.array(list(by_fuel.values()))) + accounts.bias * in_decade
        return Growth(centre, accounts.spread * in_decade, by_fuel)


@dataclass(frozen=True)
class Emissions:
    """One series under an assumption. `assumed` and `baseline` are `[year, draw]` in Mt, and share their draws.

    Attributes:
        rows: As in `warning_levels.csv`, with each fuel's growth and the Gt of CO2 since the decade began.
    """

    rows: pd.DataFrame
    assumed: pd.DataFrame
    baseline: pd.DataFrame

    @classmethod
    def under(cls, assumption: Assumption, published: SavedForecast, history: History, decade: range) -> Self:
        """`published` is the series' own forecast, which stands until the decade begins."""
        (series,), years = published.series, assumption.years
        growth = assumption.growth(history, series, decade)
        centre, spread = growth.centre[None], growth.spread[None]
        assumed = Forecast(years, centre, spread, np.zeros(centre.shape), student_shape(fuels.TAIL))
        every_year = range(published.forecast.periods.start, years.stop)
        forecast = published.forecast.over(every_year).overruled(assumed.over(every_year))

        # The draws depend on the number of years. Those of the baseline's years match it, and later growth is certain.
        early = forecast.over(published.forecast.periods).trajectories()
        early = early.clip(np.minimum(forecast.centre[:, : early.shape[1], None], STEEPEST_FALL))
        later = np.broadcast_to(centre[:, len(decade) :, None], (1, len(years) - len(decade), early.shape[2]))
        paths = Paths.with_growth(published, np.concatenate([early, later], axis=1))

        keys = pd.DataFrame({"series": [series], "variable": "growth"})
        rows = tables.with_emissions(tables.levels(keys, history.scale, forecast.over(years)), paths)
        rows = rows.assign(kind="what-if", basis="what-if", **dict.fromkeys(FOSSIL, np.nan) | growth.by_fuel)
        tonnes, baseline = paths.table(0), level_after(Paths.saved(published).table(0), years[-1])
        totals = {
            "baseline_mt": baseline.loc[years],
            "gt": tonnes.loc[years].cumsum() / MT_IN_A_GT,
            "baseline_gt": baseline.loc[years].cumsum() / MT_IN_A_GT,
        }
        return cls(rows.assign(**ranges(totals)), tonnes, baseline)

    def world(self, published: SavedForecast) -> pd.DataFrame:
        """`[year, draw]`: the world's Mt, if the rest of it keeps to its `published` forecast."""
        baseline = level_after(Paths.saved(published).table(0), self.baseline.index[-1])
        return (baseline - self.baseline).clip(lower=0) + self.assumed


def level_after(tonnes: pd.DataFrame, last_year: int) -> pd.DataFrame:
    return tonnes.reindex(range(tonnes.index[0], last_year + 1), method="ffill")


def ranges(paths: Mapping[str, pd.DataFrame]) -> dict[str, np.ndarray]:
    """For each `[year, draw]`, the columns of its median and its 90% band."""
    levels = {"q05": 0.05, "q50": 0.5, "q95": 0.95}
    return {
        f"{name}_{level}": values
        for name, draws in paths.items()
        for level, values in zip(levels, quantiles(draws.to_numpy(), list(levels.values())).T, strict=True)
    }


def co2_growth(shares: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """The yearly growth of `Σ share * Π(1 + rate)`, from `[fuel]` and `[fuel, year]`."""
    emitted = shares @ np.cumprod(1 + rates, axis=1)
    return emitted / np.r_[1, emitted[:-1]] - 1


def growth_to_zero(years_left: int, year_count: int) -> np.ndarray:
    """Along a straight line: with `n` years left, emissions fall by `1 / n`."""
    return _yearly([*(-1 / np.arange(years_left, 0, -1)), 0], year_count)


def _yearly(given: Rates | np.ndarray, year_count: int) -> np.ndarray:
    """The last rate stands for the rest."""
    rates = np.atleast_1d(np.asarray(given, float))
    return rates[np.arange(year_count).clip(max=len(rates) - 1)]
