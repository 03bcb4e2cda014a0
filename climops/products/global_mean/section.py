"""The global mean's part of the report."""

from pathlib import Path
from typing import Any

import pandas as pd

from climops.products.global_mean.headline import GlobalHeadline
from climops.products.shared.place_section import with_yearly_odds
from climops.report.explorer import Explorer, Measure
from climops.report.section import ProductView, Section, rows_of

HERE = Path(__file__).parent
WARMING = Measure("Global warming", "°C above 1850–1900", lines={"1.5 °C": 1.5, "2 °C": 2.0, "3 °C": 3.0})
MEASURES = {"warming": WARMING, "anomaly": Measure("GISTEMP's anomaly", "°C above 1951–1980")}


def draw(view: ProductView, headline: GlobalHeadline) -> Section:
    odds = view.table("global_odds.csv")
    rows, columns = with_yearly_odds(view.table("global.csv"), odds)
    years = rows[rows.variable == "warming"]
    body = view.render(
        HERE / "section.html",
        headline=headline,
        chart=Explorer("global-by-year", "Series", rows, MEASURES, columns=columns),
        papers=_beside_the_papers(years, view.optional_table("global_papers.csv")),
        spans=rows_of(odds[odds.first_year < odds.last_year].sort_values("last_year", kind="stable")),
        leads=view.leads(years.year[years.kind == "observed"].max(), "World"),
    )
    return Section("Global mean temperature", body, view.render(HERE / "card.html", headline=headline))


def _beside_the_papers(years: pd.DataFrame, answers: pd.DataFrame | None) -> dict[str, list[dict[str, Any]]]:
    if answers is None:
        return {}
    both = pd.concat([years[years.kind == "forecast"].assign(model="climops"), answers])
    return {str(model): rows_of(rows) for model, rows in both.groupby("model", sort=False)}
