"""The time of each row of a table: from a date, or from a year and its parts."""

import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.periods import Step, months_of
from climops.sources.formats import parse
from climops.sources.formats.parse import Moments


def of_rows(cells: pd.DataFrame, roles: dict[str, str]) -> Moments:
    if "year" not in roles or roles.get("date", "time") != "time":  # beside a year, `time` is only the hour
        column = cells[roles["date"]]
        if column.dtype.kind == "M":
            return Moments(column, Step.DAY)
        if roles["date"] == "date" and "time" in cells and ":" in cells.time.iloc[0]:
            column = column.astype(str) + " " + cells.time.astype(str)
        times, step = parse.moments(column)
    else:
        times, step = _from_parts(cells, roles)
    if "hour" in roles:
        times = times.dt.normalize() + pd.to_timedelta(parse.whole_numbers(cells[roles["hour"]], 0, 24), unit="h")
    return Moments(times, step)


def _from_parts(cells: pd.DataFrame, roles: dict[str, str]) -> Moments:
    year = parse.years(cells[roles["year"]])
    if "month" not in roles:
        return Moments(_first_days(months_of(year, 1)), Step.YEAR)
    number = parse.month_numbers(cells[roles["month"]])
    if "day" not in roles:
        return Moments(_first_days(months_of(year, number)), Step.MONTH)
    day = parse.whole_numbers(cells[roles["day"]], 1, 31)
    times = _first_days(months_of(year, number)) + pd.to_timedelta(day - 1, unit="D")
    if (is_wrong := times.dt.day != day).any():
        row = is_wrong.argmax()
        raise UnreadableError(f"line {cells.index[row]}: month {number.iloc[row]} has no day {day.iloc[row]}")
    return Moments(times, Step.DAY)


def _first_days(months: pd.Series) -> pd.Series:
    return pd.Series(Step.DAY.starting(months).astype("datetime64[D]").astype("datetime64[s]"), months.index)
