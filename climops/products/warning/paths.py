"""Equally likely paths of growth, and what only whole paths can tell: tonnes, peaks, and means over several years."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from climops.core.arrays import window
from climops.core.forecast import Forecast
from climops.models.request import AnnualRequest
from climops.products.shared.saved import SavedForecast

STEEPEST_FALL = -0.99  # a path that reached zero could never recover
SPAN_YEARS = 5
LEAST_ODDS = 0.0005  # half a draw


def spans_of(decade: range) -> list[range]:
    """Its first five years, its last five, and all ten."""
    return [decade[:SPAN_YEARS], decade[SPAN_YEARS:], decade]


@dataclass(frozen=True)
class Paths:
    """`growth` and `tonnes` are `[series, year, draw]` over `years`.

    `earlier` is `[series, year]`: the tonnes that were observed before those.
    """

    series: list[str]
    years: range
    growth: np.ndarray
    tonnes: np.ndarray
    earlier: np.ndarray

    @classmethod
    def of(cls, request: AnnualRequest, forecast: Forecast, last_year: int, rows: np.ndarray) -> Self:
        """For the series where `rows` is true, from the first year that any series lacks."""
        return cls.saved(to_save(request, forecast, last_year, rows))

    @classmethod
    def saved(cls, saved: SavedForecast) -> Self:
        return cls.with_growth(saved, saved.forecast.trajectories().clip(STEEPEST_FALL))

    @classmethod
    def with_growth(cls, saved: SavedForecast, growth: np.ndarray) -> Self:
        """`growth` begins with the saved forecast, and may go on after it."""
        start, observed = saved.forecast.periods.start, saved.extras["megatonnes"]
        years = range(start, start + growth.shape[1])
        earlier, since = np.split(observed, [-len(saved.forecast.periods)], axis=1)
        return cls(
            saved.series, years, growth, compounded(earlier[:, -1], window(since, start, years), growth), earlier
        )

    def table(self, row: int) -> pd.DataFrame:
        """`[year, draw]`: one series' tonnes, with the earlier years."""
        earlier = np.broadcast_to(self.earlier[row, :, None], (self.earlier.shape[1], self.tonnes.shape[2]))
        return pd.DataFrame(
            np.vstack([earlier, self.tonnes[row]]), range(self.years.start - len(earlier), self.years.stop)
        )

    def mean_growth(self, span: range) -> np.ndarray:
        """`[series, draw]`: the arithmetic mean of the years' growth."""
        return self.growth[:, span.start - self.years.start : span.stop - self.years.start].mean(axis=1)

    def odds_peaked(self) -> np.ndarray:
        """`[series, year]`, from the first of `earlier`: the odds that the highest year lies before each one."""
        earlier, later = np.nan_to_num(self.earlier), np.nan_to_num(self.tonnes)
        is_a_record = later.max(axis=1) > earlier.max(axis=1, keepdims=True)  # [series, draw]
        peak = np.where(is_a_record, earlier.shape[1] + later.argmax(axis=1), earlier.argmax(axis=1, keepdims=True))
        year_count = earlier.shape[1] + len(self.years)
        odds_of_peak = np.array([np.bincount(draws, minlength=year_count) for draws in peak]) / peak.shape[1]
        is_possible = np.arange(year_count) > earlier.argmax(axis=1, keepdims=True)
        return np.where(is_possible, never_certain(odds_of_peak.cumsum(axis=1) - odds_of_peak), 0)


def to_save(request: AnnualRequest, forecast: Forecast, last_year: int, rows: np.ndarray) -> SavedForecast:
    """Growth from the first year that any series lacks, and the observed `megatonnes` from the first that any has."""
    years, series = range(request.periods.start, last_year + 1), list(request.keys.series[rows])
    observed = request.history.panels["eia"].annual_of("co2", series, range(request.start, years.stop))
    return SavedForecast(
        series, forecast.over(years).given(request.observed(years)).rows(rows), {"megatonnes": observed}
    )


def never_certain(odds: np.ndarray, outcomes: int = 2) -> np.ndarray:
    """What no draw shows can still happen. The odds of all `outcomes` still add up to 1."""
    return LEAST_ODDS + (1 - outcomes * LEAST_ODDS) * odds


def compounded(before: np.ndarray, observed: np.ndarray, growth: np.ndarray) -> np.ndarray:
    """`x[t] = x[t-1] (1 + growth[t])` along each draw, starting from `before`. An observation resets it.

    `before` is `[series]`, `observed` is `[series, year]`, and `growth` and the result are `[series, year, draw]`.
    """
    tonnes, latest = np.empty(growth.shape), before[:, None]
    for year in range(growth.shape[1]):
        latest = np.where(np.isnan(observed[:, [year]]), latest * (1 + growth[:, year]), observed[:, [year]])
        tonnes[:, year] = latest
    return tonnes


def quantiles(draws: np.ndarray, levels: list[float]) -> np.ndarray:
    """Along the last axis, which the levels replace. Sorting is several times as fast as `np.quantile`."""
    ordered, rank = np.sort(draws), np.array(levels) * (draws.shape[-1] - 1)
    below, above = ordered[..., np.floor(rank).astype(int)], ordered[..., np.ceil(rank).astype(int)]
    return below + (above - below) * (rank % 1)
