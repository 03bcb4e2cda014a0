"""The tournament paper as a model: the time-series algorithm and preparation that win on training folds alone."""

import time

import numpy as np

from climops.models.base import Fit, Model, Task, Training
from climops.models.baselines.classical import unbroken
from climops.models.papers import paths
from climops.models.papers.tournament import search
from climops.models.papers.tournament.algorithms import TIME_SERIES

# A search takes a minute, so a winner is picked at the start of each decade and refitted every year.
FOLD_YEARS, DRAWS = 10, 2


def _train(tasks: list[Task], training: Training) -> list[Fit | None]:
    fits: list[Fit | None] = []
    winners: dict[int, search.Entry] = {}
    for task in tasks:
        values, into_decade = unbroken(task, 0, 1000), int(task.last[0]) % 10
        known = len(values) - into_decade
        if known not in winners and (time.monotonic() < training.deadline or not winners):
            origins = tuple(known - FOLD_YEARS * fold for fold in (3, 2, 1))
            results = search.run(
                values[:known], TIME_SERIES, origins, FOLD_YEARS, DRAWS, training.cluster, training.cache
            )
            winners[known] = min(results.forecasts, key=lambda entry: results.error(entry, origins, FOLD_YEARS))
        path = search.forecast(winners[known], values, len(values), paths.YEARS) if known in winners else None
        fits.append(None if path is None else paths.as_fit(task, np.array([0]), path[None], task.last + 1))
    return fits


MODEL = Model(
    "tournament",
    "The winner, on training folds, of 31 time-series algorithms",
    {"global": 0.02},
    paths.predict,
    paper="tournament paper",
    train=_train,
)
