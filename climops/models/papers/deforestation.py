"""The city paper's LSTM: next year's temperature from this year's cumulative Amazon deforestation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from climops.core.arrays import window
from climops.core.history import History
from climops.core.periods import Month
from climops.models.model import CostlyModel, FitsByOrigin, TrainingTerms
from climops.models.papers import paths, transforms
from climops.models.papers.networks import batched
from climops.models.papers.paths import PathFit
from climops.models.request import AnnualRequest

EPOCHS, RATE = 200, 0.001
ARCHITECTURE = batched.OneStepLstm()
MIN_YEARS = 10
MAX_SERIES = 300  # beyond this, the other series do without


@dataclass(frozen=True)
class ClearedArea:
    """`values` is `[year, place]` from `first_year`: observed for `known` years, then assumed."""

    first_year: int
    values: np.ndarray
    known: int

    @property
    def places(self) -> int:
        return self.values.shape[1]


class Case(NamedTuple):
    """What one network learns. The temperatures start a year after the cleared area."""

    cleared: ClearedArea
    temperatures: np.ndarray


def cumulative(history: History, by: str | None = None) -> ClearedArea | None:
    """Cleared area by `municipality` or `state`; by default, whichever has the longer record."""
    found = [_cumulative(history, kind) for kind in ([by] if by else ["municipality", "state"])]
    return max(filter(None, found), key=lambda cleared: cleared.known, default=None)


def _cumulative(history: History, by: str) -> ClearedArea | None:
    panel = history.panels["prodes"]
    places = list(panel.keys.series[panel.keys.variable == by])
    yearly = panel.annual_of(by, places, panel.years)
    if by == "municipality":
        yearly = np.fmax(yearly, panel.annual_of("cleared_before", places, panel.years))
    yearly = yearly[np.isfinite(yearly).any(axis=1)]
    known = np.flatnonzero(np.isfinite(yearly).any(axis=0))
    if not len(known):
        return None
    total = np.nancumsum(yearly[:, known[0] : known[-1] + 1], axis=1).T
    assumed = total[-1] * (1 + history.deforestation_growth) ** np.arange(1, paths.YEARS + 1)[:, None]
    return ClearedArea(panel.start + int(known[0]), np.r_[total, assumed], len(total))


def forecast(
    cases: Sequence[Case], architecture: batched.OneStepLstm = ARCHITECTURE, seeds: Sequence[int] | None = None
) -> np.ndarray:
    """`[case, year]`: each network's temperatures, from a year after its cleared area starts."""
    most_years = max(len(case.cleared.values) for case in cases)
    most_places = max(case.cleared.values.shape[1] for case in cases)
    inputs = np.zeros((len(cases), most_years, most_places), "float32")
    samples, scalings = [], []
    for position, (cleared, temperatures) in enumerate(cases):
        known = np.flatnonzero(np.isfinite(temperatures))
        scores = transforms.z_score(cleared.values[known]).apply(cleared.values)
        inputs[position, : len(scores), : cleared.places] = scores
        scalings.append(transforms.z_score(temperatures[known]))
        samples.append((inputs[position, known], scalings[-1].apply(temperatures[known])))
    outputs = batched.fit([architecture], samples, epochs=EPOCHS, rate=RATE, seeds=seeds)(inputs)
    return np.array([scaling.undo(path) for scaling, path in zip(scalings, outputs, strict=True)])


class _Plan(NamedTuple):
    """The networks of one origin, by the row of their series."""

    request: AnnualRequest
    cleared: ClearedArea
    cases: dict[int, Case]


def _plan(request: AnnualRequest) -> _Plan | None:
    cleared = cumulative(request.history)
    if cleared is None:
        return None
    years_after = range(cleared.first_year + 1, cleared.first_year + 1 + cleared.known)
    temperatures = window(request.values, request.start, years_after)
    rows = np.flatnonzero(request.active & (np.isfinite(temperatures).sum(axis=1) >= MIN_YEARS))[:MAX_SERIES]
    return _Plan(request, cleared, {int(row): Case(cleared, temperatures[row]) for row in rows}) if len(rows) else None


def _train(requests: list[AnnualRequest], terms: TrainingTerms[PathFit]) -> FitsByOrigin[PathFit]:
    """Origins with the same number of places train as one batch."""
    fits: dict[Month, PathFit | None] = {request.origin: None for request in requests}
    plans = [plan for plan in map(_plan, requests) if plan]
    for places in {plan.cleared.places for plan in plans}:
        alike = [plan for plan in plans if plan.cleared.places == places]
        outputs = iter(forecast([case for plan in alike for case in plan.cases.values()]))
        for request, cleared, cases in alike:
            own = np.array([next(outputs)[: len(cleared.values)] for _ in cases])
            fits[request.origin] = PathFit.of_rows(request, list(cases), own, cleared.first_year + 1)
    return fits


def _learns_from(request: AnnualRequest) -> list[np.ndarray]:
    cleared = cumulative(request.history)
    return [request.values[request.active, -60:], cleared.values if cleared else np.empty(0)]


DEFORESTATION_LSTM = CostlyModel(
    "deforestation-lstm",
    "LSTM on cumulative Amazon deforestation",
    paths.predict,
    _train,
    PathFit,
    learns_from=_learns_from,
    needs=("prodes",),
    paper="city paper",
)
