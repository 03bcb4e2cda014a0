"""The ConvLSTM as a model: the paper's, and a version given its best chance. Both run on the sample."""

import time
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from climops.core.forecast import Forecast
from climops.core.grid import Cells
from climops.core.periods import MONTHS_A_YEAR, Month, calendar_month
from climops.models.cells import NORMAL_MONTHS, Normal, SampleForecast
from climops.models.model import CostlyModel, FitsByOrigin, TrainingTerms
from climops.models.papers.networks.convlstm import Network
from climops.models.papers.networks.trainer import NetworkFit
from climops.models.request import GridRequest

MONTHS_USED = 21 * MONTHS_A_YEAR  # the span that the paper trains on


@dataclass(frozen=True)
class _Setup:
    """A network and its frames, which are `(temperature - offset) / unit`. Both are `[cell, calendar month]`."""

    network: Network
    frames: np.ndarray
    offset: np.ndarray
    unit: np.ndarray


def _setup(request: GridRequest, normal: Normal, anomalies: bool) -> _Setup:
    shape = request.cells.shape
    if anomalies:
        network = Network(anomalies=True, wraps=request.grid.wraps, area=request.keys.area.to_numpy().reshape(shape))
        offset, unit = normal.mean, np.sqrt(normal.variance)
    else:
        network = Network()
        offset, unit = np.zeros_like(normal.mean), np.ones_like(normal.mean)
    values = request.values[:, -MONTHS_USED:]
    season = calendar_month(np.arange(request.periods.start - values.shape[1], request.periods.start))
    frames = ((values - offset[:, season]) / unit[:, season]).T.reshape(-1, *shape)
    return _Setup(network, frames, offset, unit)


def _train(
    requests: list[GridRequest], terms: TrainingTerms[NetworkFit], *, anomalies: bool
) -> FitsByOrigin[NetworkFit]:
    """Oldest first. Each resumes its own fit, or starts from the weights of the newest earlier one."""
    trained: dict[Month, NetworkFit] = {}
    for request in requests:
        if trained and time.monotonic() >= terms.deadline:
            break
        known = {**terms.earlier, **trained}
        newest = max((origin for origin in known if origin <= request.origin), default=None)
        start = known[newest] if newest else None
        if start and newest != request.origin:
            start = replace(start, paused=None)
        setup = _setup(request, Normal.of(request.cells), anomalies)
        trained[request.origin] = setup.network.train(setup.frames, start, terms.deadline)
    return trained


def _predict(request: GridRequest, fit: NetworkFit, *, anomalies: bool) -> SampleForecast:
    months, normal = request.periods, Normal.of(request.cells)
    season = calendar_month(np.array(months))
    setup = _setup(request, normal, anomalies)
    frames = setup.network.rollout(fit.weights, setup.frames, len(months)).reshape(len(months), -1).T
    temperature = frames * setup.unit[:, season] + setup.offset[:, season]
    anomaly = (temperature - normal.mean[:, season])[request.active]
    sample = KDTree(request.keys[["lat", "lon"]][request.active])

    def of_cells(cells: Cells) -> Forecast:
        """A cell takes the anomaly of the nearest cell in the sample."""
        _, nearest = sample.query(cells.keys[["lat", "lon"]])
        return Normal.of(cells).forecast(months, anomaly[nearest])

    return SampleForecast.of(of_cells(request.cells), of_cells)


def _model(
    name: str, summary: str, paper: str | None, *, anomalies: bool
) -> CostlyModel[GridRequest, NetworkFit, SampleForecast]:
    return CostlyModel(
        name,
        summary,
        partial(_predict, anomalies=anomalies),
        partial(_train, anomalies=anomalies),
        NetworkFit,
        learns_from=lambda request: [request.values[:, -NORMAL_MONTHS:]],
        paper=paper,
        origin_step=5,
    )


CONVLSTM = _model("convlstm", "Autoregressive ConvLSTM on temperatures", "grid paper", anomalies=False)
CONVLSTM_ANOMALY = _model(
    "convlstm-anomaly", "The same on anomalies, area-weighted and wrapped in longitude", None, anomalies=True
)
