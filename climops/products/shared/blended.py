"""A product that is the last step of a hindcast."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from climops.core.forecast import Forecast
from climops.core.history import History
from climops.core.outlook import Headline, Scores, TrackRecord
from climops.core.periods import DECADE_YEARS
from climops.core.progress import bar, log
from climops.models.model import AnyModel, CostlyModel
from climops.models.request import Request
from climops.products.product import Made, ModelsCrashedError, Product, ProductRun, TooShortError
from climops.settings import Settings
from climops.skill import misses, scores
from climops.skill.blend import PUBLISHED
from climops.skill.ensemble import Ensemble
from climops.skill.hindcast import Hindcast, HindcastSpec, Horizons


@dataclass(frozen=True)
class HindcastRun[RequestT: Request, ForecastT: Forecast = Forecast]:
    """What `climops hindcast` asks for: the forecasts of `models` go to `path`, if there is one."""

    hindcast: Hindcast[RequestT, ForecastT]
    horizons: Horizons
    models: Sequence[str]
    path: Path | None
    settings: Settings
    simulated: bool

    def ensembles(self) -> Iterator[tuple[Ensemble[RequestT, ForecastT], range]]:
        """Each origin's forecasts, with the periods that were asked for."""
        absent: dict[str, str] = {}
        for ensemble in bar(self.hindcast.ensembles(self.horizons), "Hindcasting", len(self.horizons)):
            origin, step = ensemble.request.origin, ensemble.request.step
            absent |= {name: why for name, why in ensemble.left_out.items() if name in self.models}
            yield ensemble, range(step.first_open(origin), step.first_of(self.horizons[origin] + 1))
        for name, why in absent.items():
            log.info("%s is missing from some origins: %s", name, why)


class BlendedProduct[HeadlineT: Headline, RequestT: Request, ForecastT: Forecast = Forecast](Product[HeadlineT]):
    """Its models earn their weights in the hindcast that `spec` describes, and it has a track record."""

    spec: HindcastSpec[RequestT, ForecastT]

    @property
    def models(self) -> dict[str, AnyModel]:
        return {model.name: model for model in self.spec.priors}

    def costly_members(self, settings: Settings) -> list[CostlyModel[Any, Any, Any]]:
        return [model for model in self.spec.members(settings.without_models) if isinstance(model, CostlyModel)]

    def training_requests(
        self, model: CostlyModel[Any, Any, Any], history: History, decade: range, settings: Settings
    ) -> list[Request]:
        horizons = {history.origin: self.last_year(decade, settings)}
        return [*Hindcast(self.spec, history, {}, without=settings.without_models).training_requests(model, horizons)]

    def last_year(self, decade: range, settings: Settings) -> int:
        """How far it needs a forecast."""
        return decade[-1]

    @abstractmethod
    def write(
        self, run: ProductRun, ensemble: Ensemble[RequestT, ForecastT], hindcast: Hindcast[RequestT, ForecastT]
    ) -> HeadlineT:
        """Write the product's files from the latest origin's forecasts."""

    @abstractmethod
    def write_hindcast(self, run: HindcastRun[RequestT, ForecastT]) -> Iterator[pd.DataFrame]:
        """Write the forecasts from past origins, and yield their `weighted_sums`."""

    def check_hindcast_file(self, path: Path) -> None:
        """Refuse, before any work, a name that does not suit the format."""

    def without_forecast(self) -> Exception:
        """What is raised when no series has earned a forecast."""
        return TooShortError("no series has a record that is long and recent enough")

    def make(self, run: ProductRun) -> Made:
        without = run.settings.without_models
        hindcast = Hindcast(self.spec, run.history, self.spec.members(without), run.fits, without=without)
        ensemble = hindcast.latest(self.last_year(run.decade, run.settings))
        if hindcast.crashed:
            raise ModelsCrashedError(hindcast.crashed)
        if ensemble is None:
            raise self.without_forecast()
        headline = self.write(run, ensemble, hindcast)
        weights = {name: by_band.round(5).tolist() for name, by_band in ensemble.calibration.weights.items()}
        return Made(headline, weights, ensemble.left_out, self._track_record(run, hindcast))

    def _track_record(self, run: ProductRun, hindcast: Hindcast[RequestT, ForecastT]) -> TrackRecord:
        baseline, by_origin = self.spec.baseline, hindcast.sums
        if not any(len(sums) for sums in by_origin):
            return TrackRecord(baseline=baseline)
        sums = pd.concat(by_origin)
        by_lead = scores.summarise(sums, ["group", "model", "lead"], baseline=baseline)
        by_model = scores.summarise(sums[sums.lead <= DECADE_YEARS], ["group", "model"], baseline=baseline)
        run.write(f"{self.name}_skill.csv", by_lead)
        if hindcast.past:
            run.write(f"{self.name}_past.csv", pd.concat(hindcast.past))
        return TrackRecord(
            baseline=baseline,
            origins=(sums.origin.min(), sums.origin.max()),
            models=[Scores(**row) for row in by_model.to_dict("records")],
            leads=[Scores(**row) for row in by_lead[by_lead.model == PUBLISHED].to_dict("records")],
            worst_misses=misses.worst(hindcast.misses),
        )
