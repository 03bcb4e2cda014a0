"""Daily values as plain arrays. A thousand cities have too many days for a table with a row for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.arrays import window
from climops.core.periods import Step


@dataclass(frozen=True)
class DayRun:
    """What one file holds of one series.

    Attributes:
        values: From the day `start` on, with NaN for a day that is missing.
        arrival: Where runs overlap, the higher one replaces the lower.
    """

    series: str
    variable: str
    provider: str
    start: int
    values: np.ndarray
    arrival: int = 0

    def within(self, days: range) -> Self:
        return replace(self, start=days.start, values=window(self.values, self.start, days))


def joined(runs: Sequence[DayRun], keys: pd.DataFrame, years: range) -> np.ndarray:
    """`[series, day]` for the rows of `keys`, each from the runs of its own provider."""
    labels = keys[[*tidy.SERIES, "provider"]].itertuples(index=False, name=None)
    rows = {label: row for row, label in enumerate(labels)}
    days = Step.DAY.covering(years)
    daily = np.full((len(keys), len(days)), np.nan, "float32")
    for run in sorted(runs, key=lambda run: run.arrival):
        if (row := rows.get((run.series, run.variable, run.provider))) is not None:
            values = run.within(days).values
            np.copyto(daily[row], values, where=np.isfinite(values))
    return daily
