"""Cities' rows, whatever layout they came in, as tidy months and years and as runs of days."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.days import DayRun
from climops.core.errors import UnreadableError
from climops.core.periods import Step, calendar_month, days_in, days_of
from climops.core.source_state import HeldBack
from climops.sources.providers.cities import daily
from climops.sources.providers.cities.daily import VARIABLES, Columns

TABLE = "table"
SHARE_OF_DAYS = 0.8  # that a month needs


@dataclass(frozen=True)
class Dated:
    """Temperatures in °C, as any reader of cities gives them.

    Attributes:
        rows: `city`, `lat`, `lon`, `date` and some of `VARIABLES`.
        step: What a row covers, if the file says so. Otherwise each city's dates do.
        are_readings: Whether the file does not call them means, so that one a day is only that hour's.
        notes: How the file was understood.
    """

    rows: pd.DataFrame
    step: Step | None = None
    are_readings: bool = False
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class CityRows:
    """`means` has `city`, `lat`, `lon`, `step`, `period` and some of `VARIABLES`. `dropped` names wrong days."""

    provider: str
    means: pd.DataFrame
    days: list[DayRun] = field(default_factory=list)
    dropped: list[HeldBack] = field(default_factory=list)

    def tidy_means(self) -> pd.DataFrame:
        variables = [name for name in VARIABLES if name in self.means]
        each_row = np.tile(np.arange(len(self.means)), len(variables))
        city, step, period = (self.means[name].array[each_row] for name in ("city", "step", "period"))
        where = {name: self.means[name].to_numpy("float32")[each_row] for name in ("lat", "lon")}
        variable = pd.Categorical(variables).repeat(len(self.means))
        values = np.concatenate([self.means[name] for name in variables])
        return tidy.tidy(city, variable, step, period, values, self.provider, **where)


def of(dated: Dated, provider: str) -> CityRows:
    rows = dated.rows
    if dated.step in (Step.MONTH, Step.YEAR):
        periods = dated.step.starting(Step.DAY.last_month(days_of(rows.date)))
        return CityRows(provider, rows.assign(step=dated.step, period=periods))
    if rows.empty:
        raise UnreadableError("it holds no whole day")
    times = rows.date.to_numpy()
    numbers = {name: rows[name].to_numpy(float) for name in ("lat", "lon", *VARIABLES) if name in rows}
    result, means = CityRows(provider, rows[:0]), []
    cities = rows.groupby("city", observed=True).indices
    has_only_first_days = min(map(len, cities.values())) == 1 and rows.date.dt.is_month_start.all()
    for city, positions in cities.items():
        positions = positions[times[positions].argsort(kind="stable")]
        own = {name: column[positions] for name, column in numbers.items()}
        days = days_of(times[positions])
        months = Step.DAY.last_month(days)
        is_lone_day = len(days) == 1 and not has_only_first_days
        if dated.step is None and np.diff(months).all() and not is_lone_day:
            columns = own | _periods_of_means(str(city), days, months)
        else:
            record = daily.Record(str(city), times[positions], own)
            record = daily.checked(
                record, result.dropped, are_readings=dated.are_readings, is_station=provider == TABLE
            )
            columns = _monthly(record.values, days_of(record.times), is_station=provider == TABLE)
            result.days.extend(_runs(record.values, days_of(record.times), str(city), provider))
        means.append(pd.DataFrame(columns | {"city": city}))
    return replace(result, means=pd.concat(means))


def _periods_of_means(city: str, days: np.ndarray, months: np.ndarray) -> Columns:
    """For dates that never share a month. Those a year apart are years only if they are its first or last day."""
    step, periods = Step.MONTH, months
    if len(months) > 1 and np.ptp(calendar_month(months)) == 0:
        step, periods = Step.YEAR, Step.MONTH.year(months)
        if days[0] not in (Step.DAY.first_of(periods[0]), Step.DAY.first_of(periods[0] + 1) - 1):
            raise UnreadableError(
                f"{city} has one date a year, such as {Step.DAY.label(int(days[0]))}, which could stand for the year "
                "or the month; give a column year, and month if it applies, in place of the date"
            )
    return {"step": np.full(len(periods), step), "period": periods}


def _monthly(own: Columns, days: np.ndarray, *, is_station: bool) -> Columns:
    months = Step.DAY.last_month(days)
    periods, first_rows = np.unique(months, return_index=True)
    means = pd.DataFrame(own, copy=False).groupby(months).mean()
    columns = {name: means[name].to_numpy() for name in own}
    is_known = {variable: np.isfinite(own[variable]) for variable in own.keys() & VARIABLES}
    # The month in which a record stops is still filling up. A provider lists the days to come, with no values.
    last_day = days[-1] if is_station else days[np.any(list(is_known.values()), axis=0)].max(initial=days[0])
    has_ended = Step.DAY.starting(periods + 1) <= last_day + 1
    for variable, known in is_known.items():
        has_enough = np.add.reduceat(known, first_rows, dtype=int) >= SHARE_OF_DAYS * days_in(periods)
        columns[variable] = np.where(has_ended & has_enough, columns[variable], np.nan)
    return columns | {"step": np.full(len(periods), Step.MONTH), "period": periods}


def _runs(own: Columns, days: np.ndarray, city: str, provider: str) -> Iterator[DayRun]:
    for variable in VARIABLES:
        if variable in own and np.isfinite(own[variable]).any():
            values = np.full(days[-1] + 1 - days[0], np.nan, "float32")
            values[days - days[0]] = own[variable]
            values[daily.is_impossible(values)] = np.nan  # those in another unit are still there
            yield DayRun(city, variable, provider, int(days[0]), values)
