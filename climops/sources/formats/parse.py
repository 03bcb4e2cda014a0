"""Cells of text as numbers and dates, however they are spelt. A refusal names the line."""

import re
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.periods import MONTH_NAMES, MONTHS_A_YEAR, Step

MISSING = re.compile(r"\*+|-+|–|—|\.|n/?a|#n/a|nan|null|none|", re.IGNORECASE)
FIRST_YEAR, LAST_YEAR = 1600, 2200
ISO_DATE = "%Y-%m-%d"
# With a space for any separator.
SPELLINGS = {
    Step.DAY: ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y", "%Y %b %d",
               "%d %m %y", "%m %d %y", "%d %b %y"),
    Step.MONTH: ("%Y %m", "%m %Y", "%b %Y", "%B %Y", "%Y %b", "%b %y"),
    Step.YEAR: ("%Y",),
}  # fmt: skip
CLOCK = r"(?i)[T ]+(\d{1,2}:\d\d(?::\d\d)?)(?:\.\d+)?( ?[ap]m)?.*$"
DATES_TRIED_FIRST = 20


class Moments(NamedTuple):
    """`step` is the finest part of a date that was written: a month is dated by its first day."""

    times: pd.Series
    step: Step


def numbers(cells: pd.DataFrame, *, thousands: bool = False, markers: tuple[str, ...] = ()) -> pd.DataFrame:
    """Cells as floats, with NaN for blanks and missing-value markers.

    Args:
        thousands: Whether values can be large enough for `1.234` or `1,234` to mean over a thousand.
        markers: The provider's own signs for a missing value.
    """
    columns = {name: _categories(cells[name]) for name in cells}
    written = pd.Index(sorted({cell for column in columns.values() for cell in column.categories.tolist()}), dtype=str)
    absent = written.str.fullmatch(MISSING) | written.str.lower().isin(markers)
    plain = written.str.replace("−", "-").str.replace(r"(?<=\d)[\s'’](?=\d{3})|\s*°C$", "", regex=True)
    if thousands:
        grouping = _grouping_mark(plain[~absent])
        grouped = plain.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(\{grouping}\d{{3}})+([^\{grouping}\d]\d*)?")
        plain = plain.where(~grouped, plain.str.replace(grouping, ""))
    values = pd.to_numeric(plain.str.replace(",", "."), errors="coerce").to_numpy(float)
    is_bad = ~np.isfinite(values) & ~absent
    parsed = {}
    for name, column in columns.items():
        positions = written.get_indexer(column.categories)
        if is_bad[positions].any():
            row = is_bad[positions][column.codes].argmax()
            raise UnreadableError(f"{_place_of(cells, row)}, column {name}: {column[row][:40]!r} is not a number")
        parsed[name] = values[positions][column.codes]
    return pd.DataFrame(parsed, index=cells.index, copy=False)


def _place_of(cells: pd.Series | pd.DataFrame, row: int) -> str:
    return f"{cells.index.name or 'line'} {cells.index[row]}"


def as_entries(cells: pd.DataFrame) -> pd.DataFrame:
    """For JSON and XML, whose values are counted because they have no lines."""
    return cells.set_axis(pd.RangeIndex(1, len(cells) + 1, name="entry"))


def _categories(cells: pd.Series) -> pd.Categorical:
    """With only the spellings that occur, so that each is parsed once."""
    column = pd.Categorical(cells)
    occurs = np.zeros(len(column.categories), bool)
    occurs[column.codes] = True
    return column if occurs.all() else column.remove_unused_categories()


def _grouping_mark(written: pd.Index) -> str:
    unclear = written.str.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
    decimal = set(written[~unclear].str.extract(r"^[^.,]*([.,])[^.,]*$|([.,])(?!\d{3}$)\d+$").stack().dropna())
    decimal |= set(written.str.extract(r"\.\d{3}(,)\d{3}$|,\d{3}(\.)\d{3}$").stack().dropna())
    repeated = set(written.str.extract(r"([.,])\d{3}\1").stack().dropna())
    marks = {"," if mark == "." else "." for mark in decimal} | repeated
    if len(marks) != 1 and unclear.any():
        raise UnreadableError(
            f"{written[unclear][0]!r} could have a decimal or a thousands mark; save it without thousands marks"
        )
    return marks.pop() if marks else ","


def whole_numbers(cells: pd.Series, low: int, high: int) -> pd.Series:
    values = numbers(cells.to_frame()).iloc[:, 0]
    if (wrong := ~values.between(low, high) | (values % 1 != 0)).any():
        row = wrong.argmax()
        raise UnreadableError(
            f"{_place_of(cells, row)}: {cells.name} {cells.iloc[row][:40]!r} is not one of {low}-{high}"
        )
    return values.astype(int)


def labels(cells: pd.Series) -> pd.Series:
    if (blank := cells == "").any():
        raise UnreadableError(f"{_place_of(cells, blank.argmax())} has no {cells.name}")
    return cells


def years(cells: pd.Series) -> pd.Series:
    return whole_numbers(cells, FIRST_YEAR, LAST_YEAR)


def month_numbers(cells: pd.Series) -> pd.Series:
    named = {name: str(i + 1) for i, name in enumerate(MONTH_NAMES)}
    return whole_numbers(cells.map(lambda cell: named.get(cell[:3].lower(), cell)), 1, MONTHS_A_YEAR)


def moments(cells: pd.Series) -> Moments:
    """Dates in whichever one spelling fits every cell, with the time of day as it is written, in any zone."""
    column = _categories(cells)
    written = column.categories
    times, step = pd.to_datetime(written, format=ISO_DATE, errors="coerce", cache=False), Step.DAY
    if times.hasnans:
        days, step = _in_one_spelling(written.str.replace(CLOCK, "", regex=True))
        times = days + _times_of_day(written)
    if (is_wrong := ~((times.year >= FIRST_YEAR) & (times.year <= LAST_YEAR))).any():
        row = is_wrong[column.codes].argmax()
        raise UnreadableError(f"{_place_of(cells, row)}: {column[row][:40]!r} is not a date; write dates as 2024-01-31")
    return Moments(pd.Series(times[column.codes], index=cells.index), step)


def _times_of_day(written: pd.Index) -> pd.TimedeltaIndex:
    codes, clocks = pd.factorize(written.str.extract(CLOCK).fillna({0: "0:00", 1: ""}).sum(axis=1))
    times = pd.to_datetime(clocks, format="mixed", errors="coerce")
    return (times - times.normalize())[codes]


def _in_one_spelling(written: pd.Index) -> tuple[pd.DatetimeIndex, Step]:
    """By the spelling that fits most of them."""
    codes, distinct = pd.factorize(written)
    plain = distinct.str.replace(r"^(\d{4})(\d\d)(\d\d)?$", r"\1 \2 \3", regex=True)
    plain = plain.str.replace(r"[-/., ]+", " ", regex=True).str.strip()
    steps = {spelling: step for step, spellings in SPELLINGS.items() for spelling in spellings}
    # A spelling is tried on every date only if it is among the best on a few of them.
    few = plain[:: len(plain) // DATES_TRIED_FIRST + 1]
    fits = {spelling: pd.to_datetime(few, format=spelling, errors="coerce").notna().sum() for spelling in steps}
    likely = [spelling for spelling, count in fits.items() if count == max(fits.values())]
    tried = {spelling: pd.to_datetime(plain, format=spelling, errors="coerce") for spelling in likely}
    # Over a year of dates that can all be first days are months, not the first twelve days of each January.
    first_days = {each: days for each, days in tried.items() if len(days) > MONTHS_A_YEAR and (days.day == 1).all()}
    tried = first_days or tried
    spelling = max(tried, key=lambda each: tried[each].notna().sum())
    days = tried[spelling]
    for other in tried.values():
        if not other.hasnans and (differ := other != days).any():
            raise UnreadableError(
                f"the date {distinct[differ][0]!r} could be day-first or month-first; write dates as 2024-01-31"
            )
    if "%y" in spelling and not days.hasnans:
        days = _in_their_centuries(days, distinct[0])
    return days[codes], steps[spelling]


def _in_their_centuries(days: pd.DatetimeIndex, example: str) -> pd.DatetimeIndex:
    """Two-digit years are certain only in a record that runs from 99 to 00."""
    if not {1999, 2000} <= set(days.year):
        raise UnreadableError(f"the date {example!r} has a two-digit year; write dates as 2024-01-31")
    return days.where(days.year <= date.today().year + 1, days - pd.DateOffset(years=100))
