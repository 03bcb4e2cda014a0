"""Carbon Monitor's full download, its website's export, and our archive of monthly means.

The variables are `co2`, in million tonnes a day; `growth`, of the year so far over the same months of the year before;
and `first_growth`, which is that figure in the oldest file that has it.
"""

import calendar

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import MONTHS_A_YEAR, Month, Step, days_of
from climops.sources.formats import parse, tables, text
from climops.sources.providers.cities.places import country_names
from climops.sources.validation.rules import MISSING_CODES

VALUE_COLUMNS = ("value", "mtco2", "mtco2_per_day")
MAIN_SECTORS = ("power", "industry", "ground_transport", "residential")
LEAST_SHARE_OF_DAYS = 0.9
EU_AND_UK, REST = "EU27 & UK", "ROW"
# By `text.column_name`. Any other area goes by its country's code or, failing that, by its own name.
AREAS = {
    "world": "World",
    "row": REST,
    "us": "USA",
    "uk": "GBR",
    "korea": "KOR",
    "netherlands": "NLD",
    "czech_republic": "CZE",
    "eu27": "EU",
    "eu27_uk": EU_AND_UK,
    "eu27_united_kingdom": EU_AND_UK,
}
WHOLE_WORLD = [REST, "EU", "GBR", "BRA", "CHN", "IND", "JPN", "RUS", "USA"]


def read(file: RawFile) -> pd.DataFrame:
    """Growth is worked out within one file, because a later release revises the year before."""
    means = monthly_means(file)
    if means.empty:
        raise UnreadableError("it holds no whole month")
    parts = []
    for variable, by_area in {"co2": means, "growth": growth_so_far(means)}.items():
        rows = by_area.stack().rename_axis(["month", "area"]).reset_index(name="value")
        parts.append(tidy.tidy(rows.area, variable, Step.MONTH, rows.month, rows.value, "Carbon Monitor"))
    return tidy.concat(parts)


def monthly_means(file: RawFile) -> pd.DataFrame:
    """Million tonnes a day, with a row for each month and a column for each area."""
    _, cells = tables.read(file.path, _is_header, "Carbon Monitor's country, date, sector and value")
    value_column = next(name for name in VALUE_COLUMNS if name in cells)
    when = "date" if "date" in cells else "month"
    cells = cells[cells[when] != ""]  # the export ends with credits
    codes = {text.column_name(name): code for code, name in country_names().items()} | AREAS
    rows = pd.DataFrame(
        {
            "area": parse.labels(cells.country).map(lambda name: codes.get(text.column_name(name), name)),
            "day": days_of(parse.moments(cells[when]).times),
            "value": parse.numbers(cells[[value_column]])[value_column],
        }
    )
    if when == "month":
        return rows.assign(month=Step.DAY.last_month(rows.day)).pivot_table("value", "month", "area", observed=True)
    return _with_totals(_whole_months(_daily_totals(rows.assign(sector=cells.sector.map(text.column_name)))))


def _is_header(names: list[str]) -> bool:
    has_time = {"date", "sector"} <= set(names) or "month" in names
    return "country" in names and has_time and any(name in names for name in VALUE_COLUMNS)


def _daily_totals(rows: pd.DataFrame) -> pd.DataFrame:
    """By day and area. A day counts only if it has every sector that its area has."""
    rows = rows[(rows.value >= 0) & ~rows.value.isin(MISSING_CODES)].drop_duplicates()
    sectors = set(rows.sector.unique())
    if "total" in sectors:
        rows = rows[rows.sector == "total"]
    elif lacking := [sector.replace("_", " ") for sector in MAIN_SECTORS if sector not in sectors]:
        raise UnreadableError(f"it lacks the sector {lacking[0]}; export all sectors")
    if (repeated := rows.duplicated(["area", "day", "sector"])).any():
        raise UnreadableError(f"line {repeated.idxmax()} gives a second, different figure for its day and sector")
    by_day = rows.groupby(["day", "area"], observed=True).value
    totals, counts = by_day.sum().unstack(), by_day.count().unstack()
    return totals.where(counts == counts.max()).rename(columns=str)


def _whole_months(daily: pd.DataFrame) -> pd.DataFrame:
    by_month = daily.groupby(Step.DAY.last_month(daily.index))
    share_of_days = by_month.count().div(_days_in(by_month.size().index), axis=0)
    return by_month.mean().where(share_of_days >= LEAST_SHARE_OF_DAYS).dropna(how="all")


def _with_totals(means: pd.DataFrame) -> pd.DataFrame:
    """Add the EU and the world where the file has only their parts, and drop the areas that serve only for that."""
    means = pd.DataFrame(means.to_numpy(), means.index, list(means.columns))
    if "EU" not in means and {EU_AND_UK, "GBR"} <= set(means):
        means["EU"] = means[EU_AND_UK] - means["GBR"]
    if "World" not in means and set(WHOLE_WORLD) <= set(means):
        means["World"] = means[WHOLE_WORLD].sum(axis=1, skipna=False)
    return means.drop(columns=[EU_AND_UK, REST], errors="ignore")


def growth_so_far(means: pd.DataFrame) -> pd.DataFrame:
    """`daily mean of the year so far / that of a year before * days in the year / days in the year before - 1`."""
    months = pd.RangeIndex(Month.january(Month(means.index.min()).year), means.index.max() + 1)
    years, days = Step.MONTH.year(months), pd.Series(_days_in(months), months)
    so_far = means.reindex(months).mul(days, axis=0).groupby(years).cumsum(skipna=False)
    year_lengths = [365 + calendar.isleap(year) for year in years]
    as_a_year = so_far.mul(year_lengths / days.groupby(years).cumsum(), axis=0)
    return as_a_year / as_a_year.where(as_a_year > 0).shift(MONTHS_A_YEAR) - 1


def _days_in(months: pd.Index) -> np.ndarray:
    return np.array([Month(month).last_day.day for month in months])


def as_archive(means: pd.DataFrame) -> str:
    rows = means.rename(index=lambda month: Month(month).label).stack().dropna()
    return rows.rename_axis(["month", "country"]).rename("MtCO2 per day").to_csv(float_format="%.6g")


def combine(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Files are taken to have come out in the order of their last months."""
    table = tidy.concat(sorted(tables, key=lambda table: (table.period.max(), len(table))))
    first = table[table.variable == "growth"].drop_duplicates(tidy.KEY)
    first = first.assign(variable=pd.Categorical(["first_growth"] * len(first), pd.Index(["first_growth"], dtype=str)))
    return tidy.concat([table.drop_duplicates(tidy.KEY, keep="last"), first])
