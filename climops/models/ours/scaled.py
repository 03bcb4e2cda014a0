"""Each city as a multiple of global warming, on a level that may wander as stations move and towns grow.

    x[t] = level[t] + slope * globe[t] + response * El Niño[t] + swing[t] + noise

The level keeps its steps, and a swing fades within a few years. One Kalman filter runs over all series at once, but no
series learns from another, so a city's forecast does not depend on which others are listed.
"""

import functools
from typing import NamedTuple

import numpy as np

from climops.core.arrays import annual_means, nanmean, window
from climops.core.forecast import Forecast
from climops.core.periods import Step
from climops.models.model import CheapModel
from climops.models.ours.enso import enso_path, lagged
from climops.models.ours.forced import FIRST_YEAR
from climops.models.part_year import with_part_year
from climops.models.request import AnnualRequest

LEVEL, SLOPE, RESPONSE, SWING = range(4)  # the parts of the state

# Chosen on half of the real places. One with 0.4 °C of yearly noise warms about 1.5 times as fast as the globe.
# Noisier places, far from the tropics and the sea, warm faster: 0.25 more for each e-fold.
USUAL_NOISE, USUAL_SLOPE, SLOPE_BY_NOISE, SLOPE_SPREAD = 0.4, 1.5, 0.25, 0.2
RESPONSE_SPREAD, ENSO_LAG_MONTHS = 0.15, 3  # °C for each °C of the index, beyond what the globe passes on
SWING_SHARE, SWING_MEMORY = 0.3, 0.4  # of the noise's variance, and from one year to the next
# The level's yearly variance, in noise variances, and the share of records that are so steady or so unsteady.
WANDERS, WANDER_ODDS = np.array([0.015, 0.15]), np.array([0.98, 0.02])
STEP_SPREADS = 4.5
YEARS_USED = 75


class State(NamedTuple):
    """The filter after the last year.

    Attributes:
        mean: `[part, wander, series]`.
        covariance: `[part, part, wander, series]`.
        log_likelihood: `[wander, series]`.
    """

    mean: np.ndarray
    covariance: np.ndarray
    log_likelihood: np.ndarray

    @property
    def odds(self) -> np.ndarray:
        """`[wander, series]`."""
        odds = WANDER_ODDS[:, None] * np.exp(self.log_likelihood - self.log_likelihood.max(axis=0))
        return odds / odds.sum(axis=0)


def predict(request: AnnualRequest) -> Forecast | None:
    if request.driver is None:
        return None
    state, noise = _filtered(request, request.driver)
    future, years_ahead = request.driver.over(request.periods), np.array(request.periods) - request.last.max()
    drivers = _drivers(request, request.driver, request.periods)

    # From here on, arrays are [wander, series, year].
    drivers[SWING] = SWING_MEMORY ** years_ahead.astype(float)
    centres = np.tensordot(state.mean, drivers, axes=(0, 0))
    drivers[SWING] = 0  # its error passes, like the noise
    from_state = np.tensordot(state.covariance, drivers[:, None] * drivers, axes=((0, 1), (0, 1)))
    from_globe = state.mean[SLOPE, ..., None] ** 2 * future.scale**2
    lasting = from_state + _yearly_wander(noise)[..., None] * years_ahead + from_globe * future.lasting
    passing = noise[:, None] + from_globe * (1 - future.lasting)
    odds = state.odds[..., None]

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
    by_wander, variance = state.mean[SLOPE], state.covariance[SLOPE, SLOPE]
    slope = (state.odds * by_wander).sum(axis=0)
    return slope, (state.odds * (variance + (by_wander - slope) ** 2)).sum(axis=0)


def _filtered(request: AnnualRequest, driver: Forecast) -> tuple[State, np.ndarray]:
    """The filter after the last year, and the variance of each series' noise: `mean(Δ(x - globe)²) / 2`."""
    years = range(max(request.start, request.origin.year - YEARS_USED), int(request.last.max()) + 1)
    values, drivers = window(request.values[request.active], request.start, years), _drivers(request, driver, years)
    noise = nanmean(np.diff(values - drivers[SLOPE]) ** 2, axis=1) / 2
    noise = np.where(np.isnan(noise), request.noise[request.active, 0] ** 2, noise) + 1e-6
    return kalman_filter(values, drivers, noise), noise


def _drivers(request: AnnualRequest, globe: Forecast, years: range) -> np.ndarray:
    """`[part, year]`: what each part of the state is multiplied by."""
    enso, ones = np.nan_to_num(window(_yearly_enso(request), FIRST_YEAR, years)), np.ones(len(years))
    return np.array([ones, globe.over(years).centre[0], enso, ones])


@functools.lru_cache(maxsize=1)  # the past and the future ask in turn
def _yearly_enso(request: AnnualRequest) -> np.ndarray:
    months = Step.MONTH.covering(range(FIRST_YEAR, max(request.periods.stop, request.origin.year + 1)))
    return annual_means(lagged(enso_path(request.history, months).values, ENSO_LAG_MONTHS))


def _yearly_wander(noise: np.ndarray) -> np.ndarray:
    """`[wander, series]`. Stations move and towns grow in quiet climates too, so it follows the noise only halfway."""
    return WANDERS[:, None] * USUAL_NOISE * np.sqrt(noise)


def kalman_filter(values: np.ndarray, drivers: np.ndarray, noise: np.ndarray) -> State:
    """Filter `values`, `[series, year]`, under each size of wander. `noise` is each series' variance.

    With a year's drivers `h` and the state's covariance `P`, its `surprise = x - h @ state` has the variance
    `S = h P hᵀ + noise`. The state moves by `P hᵀ surprise / S`, and `P` falls by `P hᵀ h P / S`.
    """
    wander, swing = _yearly_wander(noise), SWING_SHARE * noise
    mean, covariance = np.zeros((len(drivers), *wander.shape)), np.zeros((len(drivers), len(drivers), *wander.shape))
    mean[SLOPE] = USUAL_SLOPE + SLOPE_BY_NOISE * np.log(np.sqrt(noise) / USUAL_NOISE).clip(-1.2, 1.2)
    variances: list[float | np.ndarray] = [1e4, SLOPE_SPREAD**2, RESPONSE_SPREAD**2, swing]
    for part, variance in enumerate(variances):
        covariance[part, part] = variance
    log_likelihood = np.zeros(wander.shape)
    for value, driving in zip(values.T, drivers.T, strict=True):
        mean[SWING] *= SWING_MEMORY
        covariance[SWING] *= SWING_MEMORY
        covariance[:, SWING] *= SWING_MEMORY
        covariance[SWING, SWING] += swing * (1 - SWING_MEMORY**2)
        covariance[LEVEL, LEVEL] += wander
        if np.isnan(driving).any():
            continue
        seen = np.isfinite(value)
        surprise = np.where(seen, value - np.tensordot(driving, mean, axes=1), 0)
        with_state = np.tensordot(driving, covariance, axes=1)
        variance = np.tensordot(driving, with_state, axes=1) + noise - swing / 2
        log_likelihood -= seen * (np.log(variance) + surprise**2 / variance) / 2

        # Half of a wild surprise is taken for a step in the level, such as a move; the next year settles it.
        step_variance = (surprise**2 - STEP_SPREADS**2 * variance).clip(0) / 2
        covariance[LEVEL, LEVEL] += step_variance
        with_state[LEVEL] += step_variance
        gain = with_state * (seen / (variance + 2 * step_variance))
        mean += gain * surprise
        covariance -= gain[:, None] * with_state
    return State(mean, covariance, log_likelihood)


SCALED = CheapModel("scaled", "Scaled to global warming, with a local El Niño", predict)
