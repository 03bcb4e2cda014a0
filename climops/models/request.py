"""What a model is given: some series up to an origin, and the periods to forecast."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from climops.core.arrays import last_index, nanmean, window
from climops.core.forecast import Forecast
from climops.core.grid import Cells, Grid
from climops.core.history import History
from climops.core.panel import Panel
from climops.core.periods import MONTHS_A_YEAR, Month, Step
from climops.core.tiers import Scale

RECENT_YEARS = 30


@dataclass(frozen=True, eq=False, kw_only=True)
class Request(ABC):
    """Nothing in a request is newer than its origin.

    Attributes:
        keys: A row for each series.
        values: `[series, period]` from the period `start` on: the past that models fit.
        active: `[series]`: those that have earned a forecast.
        periods: What is to be forecast.
        driver: The product that this one follows, by year: observed where known, and then forecast.
        estimates: Unobserved periods that other data pins down. They are in `values`, and overrule the blend.
        tiers: The scale, if forecasts are also scored as odds of tiers.
    """

    step: ClassVar[Step]

    history: History
    keys: pd.DataFrame
    values: np.ndarray
    start: int
    active: np.ndarray
    periods: range
    driver: Forecast | None = None
    estimates: Forecast | None = None
    tiers: Scale | None = None

    @property
    def origin(self) -> Month:
        return self.history.origin

    @property
    @abstractmethod
    def labels(self) -> pd.DataFrame:
        """The `series` and `variable` that tell each row from the others."""

    @property
    @abstractmethod
    def last(self) -> np.ndarray:
        """`[series]`: the last period with a value."""

    @property
    @abstractmethod
    def months_ahead(self) -> np.ndarray:
        """`[series, period]`: from the series' last observed month to the end of each period."""

    @abstractmethod
    def observed(self, periods: range) -> np.ndarray:
        """`[series, period]`: what forecasts of `periods` are scored against."""

    @cached_property
    def judged(self) -> np.ndarray:
        """`[series]`: those whose errors earn the models their weights and widths."""
        return self.active

    def as_issued(self, forecast: Forecast) -> Forecast:
        """Within what is possible."""
        return forecast

    @cached_property
    def leads(self) -> np.ndarray:
        """`[series, period]`: periods since the series' last value. Not positive where it needs no forecast."""
        return np.array(self.periods) - self.last[:, None]

    @cached_property
    def recent(self) -> np.ndarray:
        """`[series, period]`: the 30 years up to each series' last value."""
        back = np.arange(1 - RECENT_YEARS * self.step.per_year, 1)
        columns = (self.last - self.start)[:, None] + back
        return np.where(columns >= 0, np.take_along_axis(self.values, columns.clip(0), axis=1), np.nan)

    @cached_property
    def noise(self) -> np.ndarray:
        """`[series, 1]`: `√(mean((x[t] - x[t - 1 year])²) / 2)` over the recent years.

        A series that has no two years in a row gets its standard deviation.
        """
        year = self.step.per_year
        from_changes = nanmean((self.recent[:, year:] - self.recent[:, :-year]) ** 2, axis=1) / 2
        from_levels = nanmean((self.recent - nanmean(self.recent, axis=1)[:, None]) ** 2, axis=1)
        return np.sqrt(np.where(np.isnan(from_changes), from_levels, from_changes) + 1e-8)[:, None]


@dataclass(frozen=True, eq=False, kw_only=True)
class AnnualRequest(Request):
    """Years of the panel `target`. Its series may end in different years."""

    step = Step.YEAR

    target: Panel

    @classmethod
    def for_panel(cls, history: History, target: Panel, values: np.ndarray, active: np.ndarray, last_year: int) -> Self:
        """From the year after the earliest end of an active series."""
        first_year = target.start + int(last_index(np.isfinite(values))[active].min()) + 1
        periods = range(first_year, last_year + 1)
        return cls(
            history=history,
            target=target,
            keys=target.keys,
            values=values,
            start=target.start,
            active=active,
            periods=periods,
        )

    @property
    def labels(self) -> pd.DataFrame:
        return self.keys[["series", "variable"]]

    @cached_property
    def last(self) -> np.ndarray:
        return self.start + last_index(np.isfinite(self.values))

    @cached_property
    def months_ahead(self) -> np.ndarray:
        months_seen = last_index(np.isfinite(self.part_year)) + 1
        return MONTHS_A_YEAR * self.leads - months_seen[:, None]

    @cached_property
    def part_year(self) -> np.ndarray:
        """`[series, calendar month]`: what has been observed of the year after each series' last."""
        months = np.full((len(self.values), MONTHS_A_YEAR), np.nan)
        if self.target.monthly is not None:
            column = self.last + 1 - self.start
            begun = column < len(self.target.years)
            months[begun] = self.target.monthly[begun, column[begun]]
        return months

    def observed(self, periods: range) -> np.ndarray:
        return window(self.target.annual, self.start, periods)


@dataclass(frozen=True, eq=False, kw_only=True)
class GridRequest(Request):
    """Months of the sample of `grid`. Its cells move on together."""

    step = Step.MONTH

    grid: Grid

    @property
    def labels(self) -> pd.DataFrame:
        """A cell goes by its position in the sample."""
        return pd.DataFrame({"series": self.keys.index, "variable": "tmean"})

    @cached_property
    def last(self) -> np.ndarray:
        return np.full(len(self.values), self.start + self.values.shape[1] - 1)

    @property
    def months_ahead(self) -> np.ndarray:
        return self.leads

    @property
    def cells(self) -> Cells:
        """The sample, up to its last observed month."""
        return Cells(self.keys, self.values, Month(self.start), self.grid.sample.shape)

    @property
    def area(self) -> np.ndarray:
        """`[cell]`: the weight of each in a mean over the grid."""
        return self.keys.area.to_numpy() * self.active

    def observed(self, periods: range) -> np.ndarray:
        return window(self.values, self.start, periods)
