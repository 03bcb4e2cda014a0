"""The scenarios' part of the report."""

from pathlib import Path
from typing import Any

import pandas as pd

from climops.core.ssps import CURRENT, LAST_SCENARIO_YEAR, SCENARIOS
from climops.products.cities.section import CHARTED
from climops.products.scenarios import tables
from climops.products.scenarios.headline import ScenariosHeadline
from climops.report.fan import Fan, fan
from climops.report.section import ProductView, Section, rows_of

HERE = Path(__file__).parent
LIMIT_LINES = {"1.5 °C": 1.5, "2 °C": 2.0, "3 °C": 3.0}
BUDGET_ODDS = (0.5, 0.67)


def draw(view: ProductView, headline: ScenariosHeadline) -> Section:
    rows, odds = view.table(tables.MAIN_FILE), view.table(tables.ODDS_FILE)
    world, cities = rows[rows.variable == "warming"], rows[rows.variable != "warming"]
    global_mean = (
        view.table("global.csv") if "global" in view.outlook.record.products else world.iloc[:0].assign(kind="")
    )
    past = global_mean[(global_mean.variable == "warming") & (global_mean.year < world.year.min())]
    decade = view.record.provenance.decade
    budgets, levels = view.table(tables.BUDGETS_FILE), view.table(tables.LEVELS_FILE)
    body = view.render(
        HERE / "section.html",
        headline=headline,
        names=SCENARIOS,
        years=tables.milestones(decade),
        charts={
            title: chart(past, world[world.scenario == name], f"Global warming: {title}", decade)
            for name, title in SCENARIOS.items()
        },
        odds=odds[odds.year == LAST_SCENARIO_YEAR].set_index(["scenario", "above"]).odds.to_dict(),
        budgets=rows_of(budgets[budgets.odds.isin(BUDGET_ODDS)]),
        levels={(row["top_of_level"], row["lasts_to"], row["year"]): row for row in rows_of(levels)},
        cities=_by_city(cities),
        city_count=cities.series.nunique(),
    )
    card = view.render(HERE / "card.html", current=headline.scenarios[CURRENT], last_year=LAST_SCENARIO_YEAR)
    return Section("Scenarios to 2100", body, card)


def chart(past: pd.DataFrame, future: pd.DataFrame, title: str, decade: range) -> Fan:
    future = future.assign(kind=["forecast" if year in decade else "scenario" for year in future.year])
    return fan(pd.concat([past, future]), title, "°C above 1850–1900", lines=LIMIT_LINES)


def _by_city(rows: pd.DataFrame) -> dict[str, dict[tuple[str, int], dict[str, Any]]]:
    """Each city's rows, by scenario and year."""
    shown = rows[rows.series.isin(rows.series.unique()[:CHARTED])]
    return {
        str(city): {(row["scenario"], row["year"]): row for row in rows_of(own)}
        for city, own in shown.groupby("series")
    }
