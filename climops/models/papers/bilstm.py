"""The warning paper's BiLSTM on growth rates, and its use for temperature."""

from collections.abc import Sequence

import numpy as np

from climops.models.model import CostlyModel, FitsByOrigin, TrainingTerms
from climops.models.papers import paths, transforms
from climops.models.papers.networks import batched
from climops.models.papers.paths import PathFit
from climops.models.per_series import unbroken
from climops.models.request import AnnualRequest

# The paper gives three layers and nothing more; these are chosen by eye.
WINDOW, EPOCHS, RATE = 5, 60, 0.01
YEARS_USED, CENTURY = 200, 100
NARROW, WIDE = batched.BiLstm((10, 10, 10)), batched.BiLstm((20, 20, 20))  # for forty values, and for more
ABSOLUTE_BASE_C = 14.0  # the globe's 1951-1980 mean. An anomaly crosses zero, so it has no growth rate.


def continue_rates(
    series: Sequence[np.ndarray],
    steps: int,
    architectures: Sequence[batched.BiLstm] = (NARROW,),
    seeds: Sequence[int] | None = None,
) -> np.ndarray:
    """`[series, step]`: a network for each series of rates, fed its own output."""
    scalings = [transforms.z_score(rates) for rates in series]
    scores = [scaling.apply(rates) for scaling, rates in zip(scalings, series, strict=True)]
    samples = [transforms.windows(each, WINDOW) for each in scores]
    forward = batched.fit(architectures, samples, epochs=EPOCHS, rate=RATE, seeds=seeds)
    path = np.array([each[-WINDOW:] for each in scores])
    for _ in range(steps):
        path = np.c_[path, forward(path[:, None, -WINDOW:])]
    return np.array([scaling.undo(each[WINDOW:]) for scaling, each in zip(scalings, path, strict=True)])


def _train(requests: list[AnnualRequest], terms: TrainingTerms[PathFit]) -> FitsByOrigin[PathFit]:
    absolute = [unbroken(request, 0, YEARS_USED) + ABSOLUTE_BASE_C for request in requests]
    rates = continue_rates([transforms.growth_rates(past) for past in absolute], CENTURY, [WIDE])
    fits = {}
    for request, past, future_rates in zip(requests, absolute, rates, strict=True):
        anomalies = transforms.compounded(past[-1], future_rates) - ABSOLUTE_BASE_C
        fits[request.origin] = PathFit.of_first_series(request, anomalies)
    return fits


BILSTM = CostlyModel(
    "bilstm", "BiLSTM on growth rates of absolute temperature", paths.predict, _train, PathFit, paper="warning paper"
)
