"""What moves a cell away from its seasonal cycle. Each cause holds only what all cells share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from climops.core.periods import MONTHS_A_YEAR, mid_years
from climops.models.ours.enso import enso_path, lagged
from climops.models.ours.seasonal.decomposition import Decomposition
from climops.models.request import GridRequest

# Chosen by eye.
SLOPE_SPREAD, MEAN_SLOPE_SPREAD = 0.7, 0.4  # of a cell's warming about the grid's, and of the grid's about 1
MONTHS_PER_DRAW = 6  # a cell's anomalies count as independent only this far apart
MEAN_MONTHS_PER_DRAW = 24  # and those of the grid's mean
GLOBAL_SHARE = 0.8  # a grid that covers this much of the globe warms, on average, like the global forecast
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


class _Slopes(NamedTuple):
    """Each cell's least-squares slope on global warming, and its error variance."""

    own: np.ndarray
    error: np.ndarray

    @classmethod
    def of(cls, residual: np.ndarray, globe: np.ndarray) -> Self:
        sum_of_squares = globe @ globe + 1e-9
        error = MONTHS_PER_DRAW * (residual**2).mean(axis=1) / sum_of_squares + 1e-9
        return cls(residual @ globe / sum_of_squares, error)

    @property
    def trust(self) -> np.ndarray:
        return SLOPE_SPREAD**2 / (SLOPE_SPREAD**2 + self.error)

    def shrunk_to(self, pooled: float) -> np.ndarray:
        return self.trust * self.own + (1 - self.trust) * pooled


@dataclass(frozen=True)
class Warming(Cause):
    """`slope * globe`. A cell's slope is shrunk toward the grid's, and the grid's toward 1.

    Attributes:
        globe: `[1, month]`: the smoothed global anomaly.
        globe_variance: `[future month]`: the lasting error of the global forecast.
        shortfall: What a global grid's mean slope lacks of 1. Its future warming is topped up by that.
    """

    globe: np.ndarray
    globe_variance: np.ndarray
    pooled_slope: float
    shortfall: float

    @classmethod
    def learn(cls, sample: Decomposition, request: GridRequest) -> Self:
        driver, timeline, area = request.driver, sample.timeline, request.area
        if driver is None:
            raise ValueError("warming needs the global forecast")
        middles = mid_years(np.array(driver.periods))
        globe = timeline.centred(np.interp(timeline.months, middles, uniform_filter1d(driver.centre[0], 3))[None])
        globe_variance = np.interp(timeline.future, middles, driver.scale[0] ** 2 * driver.lasting[0])

        past, _ = timeline.split(globe[0])
        slopes = _Slopes.of(sample.residual, past)
        mean_slope = area @ slopes.own / area.sum()
        mean_misfit = area @ sample.residual / area.sum() - mean_slope * past
        doubt = MEAN_MONTHS_PER_DRAW * np.var(mean_misfit) / (past @ past + 1e-9)
        pooled = 1 + (mean_slope - 1) * MEAN_SLOPE_SPREAD**2 / (MEAN_SLOPE_SPREAD**2 + doubt)

        is_global = _share_of_globe(request) > GLOBAL_SHARE
        shortfall = 1 - area @ slopes.shrunk_to(pooled) / area.sum() if is_global else 0
        return cls(globe, globe_variance, pooled, shortfall)

    def explain(self, cells: Decomposition) -> None:
        past, future = cells.timeline.split(self.globe[0])
        slopes = _Slopes.of(cells.residual, past)
        slope = slopes.shrunk_to(self.pooled_slope)[:, None]
        cells.explain(self.globe, slope)
        cells.anomaly += self.shortfall * (future - future[0])
        cells.lasting = (slopes.trust * slopes.error)[:, None] * future**2 + slope**2 * self.globe_variance
        cells.weather = cells.residual


def _share_of_globe(request: GridRequest) -> float:
    if not request.grid.wraps:
        return 0
    between_latitudes = np.ptp(np.sin(np.deg2rad(request.grid.latitude))) / 2
    return between_latitudes * np.average(request.active, weights=request.keys.area)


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
        x = np.ascontiguousarray(_predictors(scaled, memory).transpose(1, 2, 0))  # [month, predictor, cell]
        grams = np.cumsum(x @ x.transpose(0, 2, 1), axis=0)  # over the months up to each
        products = x @ scaled  # [month, predictor, other month]
        effects = np.zeros((len(sample.timeline.future), x.shape[1]))
        for lead in range(1, min(MEMORY_MONTHS, len(effects)) + 1):
            gram = grams[-lead - 1]
            ridge = (0.001 * np.trace(gram) + 1e-9) * np.eye(len(gram))
            effects[lead - 1] = np.linalg.solve(gram + ridge, np.trace(products, offset=lead, axis1=0, axis2=2))

        # Removing a mean and a trend leaves spurious negative memory at long leads, so stop where that begins.
        carried_on = effects @ [USUAL_MEMORY, USUAL_MEMORY**3, 1, USUAL_MEMORY]
        return cls(effects * np.minimum.accumulate(carried_on > 0)[:, None])

    def explain(self, cells: Decomposition) -> None:
        _, memory = _size_and_memory(cells.residual)
        latest = _predictors(cells.residual[:, -MONTHS_A_YEAR:], memory)[:, -1]
        cells.anomaly += latest @ self.effects.T


def _size_and_memory(residual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`[cell, 1]`: the root mean square, and the correlation of one month with the next."""
    size = np.sqrt((residual**2).mean(axis=1, keepdims=True)) + 1e-6
    return size, (residual[:, 1:] * residual[:, :-1]).mean(axis=1, keepdims=True) / size**2


def _predictors(residual: np.ndarray, memory: np.ndarray) -> np.ndarray:
    """`[cell, month, predictor]`."""
    last_year = uniform_filter1d(residual, MONTHS_A_YEAR, axis=1, origin=5)  # that origin makes the window trail
    return np.stack([residual * memory, residual * memory**3, last_year, last_year * memory], axis=-1)
