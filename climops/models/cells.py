"""What all models of a grid share: the seasonal normal, and a forecast that extends beyond the sample."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from climops.core.arrays import by_calendar_month, nanmean
from climops.core.forecast import Forecast
from climops.core.grid import Cells
from climops.core.periods import MONTHS_A_YEAR, calendar_month
from climops.models.request import RECENT_YEARS

NORMAL_MONTHS = RECENT_YEARS * MONTHS_A_YEAR
MONTHS_USED = 50 * MONTHS_A_YEAR  # the most that any model looks back; chosen by eye
LASTING_SHARE = 0.1  # a first guess at the lasting variance, in weather variances


@dataclass(frozen=True, kw_only=True)
class SampleForecast(Forecast):
    """A forecast of a grid's sample. `extend` gives the same forecast for any other cells of that grid.

    `extend` travels to workers, so it holds what the sample taught, and never the grid.
    """

    extend: Callable[[Cells], Forecast]

    @classmethod
    def of(cls, sample: Forecast, extend: Callable[[Cells], Forecast]) -> Self:
        return cls(sample.periods, sample.centre, sample.scale, sample.lasting, sample.shape, extend=extend)


@dataclass(frozen=True)
class Normal:
    """The mean and variance of up to 30 years, each as `[cell, calendar month]`."""

    mean: np.ndarray
    variance: np.ndarray

    @classmethod
    def of(cls, cells: Cells) -> Self:
        years = recent_years(cells)
        mean = nanmean(years, axis=1)
        return cls(mean, smoothed_variance(nanmean((years - mean[:, None]) ** 2, axis=1)))

    def forecast(self, months: range, anomaly: np.ndarray | float = 0) -> Forecast:
        """The normal plus an anomaly, `[cell, month]`, with the normal's spread as a first guess."""
        season = calendar_month(np.array(months))
        variance = self.variance[:, season]
        return Forecast.normal(months, self.mean[:, season] + anomaly, variance, LASTING_SHARE * variance)


def recent_years(cells: Cells) -> np.ndarray:
    """`[cell, year, calendar month]`: the last 30 years."""
    skipped = max(0, cells.values.shape[1] - NORMAL_MONTHS)
    return by_calendar_month(cells.values[:, skipped:], cells.start + skipped)


def smoothed_variance(variance: np.ndarray) -> np.ndarray:
    """`(v[m-1] + 2 v[m] + v[m+1]) / 4` around the year, for `[cell, calendar month]`."""
    return (np.roll(variance, 1, axis=1) + 2 * variance + np.roll(variance, -1, axis=1)) / 4 + 1e-4
