"""The one hindcast loop. A live outlook is its last step, so `published` is always what `run` would issue."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from climops.core.forecast import Forecast
from climops.core.history import History
from climops.core.outlook import Miss
from climops.core.periods import Month, Step
from climops.models.model import CheapModel, CostlyModel, Fits, Model
from climops.models.request import Request
from climops.skill import misses, past, scores
from climops.skill.blend import PUBLISHED, Plausible
from climops.skill.ensemble import Anchor, Ensemble, assemble
from climops.skill.ledger import Ledger

Horizons = Mapping[Month, int]  # for each origin, the last year to forecast


@dataclass(frozen=True)
class HindcastSpec[RequestT: Request, ForecastT: Forecast = Forecast]:
    """What a product asks of the models.

    Attributes:
        request: The request at the end of a history, up to a last year; None if no series has earned a forecast.
        priors: Each model's share of the blend before any error is known. They are chosen by eye: ours start
            ahead. A model with a prior of 0 is only scored, when it is named.
        baseline: The model that skill is measured against.
        first_year: The first year from whose end errors are collected.
        scored_from: The first year from whose end they count in the track record.
        origin_step: The years between the Decembers from which errors are collected.
        sample: The part of a history on which they are, where all of it would take too long.
        groups: Named sets of series that are scored apart, as a weight for each series.
        lead_years: The years ahead that are hindcast.
        bands: The longest lead, in months, of each band of leads that has its own weights and widths.
        overlap: By band, the origins that count as one in earning weight.
        learns_tails: Whether the blend's tails follow its past errors. Its members must all be normal.
        driver: The forecast that each request carries, from the same origin.
        plausible: Where a member's forecast may enter the blend.
        anchor: What is added to the blend's centre, for it to agree with its driver.
        delays: The months that some panels' periods take to come out. A past origin sees only what had.
        outcome_delay: The same for the series that are forecast, and so for their errors.
        own_scores: More scores of one origin's forecasts. It also gets the request that holds the outcomes.
    """

    request: Callable[[History, int], RequestT | None]
    priors: Mapping[Model[RequestT, ForecastT], float]
    baseline: str
    first_year: int
    scored_from: int
    groups: Callable[[RequestT], Mapping[str, np.ndarray]] = lambda request: {"All series": request.active}
    origin_step: int = 1
    sample: Callable[[History], History] = lambda history: history
    lead_years: int = 10
    bands: tuple[int, ...] = (17, 65)
    overlap: tuple[float, ...] | float = 1
    learns_tails: bool = False
    driver: HindcastSpec[Any, Any] | None = None
    plausible: Callable[[RequestT, Forecast], Plausible] = lambda request, forecast: True
    anchor: Anchor[RequestT] | None = None
    delays: Mapping[str, int] = field(default_factory=dict)
    outcome_delay: int = 0
    own_scores: Callable[[Ensemble[RequestT, ForecastT], RequestT], pd.DataFrame] | None = None

    def members(self, without: Collection[str] = ()) -> dict[Model[RequestT, ForecastT], float]:
        """The models of the blend, with their priors."""
        return {model: prior for model, prior in self.priors.items() if prior and model.name not in without}

    def cheap_members(self, without: Collection[str] = ()) -> dict[Model[RequestT, ForecastT], float]:
        return {model: prior for model, prior in self.members(without).items() if isinstance(model, CheapModel)}


class Hindcast[RequestT: Request, ForecastT: Forecast = Forecast]:
    """Steps through a history, once. Each December adds to the errors from which later origins learn.

    Attributes:
        without: The models that the driver's blend leaves out.
        crashed: The errors of the models, the driver's included, that failed at the end of the history.
        whole: The request at the end of the history, which holds the outcomes.
        newest: The last month of the newest period that has an outcome.
        drivers: The driver's forecasts, by origin.
        teaching_origins: Those whose errors are collected.
        sums: The `weighted_sums` of each origin in the track record.
        own_scores: Those of the same origins.
        misses: The worst of each of their years.
        past: Some of their forecasts, with the outcomes.
        first_year_squares: By series, the summed squared errors of the first year ahead, for the blend and for the
            baseline.
    """

    def __init__(
        self,
        spec: HindcastSpec[RequestT, ForecastT],
        history: History,
        priors: Mapping[Model[RequestT, ForecastT], float],
        fits: Fits | None = None,
        *,
        without: Collection[str] = (),
        keeps_score: bool = True,
    ) -> None:
        self.spec, self.history, self.priors = spec, history, priors
        self.fits = fits or {}
        self.without, self.keeps_score = without, keeps_score
        self.crashed: dict[str, str] = {}
        self.whole = spec.request(history, history.origin.year + 1)
        self.newest = Month(self.whole.step.last_month(int(self.whole.last.max())) if self.whole else 0)
        self.sample = spec.sample(history)
        years = range(spec.first_year, history.origin.year + 1, spec.origin_step) if self.sample is history else ()
        self.teaching_origins = [Month.december(year) for year in years]
        self.ledger = Ledger(spec.bands, spec.lead_years, spec.overlap, spec.learns_tails)
        self.drivers: dict[Month, Ensemble[Any, Any]] = {}
        self.own_scores: list[pd.DataFrame] = []
        self.sums: list[pd.DataFrame] = []
        self.misses: list[Miss] = []
        self.past: list[pd.DataFrame] = []
        self.first_year_squares: dict[str, np.ndarray] = {}

    def ensembles(self, horizons: Horizons) -> Iterator[Ensemble[RequestT, ForecastT]]:
        """The forecasts from each origin of `horizons` at which there are any."""
        if self.sample is not self.history:
            self._learn_from_sample(horizons)
        for request in self.requests(horizons):
            delay = self.spec.outcome_delay if self._is_past(request.origin) else 0
            outcomes_to = Month(request.origin - delay)
            hooks = self.spec.plausible, self.spec.anchor
            ensemble = assemble(request, self.priors, self.fits, self.ledger, outcomes_to, *hooks)
            if ensemble is None:
                continue
            if request.origin == self.history.origin:
                self.crashed |= ensemble.crashed
            if request.origin in self.teaching_origins:
                self._learn(ensemble)
            if request.origin in horizons:
                yield ensemble

    def latest(self, last_year: int) -> Ensemble[RequestT, ForecastT] | None:
        """The forecasts from the end of the history."""
        return next(self.ensembles({self.history.origin: last_year}), None)

    def requests(self, horizons: Horizons) -> Iterator[RequestT]:
        """The requests at the origins of `horizons`, and at the Decembers that those learn from."""
        if self.whole is None:
            return
        earlier = [origin for origin in self.teaching_origins if origin.year < max(horizons).year]
        steps = {origin: origin.year + self.spec.lead_years for origin in earlier if origin < self.newest}
        steps |= {origin: max(last_year, steps.get(origin, last_year)) for origin, last_year in horizons.items()}
        drivers = self._drivers(steps)
        for origin, last_year in sorted(steps.items()):
            delays = self.spec.delays if self._is_past(origin) else {}
            if request := self.spec.request(self.history.until(origin, delays), last_year):
                yield replace(request, driver=drivers.get(origin))

    def training_requests(self, model: CostlyModel[RequestT, Any, ForecastT], horizons: Horizons) -> list[RequestT]:
        """Those at which a model is trained. In between, its latest earlier fit is applied."""

        def is_due(request: RequestT) -> bool:
            in_step = (request.origin.year - self.spec.scored_from) % model.origin_step == 0
            has_inputs = all(request.history.has(source) for source in model.needs)
            return has_inputs and (in_step or request.origin == self.history.origin)

        return [request for request in self.requests(horizons) if is_due(request)]

    def observed(self, periods: range) -> np.ndarray:
        if self.whole is None:
            raise ValueError("no series has earned a forecast")
        return self.whole.observed(periods)

    def score(self, request: RequestT, forecasts: Mapping[str, Forecast]) -> pd.DataFrame:
        """The `weighted_sums` of one origin's forecasts, which all cover the same periods."""
        observed = self.observed(forecasts[PUBLISHED].periods)
        groups = self.spec.groups(request)
        return scores.weighted_sums(
            forecasts, observed, origin=request.origin, step=request.step, groups=groups, scale=request.tiers
        )

    def _learn_from_sample(self, horizons: Horizons) -> None:
        last = max(horizons)
        spec = replace(self.spec, sample=lambda history: history)
        teacher = Hindcast(
            spec, self.sample, self.priors, self.fits, without=self.without, keeps_score=self.keeps_score
        )
        list(teacher.ensembles({last: horizons[last]}))
        self.ledger, self.sums, self.misses, self.past = teacher.ledger, teacher.sums, teacher.misses, teacher.past

    def _is_past(self, origin: Month) -> bool:
        """Only a past origin has delays. At the end of the history, whatever is at hand has come out."""
        return origin < self.history.origin

    def _drivers(self, horizons: Horizons) -> dict[Month, Forecast]:
        spec = self.spec.driver
        if spec is None:
            return {}
        drivers = {}
        hindcast = Hindcast(spec, self.history, spec.cheap_members(self.without), keeps_score=False)
        for ensemble in hindcast.ensembles(horizons):
            request = ensemble.request
            self.drivers[request.origin] = ensemble
            years = range(request.start, request.periods.stop)
            drivers[request.origin] = ensemble.published.over(years).given(request.observed(years))
        self.crashed |= hindcast.crashed
        return drivers

    def _learn(self, ensemble: Ensemble[RequestT, ForecastT]) -> None:
        origin, step = ensemble.request.origin, ensemble.request.step
        last_month = min(Month.december(origin.year + self.spec.lead_years), self.newest)
        unknown = range(step.first_open(origin - self.spec.outcome_delay), step.first_open(last_month))
        ahead = range(step.first_open(origin), unknown.stop)
        if not ahead:
            return
        raw, issued = _over(ensemble.raw, unknown), _over(ensemble.forecasts, unknown)
        self.ledger.enter(replace(ensemble.request, periods=unknown), raw, issued, self.observed(unknown))
        if self.keeps_score and origin.year >= self.spec.scored_from:
            issued, observed = _over(issued, ahead), self.observed(ahead)
            self.sums.append(self.score(ensemble.request, issued))
            if step is Step.YEAR:
                self.misses += misses.of_origin(ensemble.request, issued[PUBLISHED], observed)
                self.past.append(past.of_origin(ensemble.request, issued[PUBLISHED], observed))
            if self.spec.own_scores and self.whole:
                self.own_scores.append(self.spec.own_scores(ensemble, self.whole))
            for name in issued.keys() & {PUBLISHED, self.spec.baseline}:
                errors = (issued[name].centre - observed)[:, : step.per_year]
                self.first_year_squares[name] = self.first_year_squares.get(name, 0) + np.nansum(errors**2, axis=1)


def _over(forecasts: Mapping[str, Forecast], periods: range) -> dict[str, Forecast]:
    return {name: forecast.over(periods) for name, forecast in forecasts.items()}
