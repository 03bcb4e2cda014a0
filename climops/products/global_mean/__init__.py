"""The global mean, as GISTEMP's anomaly and as warming since 1850-1900."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from climops.alerts.events import Comparison, Findings
from climops.alerts.watches import compare_temperatures
from climops.core.forecast import BANDS, Forecast
from climops.core.joint import globe_shocks
from climops.core.outlook import Headline, ProductRecord
from climops.core.wording import percent
from climops.models.papers.bilstm import BILSTM, CENTURY
from climops.models.request import AnnualRequest
from climops.products.global_mean import section, warming
from climops.products.global_mean.headline import Bands, EmissionsHeadline, GlobalHeadline, YearOfWarming
from climops.products.global_mean.spec import SPEC
from climops.products.product import ProductRun
from climops.products.shared import odds, trajectories
from climops.products.shared.annual import AnnualProduct, forecast_rows, whole_record
from climops.products.shared.saved import SavedForecast
from climops.report.explorer import Measure
from climops.report.section import ProductView, Section
from climops.settings import Settings
from climops.settings.watches import ThresholdWatch
from climops.skill.ensemble import Ensemble
from climops.skill.hindcast import Hindcast

ODDS_FILE = "global_odds.csv"
DRAWS = 8192


class GlobalMean(AnnualProduct[GlobalHeadline]):
    name = "global"
    title = "Global mean"
    headline_type = GlobalHeadline
    spec = SPEC
    needs = ("gistemp",)
    uses = ("co2", "enso", "prodes")
    settings = ("eruptions", "deforestation_growth", "watches", "default_watches", "heat", "portfolios")

    def last_year(self, decade: range, settings: Settings) -> int:
        return decade[-1] + warming.MEAN_YEARS

    def table(self, request: AnnualRequest, forecast: Forecast) -> pd.DataFrame:
        anomaly = forecast_rows(request.keys, forecast)
        offset = warming.offset(request.history)
        since_1850 = anomaly.assign(variable="warming", **{name: anomaly[name] + offset for name in BANDS})
        return pd.concat([anomaly, since_1850], ignore_index=True)

    def write(
        self, run: ProductRun, ensemble: Ensemble[AnnualRequest], hindcast: Hindcast[AnnualRequest]
    ) -> GlobalHeadline:
        request, decade = ensemble.request, run.decade
        rows = self.outlook_rows(ensemble, decade)
        run.write(self.main_file, rows)
        self.write_papers(run, ensemble, variable="warming")

        offset = warming.offset(request.history)
        anomaly = whole_record(ensemble, request.periods[-1])
        record = replace(anomaly, centre=anomaly.centre + offset)
        keys = request.keys.assign(variable="warming")
        watched = {watch.above for watch in run.settings.watches_of(ThresholdWatch) if not watch.city}
        events, decade_means = odds.odds_and_means(
            keys, record, decade, {0: sorted({*warming.LIMITS, *watched})}, DRAWS
        )
        run.write(ODDS_FILE, events)
        unobserved = record.over(range(request.periods.start, decade.stop))
        paths = trajectories.trajectories(keys, unobserved, globe_shocks(unobserved.periods, trajectories.DRAWS))
        trajectories.save(paths, run.folder / "global_trajectories.nc", simulated=run.simulated)

        saved = SavedForecast(list(keys.series), record.over(range(request.start, decade.stop)), {})
        saved.save(run.folder, self.name, simulated=run.simulated)

        means = warming.long_term(pd.DataFrame(record.trajectories(DRAWS // 2)[0], record.periods))
        crossings = [warming.crossing(means, limit) for limit in warming.LIMITS]
        years = rows[rows.variable == "warming"].set_index("year")
        observed = years["mean"][years.kind == "observed"]
        return GlobalHeadline(
            offset=offset,
            first_year=Bands(**years.loc[decade.start, BANDS]),
            record_odds=list(events.odds[(events.event == "record_year") & (events.first_year >= decade.start)]),
            decade_mean=Bands(**decade_means.iloc[0]),
            record=YearOfWarming(year=observed.idxmax(), warming=observed.max()),
            crossings=crossings,
            crossings_on_trend=crossings,
            century=_century(run, offset),
        )

    def measures(self, folder: Path, record: ProductRecord) -> Mapping[str, Measure]:
        return section.MEASURES

    def section(self, view: ProductView, headline: GlobalHeadline) -> Section:
        return section.draw(view, headline)

    def beside(self, headline: GlobalHeadline, outlook: Mapping[str, Headline]) -> GlobalHeadline:
        """Crossing years that follow from emissions are better than those that follow from a trend."""
        better = [each.crossings for each in outlook.values() if isinstance(each, EmissionsHeadline)]
        crossings = better[0] if better else headline.crossings_on_trend or headline.crossings
        return headline.model_copy(update={"crossings": crossings})

    def summary(self, headline: GlobalHeadline, decade: range) -> list[str]:
        year = headline.first_year
        this_year, next_year = map(percent, headline.record_odds[:2])
        return [
            f"Global warming in {decade[0]}: {year.q50:.2f} °C above 1850-1900 (90%: {year.q05:.2f} to "
            f"{year.q95:.2f}); odds of the warmest year on record: {this_year}, and in {decade[1]}: {next_year}"
        ]

    def compare(self, comparison: Comparison) -> Findings:
        return compare_temperatures(comparison, self.main_file, ODDS_FILE)

    def verified_rows(self, folder: Path) -> pd.DataFrame:
        return super().verified_rows(folder).query("variable == 'anomaly'")


def _century(run: ProductRun, offset: float) -> YearOfWarming | None:
    """Where the warning paper's BiLSTM ends up, if it has been trained."""
    fits = run.fits.get(BILSTM.name)
    fit = fits[max(fits)] if fits else None
    if fit is None:
        return None
    return YearOfWarming(year=fit.first_years[0] + CENTURY - 1, warming=fit.paths[0, CENTURY - 1] + offset)
