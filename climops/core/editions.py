"""Someone else's forecast, in each of its editions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from climops.core.periods import Month


class Newest(NamedTuple):
    """Both are `[series, year]`, and NaN where no edition has a figure. `edition` is the month that it came out in."""

    value: np.ndarray
    edition: np.ndarray


@dataclass(frozen=True)
class Editions:
    """`rows` has `series`, `edition`, `year` and `value`, oldest edition first."""

    rows: pd.DataFrame

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        """From a tidy table whose periods are the editions' months, with each figure's `target_year`."""
        rows = table[["series", "period", "target_year", "value"]].sort_values("period", kind="stable")
        return cls(rows.rename(columns={"period": "edition", "target_year": "year"}))

    def until(self, origin: Month) -> Self:
        return replace(self, rows=self.rows.iloc[: self.rows.edition.searchsorted(origin, side="right")])

    def newest(self, series: pd.Series[str] | Sequence[str], years: range) -> Newest:
        """Each figure from the last edition that has it."""
        names = self.rows.series.cat
        row = pd.Index(series).get_indexer(names.categories)[names.codes]
        column = self.rows.year.to_numpy() - years.start
        wanted = np.flatnonzero((row >= 0) & (column >= 0) & (column < len(years)))
        last = np.full((len(series), len(years)), -1)
        np.maximum.at(last, (row[wanted], column[wanted]), wanted)
        return Newest(*(np.append(self.rows[name], np.nan)[last] for name in Newest._fields))
