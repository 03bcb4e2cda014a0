"""Many series over the same years, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.arrays import nanmean, split_years, window
from climops.core.days import DayRun, Days, DaysBefore, joined
from climops.core.periods import Month, Step, days_in

MONTHS_TO_FILL_A_YEAR = 10
DESCRIPTIONS = ("provider", "unit", "lat", "lon")


@dataclass(frozen=True)
class Panel:
    """Every array starts with the first period of the year `start`, and has NaN for what is unknown.

    Attributes:
        keys: A row for each series, with `series`, `variable` and whatever else describes it.
        annual: `[series, year]`, for whole years only.
        filled: The same, with years that lack a month or two estimated from the months that they have.
        monthly: `[series, year, calendar month]`, or None when no series has months.
        daily: The days of the series that have them, if the product asked for those.
        others_days: The days that a second provider, such as a station, has of the same series.
    """

    keys: pd.DataFrame
    start: int
    annual: np.ndarray
    filled: np.ndarray
    monthly: np.ndarray | None = None
    daily: Days = field(default_factory=dict)
    others_days: Days = field(default_factory=dict)

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        """From a tidy table. A year that is not given is the mean of its twelve months."""
        by_series = table.groupby(tidy.SERIES, observed=True)
        keys = by_series[[name for name in DESCRIPTIONS if name in table]].last().reset_index()
        keys = keys.astype(dict.fromkeys(keys.select_dtypes("category"), str))
        series, year = by_series.ngroup().to_numpy(), tidy.years(table)
        years = range(int(year.min()), int(year.max()) + 1)
        steps = set(table.step.unique())

        def spread_out(step: Step) -> np.ndarray:
            periods, rows = step.covering(years), (table.step == step).to_numpy()
            values = np.full((len(keys), len(periods)), np.nan)
            values[series[rows], table.period.to_numpy()[rows] - periods.start] = table.value.to_numpy()[rows]
            return values

        annual = spread_out(Step.YEAR)
        if Step.MONTH not in steps:
            return cls(keys, years.start, annual, annual)
        monthly = split_years(spread_out(Step.MONTH))
        annual = np.where(np.isnan(annual), monthly.mean(axis=2), annual)
        return cls(keys, years.start, annual, _with_part_years(annual, monthly), monthly)

    def with_days(self, runs: Sequence[DayRun], held: pd.DataFrame) -> Self:
        """A series keeps only the days of its own months. A month among the tidy rows `held` is not its own."""
        providers = dict(zip(self.keys.series, self.keys.provider, strict=True))
        spelling = {tidy.folded(name): name for name in providers}  # files can differ in case
        runs = [replace(run, series=spelling.get(tidy.folded(run.series), run.series)) for run in runs]
        own = joined([run for run in runs if providers.get(run.series) == run.provider])
        others = joined([run for run in runs if providers.get(run.series, run.provider) != run.provider])
        months = Step.MONTH.covering(self.years)
        is_own = np.isfinite(self.months(months))
        rows = held[(held.step == Step.MONTH) & held.period.isin(months)].merge(self.keys[tidy.SERIES].reset_index())
        is_own[rows["index"], rows.period.to_numpy(int) - months.start] = False

        daily, lengths = {}, days_in(np.array(months))
        for key, row in self._rows.items():
            if run := own.get(key):
                keeps = window(is_own[row].repeat(lengths).astype("float32"), Step.DAY.first_of(self.start), run.days)
                run.values[keeps != 1] = np.nan  # in place, because all the days can be hundreds of megabytes
                daily[key] = run
        return replace(self, daily=daily, others_days=others)

    def rows(self, rows: np.ndarray) -> Self:
        monthly = None if self.monthly is None else self.monthly[rows]
        keys = self.keys.iloc[rows].reset_index(drop=True)
        return replace(self, keys=keys, annual=self.annual[rows], filled=self.filled[rows], monthly=monthly)

    @property
    def years(self) -> range:
        return range(self.start, self.start + self.annual.shape[1])

    def until(self, origin: Month) -> Self:
        """Only the periods that have ended by the end of the month `origin`."""
        year_count = max(0, origin.year + 1 - self.start)
        annual, filled = self.annual[:, :year_count], self.filled[:, :year_count]
        monthly = None if self.monthly is None else self.monthly[:, :year_count]
        if origin.year in self.years and not origin.ends_year:
            annual, filled = annual.copy(), filled.copy()
            annual[:, -1] = filled[:, -1] = np.nan
            if monthly is not None:
                monthly = monthly.copy()
                monthly[:, -1, origin.number :] = np.nan
        daily, others = (DaysBefore(each, Step.DAY.first_open(origin)) for each in (self.daily, self.others_days))
        return replace(self, annual=annual, filled=filled, monthly=monthly, daily=daily, others_days=others)

    def annual_of(self, variable: str, series: pd.Series[str] | Sequence[str], years: range) -> np.ndarray:
        """`[series, year]`: one variable's whole years for the named series, NaN where it is absent."""
        rows = np.array([self._rows.get((name, variable), -1) for name in list(series)], int)
        values = np.full((len(rows), len(years)), np.nan)
        values[rows >= 0] = window(self.annual[rows[rows >= 0]], self.start, years)
        return values

    def months(self, months: range) -> np.ndarray:
        """`[series, month]`."""
        if self.monthly is None:
            return np.full((len(self.keys), len(months)), np.nan)
        return window(self.monthly.reshape(len(self.keys), -1), Step.MONTH.first_of(self.start), months)

    def days(self, days: range) -> np.ndarray:
        """`[series, day]`."""
        values = np.full((len(self.keys), len(days)), np.nan, "float32")
        for key, row in self._rows.items():
            if run := self.daily.get(key):
                values[row] = run.on(days)
        return values

    @cached_property
    def _rows(self) -> dict[tuple[str, str], int]:
        """By series and variable."""
        return {
            key: row for row, key in enumerate(zip(self.keys.series.tolist(), self.keys.variable.tolist(), strict=True))
        }


def _with_part_years(annual: np.ndarray, monthly: np.ndarray) -> np.ndarray:
    """`year = mean(usual) + mean(month - usual)` over the months at hand.

    `usual` is each calendar month's mean up to that year, so that no year is filled from a later one.
    """
    filled = annual.copy()
    total = np.zeros_like(monthly[:, 0])
    count = np.zeros_like(monthly[:, 0])
    for year in range(annual.shape[1]):
        known = np.isfinite(monthly[:, year])
        total += np.where(known, monthly[:, year], 0)
        count += known
        nearly_whole = np.isnan(annual[:, year]) & (known.sum(axis=1) >= MONTHS_TO_FILL_A_YEAR)
        rows = nearly_whole & count.all(axis=1)
        usual = total[rows] / count[rows]
        filled[rows, year] = usual.mean(axis=1) + nanmean(monthly[rows, year] - usual, axis=1)
    return filled
