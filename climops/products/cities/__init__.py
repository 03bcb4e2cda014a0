"""Each city's annual mean of daily mean, minimum and maximum temperature."""

from dataclasses import replace

import numpy as np
import pandas as pd

from climops.alerts.events import Comparison, Findings
from climops.alerts.watches import compare_temperatures, watched
from climops.core.arrays import last_index, nanmean
from climops.core.forecast import Forecast
from climops.core.history import History
from climops.core.wording import listed
from climops.models.request import AnnualRequest
from climops.products.cities import section, variables
from climops.products.cities.headline import CitiesHeadline
from climops.products.cities.spec import SPEC
from climops.products.cities.together import joint_shocks
from climops.products.global_mean import GlobalMean
from climops.products.product import ProductRun
from climops.products.shared import odds, trajectories
from climops.products.shared.annual import MAX_AGE_YEARS, MIN_YEARS, AnnualProduct, forecast_rows, whole_record
from climops.report.section import ProductView, Section
from climops.settings import Settings
from climops.settings.watches import EVERY_CITY, TemperatureWatch, YearAboveWatch
from climops.skill.ensemble import Ensemble
from climops.skill.hindcast import Hindcast

ODDS_FILE, OVERVIEW_FILE = "cities_odds.csv", "cities_decade.csv"
NORMAL_YEARS, NORMAL_NEEDS = range(1991, 2021), 24
MAX_NOTES = 20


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
        change = forecast.mean - _normal(request)[:, None]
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
        events, decade_means = odds.odds_and_means(keys, record, decade, _thresholds(keys, run.settings))
        run.write(ODDS_FILE, events)
        ahead = record.over(decade)
        paths = trajectories.trajectories(keys, ahead, joint_shocks(request, ahead, trajectories.draws_to_save(ahead)))
        paths.values[triples] = np.sort(paths.values[triples], axis=1)
        trajectories.save(paths, run.folder / "cities_trajectories.nc", simulated=run.simulated)

        overview = _overview(request, decade_means)
        run.write(OVERVIEW_FILE, overview)
        return CitiesHeadline(count=keys.series.nunique(), notes=_notes(overview, set(keys.series), run.settings))

    def section(self, view: ProductView, headline: CitiesHeadline) -> Section:
        return section.draw(view, headline)

    def summary(self, headline: CitiesHeadline, decade: range) -> list[str]:
        return [f"Cities forecast: {headline.count}"]

    def compare(self, comparison: Comparison) -> Findings:
        findings = compare_temperatures(comparison, self.title, self.main_file, ODDS_FILE)
        old, new = comparison.tables(OVERVIEW_FILE)
        if dropped := sorted(set(old.series) - set(new.series)):
            return replace(
                findings, notes=[f"These cities are no longer in the data, so they are dropped: {listed(dropped)}."]
            )
        return findings


def _normal(request: AnnualRequest) -> np.ndarray:
    years = request.observed(NORMAL_YEARS)
    return np.where(np.isfinite(years).sum(axis=1) >= NORMAL_NEEDS, nanmean(years, axis=1), np.nan)


def _thresholds(keys: pd.DataFrame, settings: Settings) -> dict[int, list[float]]:
    """The temperatures that are watched, by row."""
    by_row: dict[int, set[float]] = {}
    for watch in settings.watches_of(YearAboveWatch):
        for row in keys.index[watched(keys, watch)]:
            by_row.setdefault(row, set()).add(watch.above)
    return {row: sorted(thresholds) for row, thresholds in by_row.items()}


def _overview(request: AnnualRequest, decade_means: pd.DataFrame) -> pd.DataFrame:
    """Every series: its decade mean, its record and its source, or why it has no forecast."""
    known = np.isfinite(request.values)
    table = request.keys[["series", "variable"]].join(decade_means.set_axis(np.flatnonzero(request.active)))
    table["normal"] = _normal(request)
    table["change"] = table["mean"] - table.normal
    table["years"] = known.sum(axis=1)
    table["last_year"] = pd.Series(request.start + last_index(known)).where(table.years > 0).astype("Int64")
    notes = {
        f"No forecast: fewer than {MIN_YEARS} years of data": table.years < MIN_YEARS,
        f"No forecast: the record ended over {MAX_AGE_YEARS} years ago": ~request.active,
        "The midpoint of minimum and maximum": request.keys.midpoint,
    }
    table = table.join(request.keys[["provider", "lat", "lon"]])
    return table.assign(note=np.select(list(notes.values()), list(notes), ""))


def _notes(overview: pd.DataFrame, forecast_cities: set[str], settings: Settings) -> list[str]:
    without = overview[~overview.series.isin(forecast_cities)].drop_duplicates("series").head(MAX_NOTES)
    named = {watch.city for watch in settings.watches_of(TemperatureWatch) if watch.city}
    unknown = sorted(named - forecast_cities - {EVERY_CITY})
    return [
        *(f"{row.series}: {row.note}." for row in without.itertuples()),
        *(f"A watch names {city!r}, which is not among the forecast cities." for city in unknown),
    ]
