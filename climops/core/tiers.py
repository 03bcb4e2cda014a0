"""The scale that turns yearly CO2 growth into an emissions-growth warning level."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from climops.core.arrays import nanmean
from climops.core.forecast import Forecast

ODDS = ["p_low", "p_medium", "p_high"]  # of levels 1, 2 and 3


@dataclass(frozen=True)
class Scale:
    """Level 1 is growth up to `low`, and level 3 is growth above `high`.

    Version 1 lies midway between the clusters of Yang and Li (2024).
    """

    version: int = 1
    low: float = 0.01155
    high: float = 0.0368

    def level(self, growth: ArrayLike) -> np.ndarray:
        return np.digitize(np.asarray(growth), [self.low, self.high], right=True) + 1

    def odds(self, forecast: Forecast) -> np.ndarray:
        """`[series, year, level]`: `P(g <= low)`, `P(low < g <= high)` and `P(g > high)`."""
        up_to_bounds = np.stack([forecast.odds_up_to(self.low), forecast.odds_up_to(self.high)], axis=-1)
        return np.diff(up_to_bounds, prepend=0, append=1)

    def counted_odds(self, growth: np.ndarray) -> np.ndarray:
        """`[..., level]`: the share of the known values along the last axis that are at each level."""
        levels = np.arange(1, len(ODDS) + 1)[:, None]
        is_at_level = np.where(np.isnan(growth)[..., None, :], np.nan, self.level(growth)[..., None, :] == levels)
        return nanmean(is_at_level, axis=-1)

    def meaning(self, level: int) -> str:
        return {
            1: f"falling, or growing by up to {self.low:.1%} a year",
            2: f"growing by {self.low:.1%} to {self.high:.1%} a year",
            3: f"growing by over {self.high:.1%} a year",
        }[level]


def median_level(odds: np.ndarray) -> np.ndarray:
    """The lowest level at which the cumulative odds, `[..., level]`, reach a half."""
    levels_passed = (odds.cumsum(axis=-1)[..., :-1] < 0.5).sum(axis=-1)
    return 1 + levels_passed
