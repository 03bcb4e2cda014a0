"""The past as arrays. `until` is the only way that models get data, so it alone keeps the future out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from climops.core.forecast import window
from climops.core.tiers import Scale

MONTHS_TO_FILL_A_YEAR = 10


def nanmean(values: np.ndarray, axis: int) -> np.ndarray:
    """NaN, without a warning, where there is nothing to average."""
    count = np.isfinite(values).sum(axis)
    return np.nansum(values, axis) / np.where(count, count, np.nan)


def last_index(known: np.ndarray) -> np.ndarray:
    """For each row, the last column that is true, or -1."""
    return np.where(known, np.arange(known.shape[1]), -1).max(axis=1, initial=-1)


@dataclass(frozen=True)
class Panel:
    """Many series over the same years.

    Attributes:
        keys: A row for each series, with `series`, `variable` and whatever else describes it.
        annual: `[series, year]`, for whole years only.
        filled: The same, with years that lack a month or two estimated from the months that they have.
        monthly: `[series, year, month]`, or None when no series has months.
    """

    keys: pd.DataFrame
    start: int
    annual: np.ndarray
    filled: np.ndarray
    monthly: np.ndarray | None = None

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        groups = table.groupby(["series", "variable"], observed=True)
        keys = groups[[name for name in ("provider", "unit", "lat", "lon") if name in table]].last().reset_index()
        keys = keys.astype(dict.fromkeys(keys.select_dtypes("category"), str))
        start = int(table.year.min())
        row, column = groups.ngroup().to_numpy(), table.year.to_numpy() - start
        month, value = table.month.to_numpy(), table.value.to_numpy()
        annual = np.full((len(keys), column.max() + 1), np.nan)
        whole = month == 0
        annual[row[whole], column[whole]] = value[whole]
        if whole.all():
            return cls(keys, start, annual, annual)
        monthly = np.full((*annual.shape, 12), np.nan)
        monthly[row[~whole], column[~whole], month[~whole] - 1] = value[~whole]
        annual = np.where(np.isnan(annual), monthly.mean(axis=2), annual)
        return cls(keys, start, annual, _filled(annual, monthly), monthly)

    @property
    def years(self) -> range:
        return range(self.start, self.start + self.annual.shape[1])

    def until(self, cut: int) -> Self:
        """Only the periods that have ended by the end of month `cut`."""
        count = max(0, cut // 12 + 1 - self.start)
        annual, filled = self.annual[:, :count], self.filled[:, :count]
        monthly = None if self.monthly is None else self.monthly[:, :count]
        if cut % 12 < 11 and 0 < count <= len(self.years):
            annual, filled = annual.copy(), filled.copy()
            annual[:, -1] = filled[:, -1] = np.nan
            if monthly is not None:
                monthly = monthly.copy()
                monthly[:, -1, cut % 12 + 1 :] = np.nan
        return replace(self, annual=annual, filled=filled, monthly=monthly)

    def of(self, variable: str, series: "pd.Series[str] | list[str]", years: range) -> np.ndarray:
        """One variable's whole years for the named series, NaN where it is absent."""
        having = self.keys.series[self.keys.variable == variable]
        rows = np.append(having.index, -1)[pd.Index(having).get_indexer(series)]
        return np.where(rows[:, None] >= 0, window(self.annual[rows], self.start, years), np.nan)

    def months(self, months: range) -> np.ndarray:
        """The first series, month by month."""
        assert self.monthly is not None
        return window(self.monthly[0].reshape(1, -1), 12 * self.start, months)[0]


def _filled(annual: np.ndarray, monthly: np.ndarray) -> np.ndarray:
    """Missing months take the year's mean anomaly, against the months' means up to that year."""
    filled, total, count = annual.copy(), np.zeros(monthly[:, 0].shape), np.zeros(monthly[:, 0].shape)
    for year in range(annual.shape[1]):
        known = np.isfinite(monthly[:, year])
        total += np.where(known, monthly[:, year], 0)
        count += known
        rows = np.isnan(annual[:, year]) & (known.sum(axis=1) >= MONTHS_TO_FILL_A_YEAR) & count.all(axis=1)
        usual = total[rows] / count[rows]
        filled[rows, year] = usual.mean(axis=1) + nanmean(monthly[rows, year] - usual, 1)
    return filled


@dataclass(frozen=True)
class History:
    """Every source's data up to the end of month `cut`, and the eruptions `(month, optical depth)` so far."""

    cut: int
    panels: Mapping[str, Panel]
    eruptions: tuple[tuple[int, float], ...] = ()
    scale: Scale = field(default_factory=Scale)
    deforestation_growth: float = 0.04

    def until(self, cut: int) -> Self:
        cut = min(cut, self.cut)
        panels = {name: panel.until(cut) for name, panel in self.panels.items()}
        eruptions = tuple(eruption for eruption in self.eruptions if eruption[0] <= cut)
        return replace(self, cut=cut, panels=panels, eruptions=eruptions)

    def has(self, source: str) -> bool:
        return source in self.panels and bool(np.isfinite(self.panels[source].annual).any())
