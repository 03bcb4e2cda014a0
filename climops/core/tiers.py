"""The scale that turns yearly CO2 growth into an emissions-growth warning level."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from climops.core.forecast import Forecast

NAMES = {1: "low", 2: "medium", 3: "high"}
ODDS = [f"p_{name}" for name in NAMES.values()]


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


def median_level(odds: np.ndarray) -> np.ndarray:
    """The lowest level at which the cumulative odds, `[..., level]`, reach a half."""
    levels_passed = (odds.cumsum(axis=-1)[..., :-1] < 0.5).sum(axis=-1)
    return 1 + levels_passed
