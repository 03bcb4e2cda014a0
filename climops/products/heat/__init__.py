"""Each city's heat days, degree days and seasons, year by year."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from climops.alerts.events import Comparison, Findings
from climops.alerts.watches import compare_temperatures
from climops.core.arrays import window
from climops.core.bounded import Bounded
from climops.core.forecast import Forecast
from climops.core.history import History
from climops.core.indices import HOT_DAYS
from climops.core.joint import Worlds
from climops.core.outlook import ProductRecord
from climops.models.heat_request import HeatRequest
from climops.models.request import AnnualRequest
from climops.products.cities import Cities
from climops.products.cities.together import city_worlds, past_values
from climops.products.cities.warming_levels import at_levels
from climops.products.heat import overview, section, warming_levels
from climops.products.heat.headline import HeatHeadline
from climops.products.heat.spec import SPEC
from climops.products.product import LacksDataError, ProductRun
from climops.products.shared import odds, portfolios, trajectories
from climops.products.shared.annual import MIN_YEARS, AnnualProduct, forecast_rows, whole_record
from climops.report.explorer import Measure
from climops.report.section import ProductView, Section
from climops.settings.watches import TemperatureWatch
from climops.skill.ensemble import Ensemble
from climops.skill.hindcast import Hindcast

ODDS_FILE, OVERVIEW_FILE, LEVELS_FILE = "heat_odds.csv", "heat_decade.csv", "heat_warming_levels.csv"
SERIES = ["series", "variable"]


class Heat(AnnualProduct[HeatHeadline, HeatRequest]):
    name = "heat"
    title = "Heat"
    unit = "its unit"
    headline_type = HeatHeadline
    spec = SPEC
    needs = Cities.needs
    uses = Cities.uses
    days_of = ("cities",)
    settings = Cities.settings
    is_made_aside = True
    zero_can_move = True

    def prepare(self, history: History) -> History:
        panel = Cities().prepare(history).panels["cities"]
        has_days = [label in panel.daily for label in panel.keys[SERIES].itertuples(index=False, name=None)]
        has_months = panel.monthly is not None and np.isfinite(panel.monthly).any(axis=(1, 2))
        return history.with_panel(
            "cities", replace(panel, keys=panel.keys.assign(has_days=has_days, has_months=has_months))
        )

    def without_forecast(self) -> Exception:
        return LacksDataError(f"it needs {MIN_YEARS} years of a city's days or months, and no city has them")

    def outlook_rows(self, ensemble: Ensemble[HeatRequest], decade: range) -> pd.DataFrame:
        """A band with no width may still be a forecast, as of frost in the tropics."""
        record = whole_record(ensemble, decade[-1])
        rows = forecast_rows(ensemble.request.keys, record, is_observed=record.scale == 0)
        conditions = [rows.pop("is_observed"), rows.year < decade.start]
        return rows.assign(kind=np.select(conditions, ["observed", "estimated"], "forecast"))

    def write(self, run: ProductRun, ensemble: Ensemble[HeatRequest], hindcast: Hindcast[HeatRequest]) -> HeatHeadline:
        request, decade = ensemble.request, run.decade
        run.write(self.main_file, self.outlook_rows(ensemble, decade))

        # From here on, only the series that have a forecast.
        keys = request.keys[request.active].reset_index(drop=True)
        record = _with_least_values(whole_record(ensemble, decade[-1]), request).rows(request.active)
        events, decade_means = odds.odds_and_means(keys, record, decade, odds.watched_thresholds(keys, run.settings))
        run.write(ODDS_FILE, events)

        cities = hindcast.drivers[request.origin]
        worlds = _worlds(request, cities, decade)
        draws = trajectories.draws_to_save(cities.request.active.sum() * len(decade))
        paths = trajectories.joint(keys, record.over(decade), worlds, draws).rename("value")
        for nested in _nested_counts(request):
            paths.values[nested] = np.sort(paths.values[nested], axis=1)
        units = ("row", request.of_index("unit")[request.active])
        trajectories.save(paths.assign_coords(unit=units), run.folder / "heat_trajectories.nc", simulated=run.simulated)

        run.write(LEVELS_FILE, warming_levels.table(ensemble, at_levels(cities, decade)))
        table = overview.table(request, decade_means)
        run.write(OVERVIEW_FILE, table)
        return HeatHeadline(
            count=keys.series.nunique(),
            with_days=keys.series[request.of_index("needs_days")[request.active]].nunique(),
            notes=[
                *overview.notes(table, request, run.settings),
                *portfolios.write(run, self.name, keys, record, worlds),
            ],
        )

    def measures(self, folder: Path, record: ProductRecord) -> Mapping[str, Measure]:
        return section.measures(folder)

    def section(self, view: ProductView, headline: HeatHeadline) -> Section:
        return section.draw(view)

    def summary(self, headline: HeatHeadline, decade: range) -> list[str]:
        seasons_alone = headline.count - headline.with_days
        return [f"Cities with heat days and degree days: {headline.with_days}; with seasons alone: {seasons_alone}"]

    def compare(self, comparison: Comparison) -> Findings:
        indices = comparison.settings.heat.indices
        if not any(watch.variable in indices for watch in comparison.settings.watches_of(TemperatureWatch)):
            return Findings()
        units = {name: index.unit for name, index in indices.items()}
        findings = compare_temperatures(comparison, self.main_file, ODDS_FILE, units, _redefined(comparison))
        return replace(findings, digest=())  # the largest move among many units would mean nothing

    def verified_rows(self, folder: Path) -> pd.DataFrame:
        """Only one index, so that the errors have one unit."""
        return super().verified_rows(folder).query("variable == @HOT_DAYS", local_dict={"HOT_DAYS": HOT_DAYS})


def _with_least_values(record: Forecast, request: HeatRequest) -> Forecast:
    """A past year with gaps is known to have reached some value."""
    record = cast(Bounded, record)
    return replace(record, low=np.fmax(record.low, window(request.target.filled, request.start, record.periods)))


def _worlds(request: HeatRequest, cities: Ensemble[AnnualRequest], decade: range) -> Worlds:
    """Those of `cities_trajectories.nc`, in which each index goes with the annual mean of its own temperature."""
    among_active = np.cumsum(cities.request.active) - 1
    leaders = among_active[request.keys.temperature_row[request.active]]
    signs = np.where(request.of_index("rises_with_warmth")[request.active], 1, -1)
    return city_worlds(cities, decade).followed_by(leaders, past_values(request), signs)


def _nested_counts(request: HeatRequest) -> list[np.ndarray]:
    """Active rows, as `[group, member]`, that differ only in their threshold and so must rise along each group."""
    keys = request.keys.assign(measure=request.of_index("measure"), rises=request.of_index("rises_with_warmth"))
    keys = keys[request.active].reset_index(drop=True)
    keys = keys[keys.threshold.notna()].assign(rank=keys.threshold.where(~keys.rises, -keys.threshold))
    groups = keys.sort_values("rank").groupby(["temperature_row", "measure"], sort=False).groups.values()
    sizes = {len(group) for group in groups} - {1}
    return [np.array([group for group in groups if len(group) == size]) for size in sizes]


def _redefined(comparison: Comparison) -> pd.MultiIndex:
    """The series with another base or station than before. That is a change of method."""
    old, new = (
        table.set_index(SERIES)[["base_from", "base_to", "station_from"]].fillna(0)
        for table in comparison.tables(OVERVIEW_FILE)
    )
    return new.index[(new != old.reindex(new.index)).any(axis=1)]
