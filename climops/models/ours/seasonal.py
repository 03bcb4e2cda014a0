"""Monthly forecasts of grid cells: the seasonal normal, then warming, El Niño, patterns and persistence.

What all cells share is learnt once, on the sample, and kept in the task's `Sample`. Given that, every cell
is forecast on its own, so a large grid can go in chunks.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.ndimage import uniform_filter1d

from climops.core.forecast import Forecast, window
from climops.core.history import nanmean
from climops.models.base import Fit, Task
from climops.models.ours import forced

# Chosen by eye.
YEARS_USED = 50
SLOPE_SPREAD, MEAN_SLOPE_SPREAD = 0.7, 0.4  # of a cell's warming about the grid's, and of the grid's about 1
MONTHS_PER_DRAW = 6  # monthly anomalies count as independent only this far apart
PATTERNS, PATTERN_LAG = 4, 6
MEMORY_MONTHS = 36
ENSO_LAGS = (0.3, 3, 9)
GLOBAL_SHARE = 0.8  # a grid that covers this much of the globe warms, on average, like the global forecast


@dataclass
class Sample:
    """What the sample has taught at one origin. Chunks of cells find it filled."""

    lessons: dict[str, Any] = field(default_factory=dict)

    def lesson(self, name: str, learn: Callable[[], Any]) -> Any:
        if name not in self.lessons:
            self.lessons[name] = learn()
        return self.lessons[name]


def by_month(values: np.ndarray, start: int) -> np.ndarray:
    """`[..., month]` from month `start`, as `[..., year, calendar month]`."""
    edges = [(0, 0)] * (values.ndim - 1) + [(start % 12, -(start + values.shape[-1]) % 12)]
    return np.pad(values, edges, constant_values=np.nan).reshape(*values.shape[:-1], -1, 12)


def normals(task: Task) -> tuple[np.ndarray, np.ndarray]:
    """`[cell, calendar month]`: the mean and variance of up to 30 years."""
    recent = task.values[:, -360:]
    years = by_month(recent, task.start + task.values.shape[1] - recent.shape[1])
    mean = nanmean(years, 1)
    return mean, _smoothed(nanmean((years - mean[:, None]) ** 2, 1))


def _smoothed(variance: np.ndarray) -> np.ndarray:
    return (np.roll(variance, 1, axis=1) + 2 * variance + np.roll(variance, -1, axis=1)) / 4 + 1e-4


def around(task: Task, centre: np.ndarray | None = None) -> Forecast:
    """A central forecast, by default the normal, with the normal's spread as a first guess."""
    mean, variance = (each[:, np.array(task.periods) % 12] for each in normals(task))
    return Forecast.normal(task.periods, mean if centre is None else centre, variance, 0.1 * variance)


def damped(task: Task, fit: Fit) -> Forecast | None:
    """Warming scaled to the global forecast, and the last anomalies dying away."""
    return Response(task, "damped", rich=False).forecast() if task.driver else None


def lim(task: Task, fit: Fit) -> Forecast | None:
    """The same, with El Niño and a linear inverse model of the leading patterns."""
    return Response(task, "lim", rich=True).forecast() if task.driver else None


class Response:
    """Peels one explanation after another off `residual`, adding each one's forecast to `centre`."""

    def __init__(self, task: Task, name: str, *, rich: bool) -> None:
        self.task, self.name, self.rich = task, name, rich
        end = task.start + task.values.shape[1]
        self.past = range(max(task.start, end - 12 * YEARS_USED), end)
        self.future = range(end, task.periods.stop)
        self.month, self.future_month = np.array(self.past) % 12, np.array(self.future) % 12
        values = window(task.values, task.start, self.past)
        self.known = np.isfinite(values)
        self.seen = self.lesson("seen", lambda: self.known.any(axis=0))
        self.cycle = nanmean(by_month(values, self.past.start), 1)
        self.residual = np.nan_to_num(values - self.cycle[:, self.month])
        self.centre = np.zeros((len(values), len(self.future)))
        self.area = task.keys.area.to_numpy() * task.active

    def lesson(self, name: str, learn: Callable[[], Any]) -> Any:
        return self.task.context.lesson(f"{self.name} {name}", learn)

    def forecast(self) -> Forecast:
        lasting = self._warming()
        before = self.residual.copy()
        if self.rich:
            self._enso()
            self._patterns()
        self._persistence()
        squares = by_month(np.where(self.known, before**2, np.nan)[:, -360:], self.past[-360:].start)
        passing = _smoothed(nanmean(squares, 1))[:, self.future_month] * (1 + 12 / self.seen.sum())
        centre = self.centre + self._steadied_cycle(before)[:, self.future_month]
        return Forecast.normal(self.future, centre, passing, lasting).over(self.task.periods)

    def _explain(self, drivers: np.ndarray, effects: np.ndarray) -> None:
        """`drivers` is `[driver, past and future month]`, and `effects` is `[cell, driver]`."""
        self.residual -= effects @ drivers[:, : len(self.past)] * self.known
        self.centre += effects @ drivers[:, len(self.past) :]

    def _centred(self, drivers: np.ndarray) -> np.ndarray:
        """Less each calendar month's mean, as the cells are, and zero in months that were not observed."""
        mean = nanmean(by_month(np.where(self.seen, drivers[:, : len(self.past)], np.nan), self.past.start), 1)
        return (drivers - mean[:, np.r_[self.month, self.future_month]]) * np.r_[self.seen, np.ones(len(self.future))]

    def _warming(self) -> np.ndarray:
        """Returns the lasting variance that the warming leaves."""
        driver = self.task.driver
        assert driver
        months, middles = np.arange(self.past.start, self.future.stop), 12 * np.array(driver.periods) + 5.5
        globe = self._centred(np.interp(months, middles, uniform_filter1d(driver.centre[0], 3))[None])
        past, future = globe[0, : len(self.past)], globe[0, len(self.past) :]
        slope = self.residual @ past / (past @ past + 1e-9)
        error = MONTHS_PER_DRAW * (self.residual**2).mean(axis=1) / (past @ past + 1e-9) + 1e-9

        def pooled() -> float:
            mean_series = self.area @ self.residual / self.area.sum()
            own = self.area @ slope / self.area.sum()
            doubt = 4 * MONTHS_PER_DRAW * np.var(mean_series - own * past) / (past @ past + 1e-9)
            return 1 + (own - 1) * MEAN_SLOPE_SPREAD**2 / (MEAN_SLOPE_SPREAD**2 + doubt)

        trust = SLOPE_SPREAD**2 / (SLOPE_SPREAD**2 + error)
        slope = trust * slope + (1 - trust) * self.lesson("slope", pooled)
        self._explain(globe, slope[:, None])
        is_global = self.task.context.lessons.get("share of globe", 0) > GLOBAL_SHARE
        shortfall = self.lesson("shortfall", lambda: is_global * (1 - self.area @ slope / self.area.sum()))
        self.centre += shortfall * (future - future[0])
        own = np.interp(months[len(self.past) :], middles, driver.scale[0] ** 2 * driver.lasting[0])
        return (trust * error)[:, None] * future**2 + slope[:, None] ** 2 * own

    def _enso(self) -> None:
        def learn() -> np.ndarray:
            months = range(self.past.start - 120, self.future.stop)
            path = forced.enso_path(self.task.history, months)[0]
            drivers = [*(forced.lagged(path, lag) for lag in ENSO_LAGS), forced.lagged(path, 1).clip(0)]
            return self._centred(np.array(drivers)[:, 120:])  # the last is El Niño alone: La Niña is no mirror image

        drivers = self.lesson("enso", learn)
        self._explain(drivers, self._effects(drivers[:, : len(self.past)]))

    def _effects(self, drivers: np.ndarray) -> np.ndarray:
        """Each cell's regression on the drivers, shrunk by how little of it stands out from noise."""
        gram = drivers @ drivers.T
        effects = np.linalg.solve(
            gram + (0.02 * np.trace(gram) / len(gram) + 1e-9) * np.eye(len(gram)), drivers @ self.residual.T
        ).T
        explained = (effects @ gram * effects).sum(axis=1)
        by_chance = MONTHS_PER_DRAW * len(gram) * (self.residual**2).mean(axis=1)
        return effects * (explained / (explained + by_chance + 1e-12))[:, None]

    def _patterns(self) -> None:
        def learn() -> np.ndarray:
            scaled = self.residual * (np.sqrt(self.area) / (self.residual.std(axis=1) + 1e-6))[:, None]
            state = np.linalg.eigh(scaled.T @ scaled)[1][:, -PATTERNS:].T * np.sqrt(len(self.past))
            # The first steps of the propagator are fitted directly; it is then applied season by season.
            steps = [state[:, lag:] @ state[:, :-lag].T / len(self.past) for lag in range(1, PATTERN_LAG + 1)]
            future = [step @ state[:, -1] for step in steps]
            while len(future) < len(self.future):
                future.append(steps[-1] @ future[-PATTERN_LAG])
            return np.c_[state, np.array(future[: len(self.future)]).T]

        drivers = self.lesson("patterns", learn)
        self._explain(drivers, self.residual @ drivers[:, : len(self.past)].T / len(self.past))

    def _persistence(self) -> None:
        """A cell's last month and last year carry on, by how much depending on its own month-to-month memory."""
        residual = self.residual
        size = np.sqrt((residual**2).mean(axis=1, keepdims=True)) + 1e-6
        memory = (residual[:, 1:] * residual[:, :-1]).mean(axis=1, keepdims=True) / size**2

        def predictors(values: np.ndarray) -> np.ndarray:
            year = uniform_filter1d(values, 12, axis=1, origin=5)
            return np.stack([values * memory, values * memory**3, year, year * memory], axis=-1)

        def learn() -> np.ndarray:
            scaled = residual / size * np.sqrt(self.area)[:, None]
            x = np.ascontiguousarray(predictors(scaled).transpose(1, 2, 0))  # month, predictor, cell
            grams, products = np.cumsum(x @ x.transpose(0, 2, 1), axis=0), x @ scaled
            effects = np.zeros((len(self.future), x.shape[1]))
            for lead in range(1, min(MEMORY_MONTHS, len(self.future)) + 1):
                gram = grams[-lead - 1]
                ridge = (0.001 * np.trace(gram) + 1e-9) * np.eye(len(gram))
                effects[lead - 1] = np.linalg.solve(gram + ridge, np.trace(products, lead, 0, 2))
            # Removing a mean and a trend leaves spurious negative memory at long leads.
            return effects * np.minimum.accumulate(effects @ [0.4, 0.064, 1, 0.4] > 0)[:, None]

        self.centre += predictors(residual[:, -12:])[:, -1] @ self.lesson("persistence", learn).T

    def _steadied_cycle(self, anomalies: np.ndarray) -> np.ndarray:
        """The seasonal cycle, with each harmonic shrunk by the share of it that may be weather."""
        harmonics = np.fft.rfft(self.cycle)
        years = np.nan_to_num(by_month(anomalies, self.past.start))
        weather = (np.abs(np.fft.rfft(years)) ** 2).mean(axis=1) / years.shape[1]
        power = np.abs(harmonics) ** 2
        kept = power / (power + weather + 1e-12)
        kept[:, :2] = 1
        return np.fft.irfft(harmonics * kept, 12)
