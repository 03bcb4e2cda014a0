"""Days, months and years. All calendar arithmetic lives here.

A period is a whole number, so that it can index an array and bound a `range`. Its `Step` says what is counted.
`Numbers` stands for one period, or an array or a column of them.
NumPy is imported only where it is needed, because `climops status` loads this module.
"""

import calendar
from datetime import date
from enum import IntEnum
from typing import Any, Self

MONTHS_A_YEAR = 12
MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
DECADE_YEARS = 10


_FIRST_DAY = date(1970, 1, 1)  # day 0, as in NumPy


def months_of[Numbers: Any](year: Numbers, number: Any) -> Numbers:
    """The months with the given years and numbers, where January's number is 1."""
    return MONTHS_A_YEAR * year + number - 1


def calendar_month[Numbers: Any](month: Numbers) -> Numbers:
    """The place of each month in its year, from 0 for January."""
    return month % MONTHS_A_YEAR


class Month(int):
    """One month, counted from January of year 0."""

    @classmethod
    def containing(cls, day: date) -> Self:
        return cls(months_of(day.year, day.month))

    @classmethod
    def last_ended(cls, day: date) -> Self:
        """The newest month that is over when `day` begins."""
        return cls(cls.containing(day) - 1)

    @classmethod
    def of(cls, year: int, number: int) -> Self:
        return cls(months_of(year, number))

    @classmethod
    def january(cls, year: int) -> Self:
        return cls.of(year, 1)

    @classmethod
    def december(cls, year: int) -> Self:
        return cls.of(year, MONTHS_A_YEAR)

    @classmethod
    def ending(cls, label: str) -> Self:
        """The last month of a period that is written as `2024`, `2024-03` or `2024-03-15`."""
        year, *rest = map(int, label.split("-"))
        return cls.of(year, rest[0]) if rest else cls.december(year)

    @property
    def year(self) -> int:
        return self // MONTHS_A_YEAR

    @property
    def number(self) -> int:
        return calendar_month(int(self)) + 1

    @property
    def ends_year(self) -> bool:
        return self.number == MONTHS_A_YEAR

    @property
    def first_day(self) -> date:
        return date(self.year, self.number, 1)

    @property
    def last_day(self) -> date:
        _, length = calendar.monthrange(self.year, self.number)
        return date(self.year, self.number, length)

    @property
    def label(self) -> str:
        return f"{self.year}-{self.number:02d}"


class Step(IntEnum):
    """The length of a period. Days count from 1 January 1970, months as in `Month`, and years are themselves."""

    DAY = 0
    MONTH = 1
    YEAR = 2

    @property
    def months(self) -> int:
        """The length in months."""
        if self is Step.DAY:
            raise ValueError("a day is no whole number of months")
        return MONTHS_A_YEAR if self is Step.YEAR else 1

    @property
    def per_year(self) -> int:
        return MONTHS_A_YEAR // self.months

    def last_month[Numbers: Any](self, period: Numbers) -> Numbers:
        """The month in which each period ends."""
        if self is Step.DAY:
            import numpy as np

            since_1970: Any = np.asarray(period, "int64").astype("datetime64[D]").astype("datetime64[M]")
            return since_1970.astype("int64") + Month.containing(_FIRST_DAY)
        return (period + 1) * self.months - 1

    def year[Numbers: Any](self, period: Numbers) -> Numbers:
        """The calendar year of each period."""
        return self.last_month(period) // MONTHS_A_YEAR

    def first_open(self, month: int) -> int:
        """The first period that has not ended by the end of `month`."""
        if self is Step.DAY:
            return (Month(month + 1).first_day - _FIRST_DAY).days
        return (month + 1) // self.months

    def starting[Numbers: Any](self, month: Numbers) -> Numbers:
        """The period in which each month starts."""
        if self is Step.DAY:
            import numpy as np

            since_1970: Any = np.asarray(month - Month.containing(_FIRST_DAY), "int64").astype("datetime64[M]")
            return since_1970.astype("datetime64[D]").astype("int64")
        return month // self.months

    def first_of(self, year: int) -> int:
        """The first period of a year."""
        return self.first_open(Month.december(year - 1))

    def covering(self, years: range) -> range:
        """All the periods of some years."""
        return range(self.first_of(years.start), self.first_of(years.stop))

    def label(self, period: int) -> str:
        if self is Step.DAY:
            return date.fromordinal(_FIRST_DAY.toordinal() + period).isoformat()
        return Month(period).label if self is Step.MONTH else str(period)


def days_of(dates: Any) -> Any:
    """A column or array of dates as an array of days."""
    import numpy as np

    return np.asarray(dates).astype("datetime64[D]").astype("int64")


def days_in[Numbers: Any](months: Numbers) -> Numbers:
    """The length of each month."""
    return Step.DAY.starting(months + 1) - Step.DAY.starting(months)


def mid_years[Numbers: Any](years: Numbers) -> Numbers:
    """The middle of each year, between June and July, on the axis of months."""
    return months_of(years, 6.5)


def decade_from(first_year: int) -> range:
    return range(first_year, first_year + DECADE_YEARS)
