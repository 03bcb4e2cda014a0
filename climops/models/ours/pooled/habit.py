"""What a series' growth has been like, year by year."""

from typing import NamedTuple

import numpy as np

# Chosen by eye.
MEAN_GAIN, RECENT_GAIN, VOLATILITY_GAIN = 0.05, 0.2, 0.1
FIRST_VOLATILITY, LEAST_VOLATILITY = 0.04, 0.002

SPREADS_PER_MEAN_MISS = 1.25  # for a normal distribution


class Habit(NamedTuple):
    """`years` counts those that have been seen."""

    mean: np.ndarray
    recent: np.ndarray
    volatility: np.ndarray
    years: np.ndarray

    def at(self, series: np.ndarray, year: np.ndarray) -> Habit:
        return Habit(*(part[series, year] for part in self))


def robust_filter(growth: np.ndarray) -> Habit:
    """Each part of the habit as `[series, year]`, from the years so far.

    With `n` years seen, and every surprise capped at two volatilities:

        mean       += (g - mean) * max(1 / n, 0.05)
        recent     += (g - recent) * max(1 / n, 0.2)
        volatility += (1.25 |g - recent| + 0.002 - volatility) * max(1 / (n + 1), 0.1)

    The volatility's own cap is twice as far out.
    """
    habits = Habit(*(np.empty(growth.shape) for _ in Habit._fields))
    mean, recent, count = np.zeros(len(growth)), np.zeros(len(growth)), np.zeros(len(growth))
    volatility = np.full(len(growth), FIRST_VOLATILITY)
    for year, value in enumerate(growth.T):
        seen = np.isfinite(value)
        count += seen
        cap = 2 * volatility
        surprise = np.where(seen, value - recent, 0)
        mean += np.where(seen, value - mean, 0).clip(-cap, cap) * np.maximum(1 / count.clip(1), MEAN_GAIN)
        recent += surprise.clip(-cap, cap) * np.maximum(1 / count.clip(1), RECENT_GAIN)
        shown = SPREADS_PER_MEAN_MISS * np.minimum(np.abs(surprise), 2 * cap) + LEAST_VOLATILITY
        volatility += seen * (shown - volatility) * np.maximum(1 / (count + 1), VOLATILITY_GAIN)
        for part, now in zip(habits, (mean, recent, volatility, count), strict=True):
            part[:, year] = now
    return habits
