"""The ConvLSTM as a model: the paper's, and a version given its best chance. Both run on the sample."""

import time
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from climops.core.forecast import Forecast
from climops.core.grid import Field
from climops.models.base import Fit, Model, Task, Training
from climops.models.ours import seasonal
from climops.models.papers.networks.convlstm import Network

MONTHS_USED = 21 * 12  # the span that the paper trains on


def _setup(task: Task, anomalies: bool) -> tuple[Network, np.ndarray, np.ndarray, np.ndarray]:
    """The network, its frames, and the `[cell, calendar month]` offset and unit that frames are in."""
    grid = task.target
    assert isinstance(grid, Field)
    values = task.values[:, -MONTHS_USED:]
    month = np.arange(task.periods.start - values.shape[1], task.periods.start) % 12
    mean, variance = seasonal.normals(task)
    offset, unit = (mean, np.sqrt(variance)) if anomalies else (np.zeros(mean.shape), np.ones(mean.shape))
    frames = ((values - offset[:, month]) / unit[:, month]).T.reshape(-1, *grid.sample_shape)
    network = (
        Network(True, grid.wraps, task.keys.area.to_numpy().reshape(grid.sample_shape)) if anomalies else Network()
    )
    return network, frames, offset, unit


def _train(tasks: list[Task], training: Training, *, anomalies: bool) -> list[Fit | None]:
    """Oldest first. Each starts from the newest fit that is not from a later origin."""
    known = dict(training.earlier)
    fits: list[Fit | None] = []
    for task in tasks:
        cut, fit = task.history.cut, None
        if time.monotonic() < training.deadline or not fits:
            network, frames, _, _ = _setup(task, anomalies)
            earlier = max((origin for origin in known if origin <= cut), default=None)
            start = known[earlier] if earlier else None
            if start and earlier != cut:
                start = {**start, "unfinished": np.array(False)}
            known[cut] = fit = network.train(frames, start, training.deadline)
        fits.append(fit)
    return fits


def _predict(task: Task, fit: Fit, *, anomalies: bool) -> Forecast:
    month = np.array(task.periods) % 12

    def learn() -> tuple[KDTree, np.ndarray]:
        network, frames, offset, unit = _setup(task, anomalies)
        centre = network.rollout(fit, frames, len(month)).reshape(len(month), -1).T * unit[:, month] + offset[:, month]
        return KDTree(task.keys[["lat", "lon"]][task.active]), (centre - seasonal.normals(task)[0][:, month])[
            task.active
        ]

    # A cell outside the sample takes the anomaly of the nearest cell in it.
    sample, anomaly = task.context.lesson(f"convlstm {anomalies}", learn)
    return seasonal.around(
        task, seasonal.normals(task)[0][:, month] + anomaly[sample.query(task.keys[["lat", "lon"]])[1]]
    )


def _model(name: str, summary: str, prior: float, paper: str | None, *, anomalies: bool) -> Model:
    return Model(
        name,
        summary,
        {"grid": prior},
        partial(_predict, anomalies=anomalies),
        paper=paper,
        train=partial(_train, anomalies=anomalies),
        learns_from=lambda task: [task.values[:, -360:]],
        origin_step=5,
    )


CONVLSTM = _model("convlstm", "Autoregressive ConvLSTM on temperatures", 0.02, "grid paper", anomalies=False)
CONVLSTM_ANOMALY = _model(
    "convlstm-anomaly", "The same on anomalies, area-weighted and wrapped in longitude", 0.1, None, anomalies=True
)
