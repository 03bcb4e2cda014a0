"""A forecast of something that has limits, such as a count of days."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from climops.core.arrays import window
from climops.core.forecast import EVEN_LEVELS, NORMAL_SHAPE, Forecast, Shocks


@dataclass(frozen=True, kw_only=True)
class Bounded(Forecast):
    """A value is the plain forecast's, rounded and then moved to within its limits.

    Attributes:
        low, high: `[series, period]`, NaN where there is no limit.
        steps: `[series]`: the possible values in each unit. A count has 1.
    """

    low: np.ndarray
    high: np.ndarray
    steps: np.ndarray

    @classmethod
    def of(cls, plain: Forecast, low: np.ndarray, high: np.ndarray, steps: np.ndarray) -> Self:
        shape = NORMAL_SHAPE if plain.shape is None else plain.shape  # it is no longer normal
        return cls(plain.periods, plain.centre, plain.scale, plain.lasting, shape, low=low, high=high, steps=steps)

    def quantiles(self, levels: ArrayLike) -> np.ndarray:
        return self._limited(super().quantiles(levels))

    @property
    def mean(self) -> np.ndarray:
        mean = self.centre.copy()
        for column in np.flatnonzero((self.scale > 0).any(axis=0)):  # one at a time, to spare memory
            mean[:, [column]] = self.over(self.periods[column : column + 1]).quantiles(EVEN_LEVELS).mean(axis=2)
        return mean

    def odds_up_to(self, value: ArrayLike) -> np.ndarray:
        value, steps = np.asarray(value), self.steps[:, None]
        odds = super().odds_up_to((np.floor(value * steps + 1e-9) + 0.5) / steps)
        return np.select([np.isnan(odds), value < self.low, value >= self.high], [np.nan, 0, 1], odds)

    def paths(self, shocks: Shocks) -> np.ndarray:
        return self._limited(super().paths(shocks))

    def rows(self, rows: slice | np.ndarray | Sequence[int]) -> Self:
        return replace(super().rows(rows), low=self.low[rows], high=self.high[rows], steps=self.steps[rows])

    def over(self, periods: range) -> Self:
        low, high = (window(limit, self.periods.start, periods) for limit in (self.low, self.high))
        return replace(super().over(periods), low=low, high=high)

    def _limited(self, values: np.ndarray) -> np.ndarray:
        """In place, on `[series, period, any]`."""
        steps = self.steps.astype(values.dtype)[:, None, None]
        np.divide(np.rint(values * steps), steps, out=values, where=self.scale[..., None] > 0)
        low, high = np.nan_to_num(self.low, nan=-np.inf), np.nan_to_num(self.high, nan=np.inf)
        return values.clip(low[..., None], high[..., None], out=values)
