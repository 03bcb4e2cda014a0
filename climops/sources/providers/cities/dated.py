"""Cities' rows, whatever layout they came in, as tidy months and years or as tidy days."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.errors import UnreadableError
from climops.core.periods import Step, days_of, months_of
from climops.sources.validation.rules import MISSING_CODES

VARIABLES = ("tmean", "tmin", "tmax")
TABLE = "table"
# The share of its days that a month needs. A station misses some; a reanalysis should not.
TABLE_SHARE, PROVIDER_SHARE = 0.8, 0.96


@dataclass(frozen=True)
class CityRows:
    """Each table has `city`, `lat`, `lon` and some of `VARIABLES`.

    Attributes:
        means: Monthly or yearly means, with their `step` and `period`.
        days: Daily values, with their `date`.
    """

    provider: str
    means: pd.DataFrame | None = None
    days: pd.DataFrame | None = None

    def tidy_means(self) -> pd.DataFrame:
        tables = [] if self.means is None else [self.means]
        if self.days is not None:
            tables.append(_monthly(self.days, TABLE_SHARE if self.provider == TABLE else PROVIDER_SHARE))
        return tidy.concat([self._tidy(rows) for rows in tables])

    def tidy_days(self) -> pd.DataFrame:
        if self.days is None:
            return self.tidy_means().iloc[:0]
        return self._tidy(self.days.assign(step=Step.DAY, period=days_of(self.days.date)))

    def _tidy(self, rows: pd.DataFrame) -> pd.DataFrame:
        where = {name: rows[name].astype("float32") for name in ("lat", "lon")}
        return tidy.concat(
            [
                tidy.tidy(rows.city, variable, rows.step, rows.period, rows[variable], self.provider, **where)
                for variable in VARIABLES
                if variable in rows
            ]
        )


def of_days(rows: pd.DataFrame, provider: str) -> CityRows:
    _refuse_repeats(rows)
    return CityRows(provider, days=_without_codes(rows))


def of_any_dates(rows: pd.DataFrame) -> CityRows:
    """For a user's table. A city with one date a month, or one a year, already holds means."""
    _refuse_repeats(rows)
    year = rows.date.dt.year
    month = months_of(year, rows.date.dt.month)

    def most_dates_in_a(period: pd.Series) -> pd.Series:
        count = rows.date.groupby([rows.city, period], observed=True).transform("size")
        return count.groupby(rows.city, observed=True).transform("max")

    is_mean, is_year = most_dates_in_a(month) == 1, most_dates_in_a(year) == 1
    means = rows.assign(step=np.where(is_year, Step.YEAR, Step.MONTH), period=year.where(is_year, month))
    return CityRows(TABLE, means[is_mean], _without_codes(rows[~is_mean]))


def _without_codes(days: pd.DataFrame) -> pd.DataFrame:
    """In a month's mean, a code for a missing day would no longer be seen for what it is."""
    return days.assign(**{name: days[name].mask(days[name].isin(MISSING_CODES)) for name in VARIABLES if name in days})


def _refuse_repeats(rows: pd.DataFrame) -> None:
    repeated = rows[rows.duplicated(["city", "date"])]
    if len(repeated):
        row = repeated.iloc[0]
        raise UnreadableError(f"{row.city} has {row.date:%Y-%m-%d} more than once; expected one row a day")


def _monthly(days: pd.DataFrame, share_needed: float) -> pd.DataFrame:
    # The month in which a record stops is still filling up, however many days it has.
    record_end = days.groupby("city", observed=True).date.transform("max")
    days = days[days.date + pd.offsets.MonthEnd(0) <= record_end]
    months = days.assign(period=months_of(days.date.dt.year, days.date.dt.month)).groupby(
        ["city", "period"], observed=True
    )
    variables = [name for name in VARIABLES if name in days]
    enough = months[variables].count().ge(share_needed * months.date.first().dt.days_in_month, axis=0)
    means = months[variables].mean().where(enough).join(months[["lat", "lon"]].first())
    return means.reset_index().assign(step=Step.MONTH)
