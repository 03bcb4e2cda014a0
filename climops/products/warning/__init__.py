"""The emissions-growth warning level of the world, each country, and groups of countries."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from climops.alerts.events import Comparison, Findings
from climops.core.forecast import Forecast
from climops.core.history import History
from climops.core.outlook import ProductRecord
from climops.core.periods import decade_from
from climops.core.wording import TextTable
from climops.models.papers import bilstm_svm_rf
from climops.models.papers.tier_clusters import cluster
from climops.models.request import AnnualRequest
from climops.products.product import ProductRun
from climops.products.shared.annual import AnnualProduct
from climops.products.warning import estimates, events, scorecard, section, series, spec, tables
from climops.products.warning.changes import changes_of
from climops.products.warning.drivers import drivers
from climops.products.warning.headline import SpanLevel, WarningHeadline, YearLevel
from climops.products.warning.paths import Paths, to_save
from climops.report.explorer import Measure
from climops.report.section import ProductView, Section
from climops.skill.blend import PUBLISHED
from climops.skill.ensemble import Ensemble
from climops.skill.hindcast import Hindcast
from climops.store.notes import ScaleProposal


class WarningLevels(AnnualProduct[WarningHeadline]):
    name = "warning"
    title = "Warning levels"
    headline_type = WarningHeadline
    main_file = tables.LEVELS_FILE
    spec = spec.SPEC
    needs = ("eia",)
    uses = ("gcb", "weo", "carbon_monitor")
    settings = ("countries", "groups")
    uses_scale = True

    def prepare(self, history: History) -> History:
        return series.with_growth(history)

    def table(self, request: AnnualRequest, forecast: Forecast) -> pd.DataFrame:
        return tables.levels(request.keys, request.history.scale, forecast)

    def hindcast_rows(self, ensemble: Ensemble[AnnualRequest], model: str, years: range) -> dict[str, pd.DataFrame]:
        """Only the published forecast gets tonnes, a basis and spans, which take most of the time."""
        request, rows = ensemble.request, super().hindcast_rows(ensemble, model, years)[""]
        if model != PUBLISHED:
            return {"": rows.reindex(columns=tables.COLUMNS)}
        paths, decade = Paths.of(request, ensemble.published, years[-1], request.active), decade_from(years[0])
        by_year = tables.with_basis(tables.with_emissions(rows, paths), ensemble)
        if decade[-1] not in years:
            return {"": by_year}
        return {"": by_year, "_spans": tables.spans(paths, decade, request.history.scale)}

    def write(
        self, run: ProductRun, ensemble: Ensemble[AnnualRequest], hindcast: Hindcast[AnnualRequest]
    ) -> WarningHeadline:
        request, scale = ensemble.request, run.history.scale
        paths = Paths.of(request, ensemble.published, run.decade[-1], np.ones(len(request.keys), bool))
        rows = tables.with_basis(tables.with_emissions(self.outlook_rows(ensemble, run.decade), paths), ensemble)
        spans = tables.spans(paths, run.decade, scale)
        run.write(self.main_file, rows)
        run.write(tables.SPANS_FILE, spans)
        self.write_papers(run, ensemble)
        saved = to_save(request, ensemble.published, run.decade[-1], request.active)
        saved.save(run.folder, self.name, simulated=run.simulated)
        run.write("warning_countries.csv", tables.countries(request))
        if len(main_fuels := drivers(request, scale)):
            run.write("warning_drivers.csv", main_fuels)
        if hindcast.own_scores:
            run.write(scorecard.FILE, scorecard.summary(pd.concat(hindcast.own_scores)))

        world, forecast_for = rows[rows.series == "World"], set(request.keys.series[request.active])
        notes = series.groups_left_out(run.settings.every_group, run.history)
        for name in sorted(set(run.settings.countries) - forecast_for):
            notes.append(f"Alerts are asked for on {name}, which has no forecast.")
        return WarningHeadline(
            scale=scale,
            spans=[SpanLevel(**row) for row in spans[spans.series == "World"].to_dict("records")],
            levels=[YearLevel(**row) for row in world[world.kind == "forecast"].to_dict("records")],
            last_observed=world.year[world.kind == "observed"].max(),
            estimated_from_fuels=list(world.year[world.basis.str.contains(estimates.FUEL_USE)]),
            paper_dropped=[fuel for fuel in bilstm_svm_rf.FUELS if fuel not in bilstm_svm_rf.fuel_growth(request)],
            countries=len(forecast_for - {"World", *run.history.groups}),
            notes=notes,
        )

    def yearly(self, folder: Path) -> pd.DataFrame:
        return super().yearly(folder).assign(variable="growth")

    def measures(self, folder: Path, record: ProductRecord) -> Mapping[str, Measure]:
        return section.measures(record.provenance.scale)

    def section(self, view: ProductView, headline: WarningHeadline) -> Section:
        return section.draw(view, headline)

    def summary(self, headline: WarningHeadline, decade: range) -> list[str | TextTable]:
        return headline.summary()

    def compare(self, comparison: Comparison) -> Findings:
        return events.compare(changes_of(comparison), comparison.settings, comparison.scale, comparison.fired)

    def moved_by_method(self, comparison: Comparison) -> list[str]:
        return events.moved_by_method(changes_of(comparison))

    def verified_rows(self, folder: Path) -> pd.DataFrame:
        return super().verified_rows(folder).query("series == 'World'")

    def propose_scale(self, history: History) -> ScaleProposal:
        clusters = cluster(history.panels["growth"].annual[0])
        return ScaleProposal(low=clusters.scale.low, high=clusters.scale.high, silhouette=clusters.silhouette)
