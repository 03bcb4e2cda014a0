"""What moves a cell away from its seasonal cycle. Each cause holds only what all cells share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from climops.core.periods import MONTHS_A_YEAR, mid_years
from climops.models.ours.enso import enso_path, lagged
from climops.models.ours.seasonal.decomposition import Decomposition
from climops.models.request import GridRequest

# Chosen on NCEP's grid. A cell's slope is 0.4 more for each e-fold of its yearly noise. The rest are in those noises.
SLOPE_BY_NOISE, SLOPE_SPREAD, WANDER = 0.4, 1, 0.04
SWING_SHARE, SWING_MEMORY = 0.5, 0.4  # the part of the weather that lasts for some years
UNKNOWN_LEVEL = 1e3
# Chosen by eye.
MEAN_SLOPE_SPREAD = 0.4  # of the grid's warming about the globe's
MONTHS_PER_DRAW = 6  # a cell's anomalies count as independent only this far apart
MEAN_MONTHS_PER_DRAW = 24  # and those of the grid's mean
ENSO_LAGS = (0.3, 3, 9)
ENSO_RUN_UP_MONTHS = 120
PATTERNS, PATTERN_LAG = 4, 6
MEMORY_MONTHS = 36
USUAL_MEMORY = 0.4  # of one month's anomaly in the next


class Cause(ABC):
    @classmethod
    @abstractmethod
    def learn(cls, sample: Decomposition, request: GridRequest) -> Self:
        """From the sample's residual."""

    @abstractmethod
    def explain(self, cells: Decomposition) -> None:
        """Take this cause out of any cells' residual, and add it to their forecast."""


@dataclass(frozen=True)
class Warming(Cause):
    """`slope * globe`, with the slope that such a cell usually has. Noisier cells, over land and ice, warm faster.

    Attributes:
        globe: `[1, month]`: the smoothed global anomaly.
        globe_variance: `[future month]`: the lasting error of the global forecast.
        mean_slope: The grid's own, shrunk toward 1.
        mean_noisiness: The grid's mean of `log(yearly_noise)`.
    """

    globe: np.ndarray
    globe_variance: np.ndarray
    mean_slope: float
    mean_noisiness: float

    @classmethod
    def learn(cls, sample: Decomposition, request: GridRequest) -> Self:
        driver, timeline, area = request.driver, sample.timeline, request.area
        if driver is None:
            raise ValueError("warming needs the global forecast")
        middles = mid_years(np.array(driver.periods))
        smoothed = np.interp(timeline.months, middles, uniform_filter1d(driver.centre[0], 3))
        globe = timeline.centred(smoothed[None])
        globe_variance = np.interp(timeline.future, middles, driver.scale[0] ** 2 * driver.lasting[0])

        past, _ = timeline.split(globe[0])
        grid_mean, sum_of_squares = area @ sample.residual / area.sum(), past @ past + 1e-9
        slope = grid_mean @ past / sum_of_squares
        doubt = MEAN_MONTHS_PER_DRAW * np.var(grid_mean - slope * past) / sum_of_squares
        shrunk = 1 + (slope - 1) * MEAN_SLOPE_SPREAD**2 / (MEAN_SLOPE_SPREAD**2 + doubt)
        return cls(globe, globe_variance, shrunk, np.average(np.log(sample.yearly_noise[:, 0]), weights=area))

    def explain(self, cells: Decomposition) -> None:
        noisiness = (np.log(cells.yearly_noise) - self.mean_noisiness).clip(-1.5, 1.5)
        slope = self.mean_slope + SLOPE_BY_NOISE * noisiness
        cells.explain(self.globe, slope)
        cells.lasting = slope**2 * self.globe_variance
        cells.weather = cells.residual


@dataclass(frozen=True)
class Level(Cause):
    """A cell's own course: a level that wanders, as its climate and its instruments change, and a slope of its own.

    In yearly noise variances, the two have the covariance `K = wander * min(s, t) + slope spread² * globe[s] globe[t]`.
    With `N` that of the weather, they are `K (K + N)⁻¹` times the yearly means.

    Attributes:
        gain: `[past year, month]`.
        variance: `[future month]`: what stays unknown.
    """

    gain: np.ndarray
    variance: np.ndarray

    @classmethod
    def learn(cls, sample: Decomposition, request: GridRequest) -> Self:
        timeline, globe = sample.timeline, Warming.learn(sample, request).globe[0]
        time = (timeline.months - timeline.past.start) / MONTHS_A_YEAR
        year_time, year_globe, share_seen = (timeline.yearly(each) for each in (time, globe, timeline.seen))

        def covariance(s: np.ndarray, t: np.ndarray, globe_s: np.ndarray, globe_t: np.ndarray) -> np.ndarray:
            return UNKNOWN_LEVEL + WANDER * np.minimum(s, t) + SLOPE_SPREAD**2 * globe_s * globe_t

        weather = SWING_SHARE * SWING_MEMORY ** np.abs(year_time[:, None] - year_time)
        weather += np.diag((1 - SWING_SHARE / 2) / (share_seen**2 + 1e-9))
        between_years = covariance(year_time[:, None], year_time, year_globe[:, None], year_globe)
        with_months = covariance(year_time[:, None], time, year_globe[:, None], globe)
        gain = np.linalg.solve(between_years + weather, with_months)
        _, variance = timeline.split(covariance(time, time, globe, globe) - (gain * with_months).sum(axis=0))
        return cls(gain, variance)

    def explain(self, cells: Decomposition) -> None:
        before = cells.residual
        cells.explain(self.gain, cells.timeline.yearly(cells.residual))
        cells.weather = cells.weather - (before - cells.residual)
        cells.lasting += cells.yearly_noise**2 * self.variance


@dataclass(frozen=True)
class Enso(Cause):
    """A ridge regression on the index at several lags, times `explained / (explained + what chance would explain)`.

    `drivers` is `[driver, month]`. The last is El Niño alone, because La Niña is not its mirror image.
    """

    drivers: np.ndarray

    @classmethod
    def learn(cls, sample: Decomposition, request: GridRequest) -> Self:
        timeline = sample.timeline
        index = enso_path(request.history, range(timeline.past.start - ENSO_RUN_UP_MONTHS, timeline.future.stop)).values
        drivers = [*(lagged(index, lag) for lag in ENSO_LAGS), lagged(index, 1).clip(0)]
        return cls(timeline.centred(np.array(drivers)[:, ENSO_RUN_UP_MONTHS:]))

    def explain(self, cells: Decomposition) -> None:
        past, _ = cells.timeline.split(self.drivers)
        gram = past @ past.T
        ridge = (0.02 * np.trace(gram) / len(gram) + 1e-9) * np.eye(len(gram))
        effects = np.linalg.solve(gram + ridge, past @ cells.residual.T).T
        explained = (effects @ gram * effects).sum(axis=1)
        by_chance = MONTHS_PER_DRAW * len(gram) * (cells.residual**2).mean(axis=1)
        cells.explain(self.drivers, effects * (explained / (explained + by_chance + 1e-12))[:, None])


@dataclass(frozen=True)
class Patterns(Cause):
    """A linear inverse model of the leading principal components `z`: `z[t + lag] = C(lag) z[t]`.

    `C(lag)` is their lagged covariance. It is fitted for up to six months, and then applied half-year by half-year.
    `components` is `[pattern, month]`, each with a variance of 1.
    """

    components: np.ndarray

    @classmethod
    def learn(cls, sample: Decomposition, request: GridRequest) -> Self:
        past_months, future_months = len(sample.timeline.past), len(sample.timeline.future)
        scaled = sample.residual * (np.sqrt(request.area) / (sample.residual.std(axis=1) + 1e-6))[:, None]
        past = np.linalg.eigh(scaled.T @ scaled).eigenvectors[:, -PATTERNS:].T * np.sqrt(past_months)
        propagators = [past[:, lag:] @ past[:, :-lag].T / past_months for lag in range(1, PATTERN_LAG + 1)]
        future = [propagator @ past[:, -1] for propagator in propagators]
        while len(future) < future_months:
            future.append(propagators[-1] @ future[-PATTERN_LAG])
        return cls(np.c_[past, np.array(future[:future_months]).T])

    def explain(self, cells: Decomposition) -> None:
        past, _ = cells.timeline.split(self.components)
        cells.explain(self.components, cells.residual @ past.T / past.shape[1])


@dataclass(frozen=True)
class Persistence(Cause):
    """`r[t + lead] = (a m + b m³) r[t] + (c + d m) mean(last twelve r)`, where `m` is the cell's own memory.

    `effects` is `[lead, predictor]`, from one ridge regression over all cells for each lead.
    """

    effects: np.ndarray

    @classmethod
    def learn(cls, sample: Decomposition, request: GridRequest) -> Self:
        size, memory = _size_and_memory(sample.residual)
        scaled = sample.residual / size * np.sqrt(request.area)[:, None]
        # Months lie end to end, so that a lead is a plain offset.
        cell_count, y = len(scaled), scaled.T.astype("float32").ravel()
        x = np.array([each.T for each in _predictors(scaled, memory)], "float32").reshape(-1, len(y))
        effects, gram = np.zeros((len(sample.timeline.future), len(x))), (x @ x.T).astype(float)
        for lead in range(1, min(MEMORY_MONTHS, len(effects)) + 1):
            end = len(y) - lead * cell_count
            unverified = x[:, end : end + cell_count]
            gram -= unverified @ unverified.T
            ridge = (0.001 * np.trace(gram) + 1e-9) * np.eye(len(gram))
            effects[lead - 1] = np.linalg.solve(gram + ridge, x[:, :end] @ y[-end:])

        # Removing a mean and a trend leaves spurious negative memory at long leads, so stop where that begins.
        carried_on = effects @ [USUAL_MEMORY, USUAL_MEMORY**3, 1, USUAL_MEMORY]
        return cls(effects * np.minimum.accumulate(carried_on > 0)[:, None])

    def explain(self, cells: Decomposition) -> None:
        _, memory = _size_and_memory(cells.residual)
        latest = np.column_stack([each[:, -1] for each in _predictors(cells.residual[:, -MONTHS_A_YEAR:], memory)])
        cells.anomaly += latest @ self.effects.T


def _size_and_memory(residual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`[cell, 1]`: the root mean square, and the correlation of one month with the next."""
    size = np.sqrt((residual**2).mean(axis=1, keepdims=True)) + 1e-6
    return size, (residual[:, 1:] * residual[:, :-1]).mean(axis=1, keepdims=True) / size**2


def _predictors(residual: np.ndarray, memory: np.ndarray) -> list[np.ndarray]:
    """Each is `[cell, month]`."""
    last_year = uniform_filter1d(residual, MONTHS_A_YEAR, axis=1, origin=5)  # that origin makes the window trail
    return [residual * memory, residual * memory**3, last_year, last_year * memory]
