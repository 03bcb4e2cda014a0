"""Equally likely paths of growth, and what only whole paths can tell: tonnes, peaks, and means over several years."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from climops.core.forecast import Forecast
from climops.models.request import AnnualRequest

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
        years, series = range(request.periods.start, last_year + 1), list(request.keys.series[rows])
        growth = forecast.over(years).given(request.observed(years)).rows(rows).trajectories().clip(STEEPEST_FALL)
        observed = request.history.panels["eia"].annual_of("co2", series, range(request.start, years.stop))
        earlier, since = np.split(observed, [years.start - request.start], axis=1)
        return cls(series, years, growth, compounded(earlier[:, -1], since, growth), earlier)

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
