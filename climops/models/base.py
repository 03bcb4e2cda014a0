"""What a model is given, and what it declares."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from climops.core.forecast import Forecast, window
from climops.core.history import History, Panel, last_index, nanmean

Fit = Mapping[str, np.ndarray]
RECENT_YEARS = 30


@dataclass(frozen=True, eq=False)
class Task:
    """Forecast `target` for `periods`, from `history`. Nothing here is newer than `history.cut`.

    Attributes:
        values: `[series, period]` from period `start` on: the past that models fit.
        active: The series that have earned a forecast.
        months: The length of a period.
        driver: For local products, the global anomaly: observed where known, then forecast.
        estimates: Unobserved periods that other data pins down. They are in `values`, and overrule the blend.
        context: For the grid, what its sample has taught.
    """

    history: History
    target: Panel
    values: np.ndarray
    start: int
    active: np.ndarray
    periods: range
    months: int = 12
    driver: Forecast | None = None
    estimates: Forecast | None = None
    context: Any = None

    @property
    def keys(self) -> pd.DataFrame:
        return self.target.keys

    @functools.cached_property
    def last(self) -> np.ndarray:
        """Each series' last period with a value."""
        if self.months == 1:  # a grid's cells move on together
            return np.full(len(self.values), self.start + self.values.shape[1] - 1)
        return self.start + last_index(np.isfinite(self.values))

    @functools.cached_property
    def leads(self) -> np.ndarray:
        """`[series, period]`: periods since the series' last value. Not positive where it needs no forecast."""
        return np.array(self.periods) - self.last[:, None]

    @functools.cached_property
    def months_ahead(self) -> np.ndarray:
        """From the series' last observed month to the end of each period."""
        return self.months * self.leads - (last_index(np.isfinite(self.part_year)) + 1)[:, None]

    @functools.cached_property
    def part_year(self) -> np.ndarray:
        """`[series, month]`: what has been observed of the year after each series' last."""
        monthly = self.target.monthly
        if monthly is None or self.months == 1 or not monthly.shape[1]:
            return np.full((len(self.values), 12), np.nan)
        column = self.last + 1 - self.target.start
        found = monthly[np.arange(len(monthly)), column.clip(0, monthly.shape[1] - 1)]
        return np.where((column < monthly.shape[1])[:, None], found, np.nan)

    @functools.cached_property
    def recent(self) -> np.ndarray:
        """The 30 years up to each series' last, as `[series, period]`."""
        columns = (self.last - self.start)[:, None] + np.arange(1 - RECENT_YEARS * 12 // self.months, 1)
        return np.where(columns >= 0, np.take_along_axis(self.values, columns.clip(0), axis=1), np.nan)

    @functools.cached_property
    def noise(self) -> np.ndarray:
        """`[series, 1]`: the size of a series' year-to-year noise."""
        lag = 12 // self.months
        change = nanmean((self.recent[:, lag:] - self.recent[:, :-lag]) ** 2, 1) / 2
        level = nanmean((self.recent - nanmean(self.recent, 1)[:, None]) ** 2, 1)
        return np.sqrt(np.where(np.isnan(change), level, change) + 1e-8)[:, None]

    def observed(self, periods: range) -> np.ndarray:
        """What forecasts of `periods` are scored against."""
        if self.months == 1:
            return window(self.values, self.start, periods)
        return window(self.target.annual, self.target.start, periods)


@dataclass(frozen=True)
class Training:
    """The terms of one training: when to stop (by `time.monotonic`), and fits to resume or start from."""

    deadline: float = float("inf")
    earlier: Mapping[int, Fit] = field(default_factory=dict)
    cluster: str | None = None
    cache: Path | None = None


@dataclass(frozen=True)
class Model:
    """A forecaster. `predict` returns None when it has too little to go on.

    Attributes:
        prior: For each product that it serves, its share of the blend before any error is known. A model
            with a prior of 0 is only scored, when it is named.
        needs: Sources beyond the product's own.
        train: For a costly model: a fit for each task, made together. `predict` then gets one of them. A fit is
            empty where there is too little data, and None where there was no time.
        learns_from: The arrays that a fit depends on. While they are the same, nothing is trained.
        trains_in_run: Whether `run` trains it, as well as `retrain`.
        version: Raise it when a change makes stored fits unusable.
        origin_step: The years between the past origins at which it is trained.
    """

    name: str
    summary: str
    prior: Mapping[str, float]
    predict: Callable[[Task, Fit], Forecast | None]
    needs: tuple[str, ...] = ()
    paper: str | None = None
    train: Callable[[list[Task], Training], Sequence[Fit | None]] | None = None
    learns_from: Callable[[Task], list[np.ndarray]] = lambda task: [
        task.values[task.active, : task.last.max() + 1 - task.start]
    ]
    trains_in_run: bool = False
    version: int = 1
    origin_step: int = 1
