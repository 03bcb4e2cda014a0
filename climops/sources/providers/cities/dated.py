"""Cities' rows, whatever layout they came in, as tidy months and years and as runs of days."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.days import DayRun
from climops.core.errors import UnreadableError
from climops.core.periods import Step, days_in, days_of
from climops.sources.validation.rules import MISSING_CODES

VARIABLES = ("tmean", "tmin", "tmax")
TABLE = "table"
# The share of its days that a month needs. A station misses some; a reanalysis should not.
TABLE_SHARE, PROVIDER_SHARE = 0.8, 0.96

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class CityRows:
    """`means` has `city`, `lat`, `lon`, `step`, `period` and some of `VARIABLES`."""

    provider: str
    means: pd.DataFrame
    days: list[DayRun] = field(default_factory=list)

    def tidy_means(self) -> pd.DataFrame:
        variables = [name for name in VARIABLES if name in self.means]
        each_row = np.tile(np.arange(len(self.means)), len(variables))
        city, step, period = (self.means[name].array[each_row] for name in ("city", "step", "period"))
        where = {name: self.means[name].to_numpy("float32")[each_row] for name in ("lat", "lon")}
        variable = pd.Categorical(variables).repeat(len(self.means))
        values = np.concatenate([self.means[name] for name in variables])
        return tidy.tidy(city, variable, step, period, values, self.provider, **where)


def of_dates(rows: pd.DataFrame, provider: str) -> CityRows:
    """`rows` has `city`, `lat`, `lon`, `date` and some of `VARIABLES`.

    In a user's table, a city with one date a month, or one a year, already holds means.
    """
    if rows.empty:
        raise UnreadableError("it holds no whole day")
    dates = rows.date.to_numpy()
    numbers = {name: rows[name].to_numpy() for name in ("lat", "lon", *VARIABLES) if name in rows}
    means: list[pd.DataFrame] = []
    runs: list[DayRun] = []
    for city, positions in rows.groupby("city", observed=True).indices.items():
        positions = positions[dates[positions].argsort(kind="stable")]
        days, own = days_of(dates[positions]), {name: column[positions] for name, column in numbers.items()}
        if (is_repeat := np.diff(days) == 0).any():
            day = Step.DAY.label(int(days[is_repeat.argmax()]))
            raise UnreadableError(f"{city} has {day} more than once; expected one row a day")
        months = Step.DAY.last_month(days)
        if provider == TABLE and np.diff(months).all():
            columns = own | _periods_of_means(months)
        else:
            for variable in own.keys() & VARIABLES:
                # In a month's mean, a code for a missing day would no longer be seen for what it is.
                own[variable][np.isin(own[variable], MISSING_CODES)] = np.nan
            columns = _monthly(own, days, months, TABLE_SHARE if provider == TABLE else PROVIDER_SHARE)
            runs += _runs(own, days, str(city), provider)
        means.append(pd.DataFrame(columns | {"city": city}))
    return CityRows(provider, pd.concat(means), runs)


def _periods_of_means(months: np.ndarray) -> Columns:
    years = Step.MONTH.year(months)
    step, periods = (Step.YEAR, years) if np.diff(years).all() else (Step.MONTH, months)
    return {"step": np.full(len(periods), step), "period": periods}


def _monthly(own: Columns, days: np.ndarray, months: np.ndarray, share_needed: float) -> Columns:
    periods, first_rows = np.unique(months, return_index=True)
    means = pd.DataFrame(own, copy=False).groupby(months).mean()
    # The month in which a record stops is still filling up, however many days it has.
    has_ended = Step.DAY.starting(periods + 1) <= days[-1] + 1
    columns = {name: means[name].to_numpy() for name in own}
    for variable in own.keys() & VARIABLES:
        count = np.add.reduceat(np.isfinite(own[variable]), first_rows, dtype=int)
        columns[variable] = np.where(has_ended & (count >= share_needed * days_in(periods)), columns[variable], np.nan)
    return columns | {"step": np.full(len(periods), Step.MONTH), "period": periods}


def _runs(own: Columns, days: np.ndarray, city: str, provider: str) -> Iterator[DayRun]:
    for variable in VARIABLES:
        if variable in own and np.isfinite(own[variable]).any():
            values = np.full(days[-1] + 1 - days[0], np.nan, "float32")
            values[days - days[0]] = own[variable]
            yield DayRun(city, variable, provider, int(days[0]), values)
