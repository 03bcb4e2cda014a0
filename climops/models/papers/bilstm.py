"""The warning paper's BiLSTM on growth rates, and its use for temperature."""

from collections.abc import Sequence

import numpy as np

from climops.models.base import Fit, Model, Task, Training
from climops.models.baselines.classical import unbroken
from climops.models.papers import paths, transforms
from climops.models.papers.networks import batched

# The paper gives three layers and nothing more; these are chosen by eye.
WINDOW, EPOCHS, RATE = 5, 60, 0.01
CENTURY = 100
NARROW, WIDE = batched.BiLstm((10, 10, 10)), batched.BiLstm((20, 20, 20))  # for forty values, and for more
ABSOLUTE_BASE_C = 14.0  # the globe's 1951-1980 mean. An anomaly crosses zero, so it has no growth rate.


def continue_rates(
    series: Sequence[np.ndarray],
    steps: int,
    architectures: Sequence[batched.BiLstm] = (NARROW,),
    seeds: Sequence[int] | None = None,
) -> np.ndarray:
    """`[series, step]`: a network for each series of rates, fed its own output."""
    scalers = [transforms.z_score(rates) for rates in series]
    scored = [scale(rates) for rates, (scale, _) in zip(series, scalers, strict=True)]
    forward = batched.fit(
        architectures, [transforms.windows(each, WINDOW) for each in scored], epochs=EPOCHS, rate=RATE, seeds=seeds
    )
    path = np.array([each[-WINDOW:] for each in scored])
    for _ in range(steps):
        path = np.c_[path, forward(path[:, None, -WINDOW:])]
    return np.array([unscale(each[WINDOW:]) for each, (_, unscale) in zip(path, scalers, strict=True)])


def _train(tasks: list[Task], training: Training) -> list[Fit]:
    levels = [unbroken(task, 0, 200) + ABSOLUTE_BASE_C for task in tasks]
    rates = continue_rates([transforms.growth_rates(each) for each in levels], CENTURY, [WIDE])
    return [
        paths.as_fit(task, np.array([0]), transforms.compounded(each[-1], path[None]) - ABSOLUTE_BASE_C, task.last + 1)
        for task, each, path in zip(tasks, levels, rates, strict=True)
    ]


MODEL = Model(
    "bilstm",
    "BiLSTM on growth rates of absolute temperature",
    {"global": 0.02},
    paths.predict,
    paper="warning paper",
    train=_train,
)
