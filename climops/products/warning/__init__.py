"""The emissions-growth warning level of the world and each country."""

from pathlib import Path

import pandas as pd

from climops.alerts.events import Comparison, Findings
from climops.core.forecast import Forecast
from climops.core.history import History
from climops.core.tiers import ODDS
from climops.core.wording import TextTable, percent
from climops.models.papers import bilstm_svm_rf
from climops.models.papers.tier_clusters import cluster
from climops.models.request import AnnualRequest
from climops.products.product import ProductRun
from climops.products.shared.annual import AnnualProduct
from climops.products.warning import events, fuels, section, spec, tables
from climops.products.warning.headline import WarningHeadline, YearLevel
from climops.report.section import ProductView, Section
from climops.skill.ensemble import Ensemble
from climops.skill.hindcast import Hindcast
from climops.store.notes import ScaleProposal


class WarningLevels(AnnualProduct[WarningHeadline]):
    name = "warning"
    title = "Warning levels"
    headline_type = WarningHeadline
    main_file = "warning_levels.csv"
    spec = spec.SPEC
    needs = ("eia",)
    settings = ("countries",)
    uses_scale = True

    def prepare(self, history: History) -> History:
        return history.with_panel("growth", spec.growth(history.panels["eia"]))

    def table(self, request: AnnualRequest, forecast: Forecast) -> pd.DataFrame:
        return tables.levels(request, forecast)

    def write(
        self, run: ProductRun, ensemble: Ensemble[AnnualRequest], hindcast: Hindcast[AnnualRequest]
    ) -> WarningHeadline:
        request, scale = ensemble.request, run.history.scale
        rows = self.outlook_rows(ensemble, run.decade).astype({"series": str})
        rows = rows.join(tables.emissions(request, ensemble.published, run.decade[-1]), on=["series", "year"])
        run.write(self.main_file, rows)
        self.write_papers(run, ensemble)
        run.write("warning_countries.csv", tables.countries(request))
        series = list(request.keys.series[request.active])
        drivers = fuels.drivers(request.history.panels["eia"], series, request.target.annual[request.active], scale)
        if len(drivers):
            run.write("warning_drivers.csv", drivers)

        world = rows[rows.series == "World"]
        unknown = sorted(set(run.settings.countries) - set(series))
        return WarningHeadline(
            scale=scale,
            levels=[YearLevel(**row) for row in world[world.kind == "forecast"].to_dict("records")],
            last_observed=world.year[world.kind == "observed"].max(),
            estimated_from_fuels=list(world.year[(world.kind == "estimated") & (world.year <= request.last[0])]),
            paper_dropped=[fuel for fuel in bilstm_svm_rf.FUELS if fuel not in bilstm_svm_rf.fuel_growth(request)],
            countries=len(series) - 1,
            notes=[f"Alerts are asked for on {code}, which has no forecast." for code in unknown],
        )

    def section(self, view: ProductView, headline: WarningHeadline) -> Section:
        return section.draw(view, headline)

    def summary(self, headline: WarningHeadline, decade: range) -> list[str | TextTable]:
        years = headline.levels
        rows: list[list[object]] = [["Level", *(year.level for year in years)]]
        for level, name in enumerate(ODDS, 1):
            rows.append([f"Odds of {level}", *(percent(getattr(year, name)) for year in years)])
        return ["World emissions-growth warning level:", TextTable(["", *(year.year for year in years)], rows)]

    def compare(self, comparison: Comparison) -> Findings:
        old, new = comparison.tables(self.main_file)
        return events.compare(old, new, comparison.settings, comparison.year, comparison.scale, comparison.fired)

    def moved_by_method(self, comparison: Comparison) -> list[str]:
        return events.moved_by_method(*comparison.tables(self.main_file), comparison.settings)

    def verified_rows(self, folder: Path) -> pd.DataFrame:
        return super().verified_rows(folder).query("series == 'World'")

    def propose_scale(self, history: History) -> ScaleProposal:
        clusters = cluster(history.panels["growth"].annual[0])
        return ScaleProposal(low=clusters.scale.low, high=clusters.scale.high, silhouette=clusters.silhouette)
