"""What a model of heat indices is given: the indices' past years, and the temperatures that they came from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from climops.core.arrays import nanmean
from climops.core.bounded import Bounded
from climops.core.forecast import Forecast
from climops.core.indices import Index
from climops.core.panel import Panel
from climops.core.periods import MONTHS_A_YEAR
from climops.core.readings import Readings, measure
from climops.models.request import AnnualRequest

PLACES_PER_BATCH = 100
STEPS_IN_A_DEGREE = 100  # anything finer could set a record by a rounding error
# An index says little about a model where it is nearly always at a limit.
FEWEST_DAYS, MOST_DAYS, FEWEST_DEGREE_DAYS = 3, 355, 50


Batch = tuple[Index, np.ndarray, Panel]  # an index, some rows that have it, and the temperature series behind each


def batches(indices: Mapping[str, Index], keys: pd.DataFrame, temperatures: Panel) -> Iterator[Batch]:
    for name, positions in keys.groupby("variable", sort=False).indices.items():
        every = keys.index.to_numpy()[positions]
        for first in range(0, len(every), PLACES_PER_BATCH):
            rows = every[first : first + PLACES_PER_BATCH]
            yield indices[name], rows, temperatures.rows(keys.temperature_row[rows].to_numpy())


@dataclass(frozen=True, eq=False, kw_only=True)
class HeatRequest(AnnualRequest):
    """Each of `keys` has its `threshold`, and its `temperature_row` in `temperatures` and in `driver`.

    `driver` is the cities' forecast of annual means.
    """

    temperatures: Panel

    def batches(self) -> Iterator[Batch]:
        """Of the active rows."""
        return batches(self.history.indices, self.keys[self.active], self.temperatures)

    def of_index(self, attribute: str) -> np.ndarray:
        """`[series]`: an attribute of each row's `Index`."""
        by_name = {name: getattr(index, attribute) for name, index in self.history.indices.items()}
        return self.keys.variable.map(by_name).to_numpy()

    @cached_property
    def judged(self) -> np.ndarray:
        usual = nanmean(self.recent, axis=1)
        matters = np.select(
            [self.of_index("is_count"), self.of_index("is_sum")],
            [(usual >= FEWEST_DAYS) & (usual <= MOST_DAYS), usual > FEWEST_DEGREE_DAYS],
            True,
        )
        return self.active & matters

    @cached_property
    def months_ahead(self) -> np.ndarray:
        return MONTHS_A_YEAR * self.leads

    @cached_property
    def so_far(self) -> SoFar:
        found = SoFar(*(np.full(self.leads.shape, start) for start in (False, np.nan, np.nan)))
        for index, rows, temperatures in self.batches():
            readings = Readings.of(index, temperatures, self.periods)
            found.has_begun[rows] = np.isfinite(readings.values).any(axis=2)
            if index.needs_days:
                found.low[rows] = measure(
                    index, readings.values, self.keys.threshold[rows].to_numpy(), readings.lengths
                )
            if index.is_count:
                found.high[rows] = found.low[rows] + readings.is_open.sum(axis=2)
        return found

    def as_issued(self, forecast: Forecast) -> Forecast:
        steps = np.where(self.of_index("is_count"), 1, STEPS_IN_A_DEGREE)
        return Bounded.of(forecast, self.so_far.low, self.so_far.high, steps)


class SoFar(NamedTuple):
    """What the readings that are already known settle. Each is `[series, period]`; a limit is NaN if there is none."""

    has_begun: np.ndarray
    low: np.ndarray
    high: np.ndarray
