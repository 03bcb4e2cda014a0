"""Each city's annual mean of daily mean, minimum and maximum temperature."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from climops.alerts.events import Comparison, Findings
from climops.alerts.watches import compare_temperatures
from climops.core.forecast import Forecast
from climops.core.history import History
from climops.core.outlook import ProductRecord
from climops.core.wording import listed
from climops.models.request import AnnualRequest
from climops.products.cities import overview, section, variables, warming_levels
from climops.products.cities.headline import CitiesHeadline
from climops.products.cities.spec import SPEC
from climops.products.cities.together import city_worlds
from climops.products.global_mean import GlobalMean
from climops.products.product import ProductRun
from climops.products.shared import odds, portfolios, trajectories
from climops.products.shared.annual import (
    AnnualProduct,
    forecast_rows,
    whole_record,
)
from climops.products.shared.saved import SavedForecast
from climops.report.explorer import Measure
from climops.report.section import ProductView, Section
from climops.skill.ensemble import Ensemble
from climops.skill.hindcast import Hindcast

ODDS_FILE, OVERVIEW_FILE, LEVELS_FILE = "cities_odds.csv", "cities_decade.csv", "cities_warming_levels.csv"


class Cities(AnnualProduct[CitiesHeadline]):
    name = "cities"
    title = "Cities"
    headline_type = CitiesHeadline
    spec = SPEC
    needs = ("cities", "gistemp")
    uses = GlobalMean.uses
    settings = GlobalMean.settings
    zero_can_move = True

    def prepare(self, history: History) -> History:
        return history.with_panel("cities", variables.with_midpoints(history.panels["cities"]))

    def table(self, request: AnnualRequest, forecast: Forecast) -> pd.DataFrame:
        forecast = variables.in_order(forecast, variables.triples(request.keys[request.active]))
        change = forecast.mean - overview.normal(request)[:, None]
        return forecast_rows(request.keys, forecast).assign(change=change[np.isfinite(forecast.centre)])

    def write(
        self, run: ProductRun, ensemble: Ensemble[AnnualRequest], hindcast: Hindcast[AnnualRequest]
    ) -> CitiesHeadline:
        request, decade = ensemble.request, run.decade
        run.write(self.main_file, self.outlook_rows(ensemble, decade))
        self.write_papers(run, ensemble)

        # From here on, only the series that have a forecast.
        keys = request.keys[request.active].reset_index(drop=True)
        triples = variables.triples(keys)
        record = variables.in_order(whole_record(ensemble, decade[-1]).rows(request.active), triples)
        events, decade_means = odds.odds_and_means(keys, record, decade, odds.watched_thresholds(keys, run.settings))
        run.write(ODDS_FILE, events)
        worlds, draws = city_worlds(ensemble, decade), trajectories.draws_to_save(len(keys) * len(decade))
        paths = trajectories.joint(keys, record.over(decade), worlds, draws)
        paths.values[triples] = np.sort(paths.values[triples], axis=1)
        trajectories.save(paths, run.folder / "cities_trajectories.nc", simulated=run.simulated)

        slopes = warming_levels.slopes(request)._asdict()
        at_levels = variables.in_order(warming_levels.at_levels(ensemble, decade), variables.triples(request.keys))
        run.write(LEVELS_FILE, warming_levels.level_rows(request.keys, at_levels, **slopes))
        is_mean = request.active & (request.keys.variable == "tmean").to_numpy()
        means = record.over(decade).rows(is_mean[request.active])
        saved = SavedForecast(
            list(request.keys.series[is_mean]), means, {name: each[is_mean] for name, each in slopes.items()}
        )
        saved.save(run.folder, self.name, simulated=run.simulated)

        table = overview.table(request, decade_means)
        run.write(OVERVIEW_FILE, table)
        notes = overview.notes(table, set(keys.series), run.settings)
        notes += portfolios.write(run, self.name, keys, record, worlds)
        return CitiesHeadline(count=keys.series.nunique(), notes=notes)

    def measures(self, folder: Path, record: ProductRecord) -> Mapping[str, Measure]:
        return section.MEASURES

    def section(self, view: ProductView, headline: CitiesHeadline) -> Section:
        return section.draw(view)

    def summary(self, headline: CitiesHeadline, decade: range) -> list[str]:
        return [f"Cities forecast: {headline.count}"]

    def compare(self, comparison: Comparison) -> Findings:
        findings = compare_temperatures(comparison, self.main_file, ODDS_FILE)
        old, new = comparison.tables(OVERVIEW_FILE)
        if dropped := sorted(set(old.series) - set(new.series)):
            return replace(
                findings, notes=[f"These cities are no longer in the data, so they are dropped: {listed(dropped)}."]
            )
        return findings
