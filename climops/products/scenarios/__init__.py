"""Warming to 2100 under the IPCC's scenarios and on the path that emissions are on. None of it is a forecast."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from climops.alerts.events import Comparison, Findings
from climops.core.csv_files import read_csv
from climops.core.forecast import BANDS
from climops.core.outlook import ProductRecord
from climops.core.ssps import CURRENT, LAST_SCENARIO_YEAR, SSPS
from climops.products.global_mean.headline import Bands
from climops.products.global_mean.warming import LIMITS, crossing, long_term
from climops.products.product import Made, Product, ProductRun
from climops.products.scenarios import cities, events, policy, section, tables
from climops.products.scenarios.headline import Scenario, ScenariosHeadline
from climops.products.scenarios.projection import Projection
from climops.products.shared.saved import SavedForecast
from climops.report.explorer import Measure
from climops.report.section import ProductView, Section
from climops.settings.watches import PassedByWatch
from climops.sources.providers.fair.calibration import Calibration


class Scenarios(Product[ScenariosHeadline]):
    name = "scenarios"
    title = "Scenarios"
    headline_type = ScenariosHeadline
    needs = ("fair",)
    builds_on = ("warning", "global")
    may_build_on = ("cities",)
    settings = ("watches",)
    uses_scale = True

    def make(self, run: ProductRun) -> Made:
        decade = run.decade
        projection = Projection.of(Calibration.from_table(run.history.tables["fair"]), decade, run.parents)
        warming = {CURRENT: projection.current} | {ssp: projection.warming(ssp) for ssp in SSPS}
        means = {scenario: long_term(paths) for scenario, paths in warming.items()}

        world = {
            scenario: tables.yearly_bands(
                paths.loc[decade.start : LAST_SCENARIO_YEAR], series="World", variable="warming", scenario=scenario
            )
            for scenario, paths in warming.items()
        }
        world[CURRENT] = tables.as_forecast(world[CURRENT], projection.forecast)
        rows = list(world.values())
        if folder := run.parents.get("cities"):
            rows += cities.tables(SavedForecast.load(folder, "cities"), warming)
        run.write(tables.MAIN_FILE, pd.concat(rows))
        watched = {watch.above for watch in run.settings.watches_of(PassedByWatch)}
        run.write(tables.ODDS_FILE, tables.odds_of_passing(means, sorted({*policy.LIMITS, *watched}), decade))
        run.write(tables.BUDGETS_FILE, policy.budgets(projection))
        run.write(tables.LEVELS_FILE, policy.warning_levels(projection, run.history.scale))

        scenarios = {
            scenario: Scenario(
                warming={
                    year: Bands(**by_year.set_index("year").loc[year, BANDS]) for year in tables.milestones(decade)
                },
                crossings=[crossing(means[scenario], limit, scenario) for limit in LIMITS],
            )
            for scenario, by_year in world.items()
        }
        return Made(ScenariosHeadline(crossings=scenarios[CURRENT].crossings, scenarios=scenarios))

    def yearly(self, folder: Path) -> pd.DataFrame:
        """The world's, with each scenario as a variable."""
        rows = read_csv(folder / self.main_file).query("variable == 'warming'")
        return rows.assign(variable=rows.scenario, kind="scenario")

    def measures(self, folder: Path, record: ProductRecord) -> Mapping[str, Measure]:
        return section.MEASURES

    def section(self, view: ProductView, headline: ScenariosHeadline) -> Section:
        return section.draw(view, headline)

    def summary(self, headline: ScenariosHeadline, decade: range) -> list[str]:
        end = headline.scenarios[CURRENT].warming[LAST_SCENARIO_YEAR]
        return [
            f"Warming in {LAST_SCENARIO_YEAR} if CO2 emissions stay level after {decade[-1]}: {end.q50:.1f} °C "
            f"(90%: {end.q05:.1f} to {end.q95:.1f}). That is a scenario, with no track record."
        ]

    def compare(self, comparison: Comparison) -> Findings:
        return events.compare(comparison)
