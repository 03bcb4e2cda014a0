"""The temperatures that a heat index is made from, laid out by year, and the arithmetic of each index."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from climops.core.arrays import split_years
from climops.core.indices import Index, Measure
from climops.core.panel import Panel
from climops.core.periods import MONTHS_A_YEAR, Step, calendar_month, days_in, months_of

LEAP_YEAR, COMMON_YEAR = 2000, 2001
SEASON_MONTHS = 3
# The days that a year and any of its months may lack, by the rule of the WMO's expert team on indices (ETCCDI).
MOST_MISSING_A_YEAR, MOST_MISSING_A_MONTH = 15, 3

_MONTH_OF_DAY = calendar_month(Step.DAY.last_month(np.array(Step.DAY.covering(range(LEAP_YEAR, LEAP_YEAR + 1)))))
_LEAP_DAY = np.flatnonzero(_MONTH_OF_DAY == 1)[-1]


@dataclass(frozen=True)
class Readings:
    """A *slot* is a day of a leap year or, for a season, one of its months.

    Attributes:
        values: `[series, year, slot]`, NaN where unknown.
        lengths: `[year, slot]`: the days in each slot. 29 February has none in a common year.
        months: `[slot]`: the calendar month of each, from 0.
    """

    values: np.ndarray
    lengths: np.ndarray
    months: np.ndarray

    @classmethod
    def of(cls, index: Index, panel: Panel, years: range) -> Self:
        """For every series of the panel."""
        lengths = slot_lengths(index, years)
        if index.needs_days:
            values = panel.days(Step.DAY.covering(years)).take(_day_of_each_slot(index, years), axis=1)
            values[:, lengths[:, _LEAP_DAY] == 0, _LEAP_DAY] = np.nan
            return cls(values, lengths, _MONTH_OF_DAY)
        first = months_of(years.start, index.last_month) + 1 - SEASON_MONTHS
        months = split_years(panel.months(range(first, first + MONTHS_A_YEAR * len(years))))
        return cls(months[..., :SEASON_MONTHS], lengths, calendar_month(first + np.arange(SEASON_MONTHS)))

    @property
    def is_open(self) -> np.ndarray:
        """`[series, year, slot]`: the slots that exist and are unknown."""
        return np.isnan(self.values) & (self.lengths > 0)

    def is_complete(self, index: Index) -> np.ndarray:
        """`[series, year]`: whether enough is known for the year to count as observed."""
        if not index.needs_days:
            return self.is_open.sum(axis=2) == 0
        month_starts = np.searchsorted(self.months, range(MONTHS_A_YEAR))
        missing = np.add.reduceat(self.is_open, month_starts, axis=2, dtype="int16")
        return (missing.sum(axis=2) <= MOST_MISSING_A_YEAR) & (missing.max(axis=2) <= MOST_MISSING_A_MONTH)


@cache
def slot_lengths(index: Index, years: range) -> np.ndarray:
    """`[year, slot]`."""
    year = np.array(years, int)[:, None]
    if not index.needs_days:
        return days_in(months_of(year, index.last_month + np.arange(1 - SEASON_MONTHS, 1)))
    is_leap = days_in(months_of(year, 2)) == 29
    return (is_leap | (np.arange(len(_MONTH_OF_DAY)) != _LEAP_DAY)).astype(int)


@cache
def _day_of_each_slot(index: Index, years: range) -> np.ndarray:
    """`[year, slot]`, counted from the first. A 29 February that does not exist has the day before."""
    lengths = slot_lengths(index, years)
    return lengths.cumsum().reshape(lengths.shape) - 1


def measure(index: Index, values: np.ndarray, thresholds: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`[series, year]` from `[series, year, slot]`. An unknown day adds nothing. `thresholds` is `[series]`."""
    threshold = thresholds.astype(values.dtype)[:, None, None]  # so that 32.2 °C is not above 32.2 °C
    match index.measure:
        case Measure.DAYS_ABOVE:
            return (values > threshold).sum(axis=2, dtype="int16").astype(float)
        case Measure.DAYS_BELOW:
            return (values < threshold).sum(axis=2, dtype="int16").astype(float)
        case Measure.DEGREES_ABOVE:
            return np.fmax(values - threshold, 0).sum(axis=2).astype(float)
        case Measure.DEGREES_BELOW:
            return np.fmax(threshold - values, 0).sum(axis=2).astype(float)
        case Measure.HIGHEST:
            return np.fmax.reduce(values, axis=2).astype(float).round(4)
        case Measure.SEASON:
            return (values * lengths).sum(axis=2) / lengths.sum(axis=-1)
