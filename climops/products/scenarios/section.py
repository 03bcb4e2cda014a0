"""The scenarios' part of the report."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from climops.core.ssps import LAST_SCENARIO_YEAR, SCENARIOS
from climops.products.global_mean.section import WARMING
from climops.products.scenarios import tables
from climops.products.scenarios.headline import ScenariosHeadline
from climops.report.explorer import Explorer, Measure
from climops.report.section import ProductView, Section, rows_of

HERE = Path(__file__).parent
BUDGET_ODDS = (0.5, 0.67)
MEASURES = {name: replace(WARMING, title=f"Global warming, {title}") for name, title in SCENARIOS.items()}


def draw(view: ProductView, headline: ScenariosHeadline) -> Section:
    rows, odds = view.table(tables.MAIN_FILE).assign(kind="scenario"), view.table(tables.ODDS_FILE)
    budgets, levels = view.table(tables.BUDGETS_FILE), view.table(tables.LEVELS_FILE)
    cities = rows[rows.variable != "warming"]
    by_scenario = {name: Measure(f"Annual mean temperature, {title}", "°C", 1) for name, title in SCENARIOS.items()}
    body = view.render(
        HERE / "section.html",
        headline=headline,
        names=SCENARIOS,
        years=tables.milestones(view.record.provenance.decade),
        world=_world(view, rows[rows.variable == "warming"]),
        odds=odds[odds.year == LAST_SCENARIO_YEAR].set_index(["scenario", "above"]).odds.to_dict(),
        budgets=rows_of(budgets[budgets.odds.isin(BUDGET_ODDS)]),
        levels={(row["top_of_level"], row["lasts_to"], row["year"]): row for row in rows_of(levels)},
        cities=Explorer("scenarios-by-place", "City", cities.assign(variable=cities.scenario), by_scenario),
    )
    card = view.render(HERE / "card.html", headline=headline, last_year=LAST_SCENARIO_YEAR)
    return Section("Scenarios to 2100", body, card)


def _world(view: ProductView, rows: pd.DataFrame) -> Explorer:
    """Each scenario is a series, with the years before the decade if the outlook has those."""
    parts = [rows.assign(series=rows.scenario)]
    if "global" in view.outlook.record.products:
        past = view.table("global.csv").query("variable == 'warming' and kind != 'forecast'")
        parts += [past.assign(series=name) for name in SCENARIOS]
    return Explorer("scenarios-by-year", "Scenario", pd.concat(parts), {"warming": WARMING}, titles=SCENARIOS)
