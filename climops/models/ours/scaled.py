"""Each city as a multiple of global warming, on a level that may wander as stations move and towns grow.

One Kalman filter runs over all series at once. Slopes, and how far levels wander, are shrunk toward the pool.
"""

import numpy as np

from climops.core.forecast import Forecast, window
from climops.core.history import nanmean
from climops.models.base import Fit, Task
from climops.models.part_year import with_part_year

# Chosen by eye. A place with 0.4 °C of yearly noise warms about 1.4 times as fast as the globe. Noisier places,
# far from the tropics and the sea, warm faster: 0.5 more for each e-fold. The pool updates both figures.
USUAL_NOISE, POOL_PRIOR, POOL_SPREADS = 0.4, np.array([1.4, 0.5]), np.array([0.2, 0.3])
SLOPE_SPREAD = 0.3
YEARS_USED = 75
# Yearly variance of the level, in noise variances. The data up to each origin chooses among these.
WANDER = np.array([0.001, 0.004, 0.015, 0.05, 0.15])
OUTLIER_SPREADS = 3


def scaled(task: Task, fit: Fit) -> Forecast | None:
    if task.driver is None:
        return None
    rows, first = task.active, max(task.start, task.driver.periods.start, int(task.last.max()) - YEARS_USED)
    years = range(first, int(task.last.max()) + 1)
    values, globe = window(task.values[rows], task.start, years), task.driver.over(years).centre[0]
    noise = _local_noise(values, globe, task.noise[rows, 0])

    _, slope, _, _, slope_variance, _ = _filter(values, globe, noise, WANDER[2:3], POOL_PRIOR[0], 3)
    # A city's three variables, and neighbouring cities, share their weather: the pool is worth ten series.
    weights = 1 / (slope_variance[0] + SLOPE_SPREAD**2) * min(1, 10 / len(values))
    x = np.column_stack([np.ones(len(noise)), (np.log(noise) / 2 - np.log(USUAL_NOISE)).clip(-1.2, 1.2)])
    pull = np.diag(POOL_SPREADS**-2)
    pooled = x @ np.linalg.solve((x.T * weights) @ x + pull, (x.T * weights) @ slope[0] + pull @ POOL_PRIOR)
    *states, likelihood = _filter(values, globe, noise, WANDER, pooled, SLOPE_SPREAD)
    level, slope, level_variance, covariance, slope_variance = (state[..., None] for state in states)

    future = task.driver.over(task.periods)
    ahead, warming = (np.array(task.periods) - years[-1]), future.centre[0]
    centres = level + slope * warming
    lasting = level_variance + 2 * covariance * warming + slope_variance * warming**2
    lasting += (WANDER[:, None] * noise)[..., None] * ahead + slope**2 * future.scale**2 * future.lasting
    passing = noise[:, None] + slope**2 * future.scale**2 * (1 - future.lasting)
    odds = _pooled_odds(likelihood)[..., None]
    centre = (odds * centres).sum(axis=0)
    parts = np.full((3, *task.leads.shape), np.nan)
    parts[:, rows] = (
        centre,
        (odds * passing).sum(axis=0),
        (odds * (lasting + (centres - centre) ** 2)).sum(axis=0).clip(0),
    )
    return with_part_year(task, Forecast.normal(task.periods, *parts))


def _local_noise(values: np.ndarray, globe: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    variance = nanmean(np.diff(values - globe) ** 2, 1) / 2
    return np.where(np.isnan(variance), fallback**2, variance) + 1e-6


def _filter(
    values: np.ndarray, globe: np.ndarray, noise: np.ndarray, wander: np.ndarray, prior: np.ndarray, spread: float
) -> tuple[np.ndarray, ...]:
    """Level, slope, their variances and covariance, and the log likelihood, each as `[wander, series]`."""
    step = wander[:, None] * noise
    level, covariance, likelihood = np.zeros((3, *step.shape))
    slope, level_variance, slope_variance = level + prior, level + 1e4, level + spread**2
    for value, warming in zip(values.T, globe, strict=True):
        level_variance += step
        seen = np.isfinite(value + warming)
        if not seen.any():
            continue
        surprise = np.where(seen, value - level - slope * warming, 0)
        with_level, with_slope = level_variance + covariance * warming, covariance + slope_variance * warming
        variance = with_level + with_slope * warming + noise
        likelihood -= seen * (np.log(variance) + surprise**2 / variance) / 2
        # Half of a wild surprise is taken for a step in the level, such as a move; the next year settles it.
        excess = (surprise**2 / OUTLIER_SPREADS**2 - variance).clip(0) * OUTLIER_SPREADS**2 / 2
        level_variance += excess
        with_level += excess
        gain = seen / (variance + 2 * excess)
        level += with_level * gain * surprise
        slope += with_slope * gain * surprise
        level_variance -= with_level**2 * gain
        covariance -= with_level * with_slope * gain
        slope_variance -= with_slope**2 * gain
    return level, slope, level_variance, covariance, slope_variance, likelihood


def _pooled_odds(likelihood: np.ndarray) -> np.ndarray:
    """Each series' odds of each wander, with prior odds learnt from all series."""
    evidence, prior = np.exp(likelihood - likelihood.max(axis=0)), np.ones((len(likelihood), 1))
    for _ in range(6):
        odds = evidence * prior
        odds /= odds.sum(axis=0)
        prior = odds.sum(axis=1, keepdims=True) + 1
    return odds
