"""The tournament paper as a model: the time-series algorithm and preparation that win on training folds alone."""

import time

import numpy as np

from climops.core.periods import DECADE_YEARS
from climops.models.model import CostlyModel, FitsByOrigin, TrainingTerms
from climops.models.papers import paths
from climops.models.papers.paths import PathFit
from climops.models.papers.tournament import search
from climops.models.papers.tournament.algorithms import TIME_SERIES
from climops.models.per_series import unbroken
from climops.models.request import AnnualRequest

FOLDS, FOLD_YEARS, DRAWS = 3, 10, 2
EVERY_YEAR = 1000


def _train(requests: list[AnnualRequest], terms: TrainingTerms[PathFit]) -> FitsByOrigin[PathFit]:
    """A search takes a minute, so a winner is picked at the start of each decade and refitted every year."""
    fits = {}
    winners: dict[int, search.Entry] = {}  # by the number of years that the search saw
    for request in requests:
        values = unbroken(request, 0, EVERY_YEAR)
        searched = len(values) - int(request.last[0]) % DECADE_YEARS
        if searched not in winners:
            if winners and time.monotonic() >= terms.deadline:
                continue
            winners[searched] = _winner(values[:searched], terms)
        path = search.forecast(winners[searched], values, len(values), paths.YEARS)
        fits[request.origin] = PathFit.of_first_series(request, path)
    return fits


def _winner(values: np.ndarray, terms: TrainingTerms[PathFit]) -> search.Entry:
    splits = tuple(len(values) - FOLD_YEARS * fold for fold in range(FOLDS, 0, -1))
    results = search.run(values, TIME_SERIES, splits, FOLD_YEARS, DRAWS, terms.scheduler, terms.cache)
    return min(results.forecasts, key=lambda entry: results.error(entry, splits, FOLD_YEARS))


TOURNAMENT = CostlyModel(
    "tournament",
    "The winner, on training folds, of 31 time-series algorithms",
    paths.predict,
    _train,
    PathFit,
    paper="tournament paper",
)
