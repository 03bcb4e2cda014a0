"""The heat indices' part of the report."""

from pathlib import Path
from typing import Any

import pandas as pd

from climops.products.cities.section import CHARTED, SERIES, at_levels, five_year_records
from climops.products.heat.headline import HeatHeadline
from climops.products.shared import portfolio_section
from climops.report.fan import fan
from climops.report.section import ProductView, Section, rows_of


def draw(view: ProductView, headline: HeatHeadline) -> Section:
    overview = view.table("heat_decade.csv").fillna({"note": ""})
    titles = overview.drop_duplicates("variable").set_index("variable").title.to_dict()
    body = view.render(
        Path(__file__).with_name("section.html"),
        headline=headline,
        cities=_cities(view, overview),
        portfolios=portfolio_section.draw(view, titles),
    )
    return Section("Heat days, degree days and seasons", body)


def _cities(view: ProductView, overview: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Those with the most indices come first. Each has a chart of its first index, and a row for every one."""
    counts = overview["mean"].notna().groupby(overview.series).sum()
    names = counts[counts > 0].sort_values(ascending=False, kind="stable").index[:CHARTED]
    years = view.table("heat.csv")
    years = years[years.series.isin(names)]
    first_year = years[years.year == view.outlook.record.decade[0]].set_index(SERIES)
    records, cities = five_year_records(view.table("heat_odds.csv"), names), {}
    levels = at_levels(view, names)
    for name in names:
        own = overview[overview.series == name]
        rows = rows_of(own[own["mean"].notna()])
        for row in rows:
            key = name, row["variable"]
            row |= {"first_year": first_year.loc[key], "any_record": records[key], "levels": levels[key]}
        lead = rows[0]
        charted = years[(years.series == name) & (years.variable == lead["variable"])]
        chart = fan(charted, f"{name}: {lead['title']}", lead["unit"], lines={"1991–2020": lead["normal"]})
        lacking = own[own["mean"].isna()].groupby("note", sort=False).title.agg(list).to_dict()
        cities[name] = {"chart": chart, "rows": rows, "lacking": lacking}
    return cities
