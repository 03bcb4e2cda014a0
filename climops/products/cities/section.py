"""The cities' part of the report."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from climops.products.cities.headline import CitiesHeadline
from climops.products.cities.variables import WORDS
from climops.products.shared import portfolio_section
from climops.report.fan import fan
from climops.report.section import ProductView, Section, rows_of

CHARTED, LISTED = 60, 2000
SERIES = ["series", "variable"]


def draw(view: ProductView, headline: CitiesHeadline) -> Section:
    overview = view.table("cities_decade.csv").fillna({"note": ""})
    overview = overview.assign(rank=overview.variable.map(list(WORDS).index)).sort_values(["series", "rank"])
    one_each = overview.drop_duplicates("series")
    answers = view.optional_table("cities_papers.csv")
    body = view.render(
        Path(__file__).with_name("section.html"),
        headline=headline,
        charted=_charts(view, overview[overview["mean"].notna()]),
        listed=rows_of(one_each.head(LISTED)),
        count=len(one_each),
        paper={} if answers is None else answers.groupby(SERIES)["mean"].mean().to_dict(),
        variables=WORDS,
        portfolios=portfolio_section.draw(view, {name: f"Daily {word}, °C" for name, word in WORDS.items()}),
    )
    return Section("Cities", body)


def five_year_records(odds: pd.DataFrame, cities: Collection[str]) -> dict[tuple[str, str], dict[str, Any]]:
    """By series and variable, the row with the odds of any record in the first five years."""
    five_years = odds[(odds.event == "any_record") & odds.series.isin(cities)].drop_duplicates(SERIES)
    return {(row["series"], row["variable"]): row for row in rows_of(five_years)}


def at_levels(view: ProductView, cities: Collection[str]) -> dict[tuple[str, str], list[dict[str, Any]]]:
    """By series and variable, the rows of the product's warming levels. An outlook of an earlier release has none."""
    table = view.optional_table(f"{view.name}_warming_levels.csv")
    found: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for row in rows_of(None if table is None else table[table.series.isin(cities)]):
        found[row["series"], row["variable"]].append(row)
    return found


def _charts(view: ProductView, overview: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """By city, a row for each variable with its chart."""
    cities = overview.series.unique()[:CHARTED]
    years, records = view.table("cities.csv"), five_year_records(view.table("cities_odds.csv"), cities)
    years_by_series = years[years.series.isin(cities)].groupby(SERIES)
    levels = at_levels(view, cities)
    charts: dict[str, list[dict[str, Any]]] = {city: [] for city in cities}
    for row in rows_of(overview[overview.series.isin(cities)]):
        key = row["series"], row["variable"]
        title = f"{row['series']}: annual mean of the daily {WORDS[row['variable']]}"
        chart = fan(years_by_series.get_group(key), title, "°C", lines={"1991–2020": row["normal"]})
        charts[row["series"]].append(row | {"chart": chart, "any_record": records[key], "levels": levels[key]})
    return charts
