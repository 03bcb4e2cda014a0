"""Each city as a multiple of global warming, on a level that may wander as stations move and towns grow.

    x[t] = level[t] + slope * globe[t] + noise,    level[t] = level[t-1] + wander

One Kalman filter runs over all series at once. Slopes, and how far levels wander, are shrunk toward the pool.
"""

from typing import NamedTuple

import numpy as np

from climops.core.arrays import nanmean, window
from climops.core.forecast import Forecast
from climops.models.model import CheapModel
from climops.models.part_year import with_part_year
from climops.models.request import AnnualRequest

# Chosen by eye. A place with 0.4 °C of yearly noise warms about 1.4 times as fast as the globe. Noisier places,
# far from the tropics and the sea, warm faster: 0.5 more for each e-fold. The pool updates both figures.
USUAL_NOISE, POOL_PRIOR, POOL_SPREADS = 0.4, np.array([1.4, 0.5]), np.array([0.2, 0.3])
SLOPE_SPREAD = 0.3
VAGUE_SLOPE_SPREAD = 3
POOL_WORTH = 10  # series: a city's three variables, and neighbouring cities, share their weather
YEARS_USED = 75
OUTLIER_SPREADS = 3
# Yearly variance of the level, in noise variances. The data up to each origin chooses among these.
WANDERS = np.array([0.001, 0.004, 0.015, 0.05, 0.15])
MIDDLE_WANDER = WANDERS[2:3]


class State(NamedTuple):
    """The filter after the last year. Each is `[wander, series]`."""

    level: np.ndarray
    slope: np.ndarray
    level_variance: np.ndarray
    covariance: np.ndarray
    slope_variance: np.ndarray
    log_likelihood: np.ndarray


def predict(request: AnnualRequest) -> Forecast | None:
    if request.driver is None:
        return None
    last_year = int(request.last.max())
    state, noise = _filtered(request, request.driver)

    # From here on, arrays are [wander, series, year].
    future = request.driver.over(request.periods)
    (warming,) = future.centre
    years_ahead = np.array(request.periods) - last_year
    slope = state.slope[..., None]
    centres = state.level[..., None] + slope * warming
    from_globe = slope**2 * future.scale**2
    from_state = (
        state.level_variance[..., None]
        + 2 * state.covariance[..., None] * warming
        + state.slope_variance[..., None] * warming**2
    )
    from_wander = (WANDERS[:, None] * noise)[..., None] * years_ahead
    lasting = from_state + from_wander + from_globe * future.lasting
    passing = noise[:, None] + from_globe * (1 - future.lasting)

    odds = pooled_odds(state.log_likelihood)[..., None]

    def mixed(by_wander: np.ndarray) -> np.ndarray:
        every_series = np.full(request.leads.shape, np.nan)
        every_series[request.active] = (odds * by_wander).sum(axis=0)
        return every_series

    centre = mixed(centres)
    disagreement = (centres - centre[request.active]) ** 2
    forecast = Forecast.normal(request.periods, centre, mixed(passing), mixed(lasting + disagreement).clip(0))
    return with_part_year(request, forecast)


def slopes(request: AnnualRequest, driver: Forecast) -> tuple[np.ndarray, np.ndarray]:
    """For each active series, its °C for each global °C, and the variance of that."""
    state, _ = _filtered(request, driver)
    odds = pooled_odds(state.log_likelihood)
    slope = (odds * state.slope).sum(axis=0)
    return slope, (odds * (state.slope_variance + (state.slope - slope) ** 2)).sum(axis=0)


def _filtered(request: AnnualRequest, driver: Forecast) -> tuple[State, np.ndarray]:
    """The filter after the last year, and each series' noise."""
    last_year = int(request.last.max())
    years = range(max(request.start, driver.periods.start, last_year - YEARS_USED), last_year + 1)
    values = window(request.values[request.active], request.start, years)
    (globe,) = driver.over(years).centre
    noise = _local_noise(values, globe, request.noise[request.active, 0])
    return kalman_filter(values, globe, noise, WANDERS, _pooled_slopes(values, globe, noise), SLOPE_SPREAD), noise


def _local_noise(values: np.ndarray, globe: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    """The variance `mean(Δ(x - globe)²) / 2`."""
    variance = nanmean(np.diff(values - globe) ** 2, axis=1) / 2
    return np.where(np.isnan(variance), fallback**2, variance) + 1e-6


def _pooled_slopes(values: np.ndarray, globe: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """`a + b log(√noise / 0.4)`, from a ridge regression of every series' own slope toward `POOL_PRIOR`."""
    alone = kalman_filter(values, globe, noise, MIDDLE_WANDER, POOL_PRIOR[0], VAGUE_SLOPE_SPREAD)
    weights = 1 / (alone.slope_variance[0] + SLOPE_SPREAD**2) * min(1, POOL_WORTH / len(values))
    noisiness = (np.log(noise) / 2 - np.log(USUAL_NOISE)).clip(-1.2, 1.2)
    x = np.column_stack([np.ones(len(noise)), noisiness])
    pull = np.diag(POOL_SPREADS**-2)
    return x @ np.linalg.solve((x.T * weights) @ x + pull, (x.T * weights) @ alone.slope[0] + pull @ POOL_PRIOR)


def kalman_filter(
    values: np.ndarray,
    globe: np.ndarray,
    noise: np.ndarray,
    wanders: np.ndarray,
    prior_slope: np.ndarray | float,
    slope_spread: float,
) -> State:
    """Filter `values`, `[series, year]`, under each size of wander. `noise` is each series' variance.

    With `h = (1, globe[t])` and the state's covariance `P`, a year's `surprise = x[t] - h @ (level, slope)` has the
    variance `S = h P hᵀ + noise`. The state moves by `P hᵀ surprise / S`, and `P` falls by `P hᵀ h P / S`.
    """
    yearly_wander = wanders[:, None] * noise
    shape = yearly_wander.shape
    level, slope = np.zeros(shape), np.full(shape, prior_slope, float)
    level_variance, slope_variance = np.full(shape, 1e4), np.full(shape, slope_spread**2, float)
    covariance, log_likelihood = np.zeros(shape), np.zeros(shape)
    for value, warming in zip(values.T, globe, strict=True):
        level_variance += yearly_wander
        seen = np.isfinite(value) & np.isfinite(warming)
        if not seen.any():
            continue
        surprise = np.where(seen, value - level - slope * warming, 0)
        with_level = level_variance + covariance * warming
        with_slope = covariance + slope_variance * warming
        variance = with_level + with_slope * warming + noise
        log_likelihood -= seen * (np.log(variance) + surprise**2 / variance) / 2

        # Half of a wild surprise is taken for a step in the level, such as a move; the next year settles it.
        step_variance = (surprise**2 - OUTLIER_SPREADS**2 * variance).clip(0) / 2
        level_variance += step_variance
        with_level += step_variance
        gain = seen / (variance + 2 * step_variance)

        level += with_level * gain * surprise
        slope += with_slope * gain * surprise
        level_variance -= with_level**2 * gain
        covariance -= with_level * with_slope * gain
        slope_variance -= with_slope**2 * gain
    return State(level, slope, level_variance, covariance, slope_variance, log_likelihood)


def pooled_odds(log_likelihood: np.ndarray) -> np.ndarray:
    """`[wander, series]`: `odds ∝ likelihood * prior`, where `prior = 1 + Σ odds` over all series, iterated."""
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=0))
    prior = np.ones((len(likelihood), 1))
    for _ in range(6):
        odds = likelihood * prior
        odds /= odds.sum(axis=0)
        prior = odds.sum(axis=1, keepdims=True) + 1
    return odds


SCALED = CheapModel("scaled", "Scaled to global warming, pooled across cities", predict)
