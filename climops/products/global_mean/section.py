"""The global mean's part of the report."""

from pathlib import Path
from typing import Any

import pandas as pd

from climops.products.global_mean.headline import GlobalHeadline
from climops.report.fan import fan
from climops.report.section import ProductView, Section, rows_of
from climops.skill.blend import PUBLISHED

HERE = Path(__file__).parent


def draw(view: ProductView, headline: GlobalHeadline) -> Section:
    years = view.table("global.csv").query("variable == 'warming'")
    odds = view.table("global_odds.csv")
    yearly_odds = odds[odds.first_year == odds.last_year]
    open_years = rows_of(years[years.year >= yearly_odds.first_year.min()])
    body = view.render(
        HERE / "section.html",
        headline=headline,
        chart=fan(years, "Global warming", "°C above 1850–1900", lines={"1.5 °C": 1.5, "2 °C": 2.0}),
        years=[row | {"odds": rows_of(yearly_odds[yearly_odds.first_year == row["year"]])} for row in open_years],
        papers=_beside_the_papers(years, view.optional_table("global_papers.csv")),
        spans=rows_of(odds[odds.first_year < odds.last_year].sort_values("last_year", kind="stable")),
        leads=view.leads(years.year[years.kind == "observed"].max(), "World"),
    )
    return Section("Global mean temperature", body, view.render(HERE / "card.html", headline=headline))


def _beside_the_papers(years: pd.DataFrame, answers: pd.DataFrame | None) -> dict[str, list[dict[str, Any]]]:
    if answers is None:
        return {}
    both = pd.concat([years[years.kind == "forecast"].assign(model=PUBLISHED), answers])
    return {str(model): rows_of(rows) for model, rows in both.groupby("model", sort=False)}
