"""Months as integers (`12 * year + month - 1`), the one clock of cuts, origins and leads."""

import calendar
from datetime import date


def month_of(day: date) -> int:
    return 12 * day.year + day.month - 1


def december(year: int) -> int:
    return 12 * year + 11


def last_ended(day: date) -> int:
    """The newest month that is over when `day` begins."""
    return month_of(day) - 1


def first_day(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def last_day(month: int) -> date:
    start = first_day(month)
    return start.replace(day=calendar.monthrange(start.year, start.month)[1])


def label(month: int) -> str:
    return f"{month // 12}-{month % 12 + 1:02d}"
