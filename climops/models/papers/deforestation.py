"""The city paper's LSTM: next year's temperature from this year's cumulative Amazon deforestation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from climops.core.forecast import window
from climops.core.history import History
from climops.models.base import Fit, Model, Task, Training
from climops.models.papers import paths, transforms
from climops.models.papers.networks import batched

EPOCHS, RATE = 200, 0.001
ARCHITECTURE = batched.OneStepLstm()
MIN_YEARS = 10
MAX_SERIES = 300  # beyond this, the other series do without


@dataclass(frozen=True)
class Driver:
    """`values` is `[year, place]` from `first_year`: observed for `known` years, then assumed."""

    first_year: int
    values: np.ndarray
    known: int


def cumulative(history: History, by: str | None = None) -> Driver | None:
    """Cleared area by `municipality` or `state`; by default, whichever has the longer record."""
    panel, found = history.panels["prodes"], []
    for variable in [by] if by else ["municipality", "state"]:
        places = list(panel.keys.series[panel.keys.variable == variable])
        cleared = np.fmax(
            panel.of(variable, places, panel.years),
            panel.of("cleared_before", places, panel.years) if variable == "municipality" else np.nan,
        )
        cleared = cleared[np.isfinite(cleared).any(axis=1)]
        if len(years := np.flatnonzero(np.isfinite(cleared).any(axis=0))):
            total = np.nancumsum(cleared[:, years[0] : years[-1] + 1], axis=1).T
            later = total[-1] * (1 + history.deforestation_growth) ** np.arange(1, paths.YEARS + 1)[:, None]
            found.append(Driver(panel.start + years[0], np.r_[total, later], len(total)))
    return max(found, key=lambda driver: driver.known, default=None)


def forecast(
    cases: Sequence[tuple[Driver, np.ndarray]],
    architecture: batched.OneStepLstm = ARCHITECTURE,
    seeds: Sequence[int] | None = None,
) -> np.ndarray:
    """A network for each driver and its `targets`. Both those and the result start a year after the driver."""
    inputs = np.zeros((len(cases), *np.max([driver.values.shape for driver, _ in cases], axis=0)), "float32")
    samples, undo = [], []
    for at, (driver, known) in enumerate(cases):
        rows = np.flatnonzero(np.isfinite(known))
        scores = transforms.z_score(driver.values[rows])[0](driver.values)
        inputs[at] = np.pad(scores, [(0, a - b) for a, b in zip(inputs.shape[1:], scores.shape, strict=True)])
        scale, unscale = transforms.z_score(known[rows])
        samples.append((inputs[at, rows], scale(known[rows])))
        undo.append(unscale)
    outputs = batched.fit([architecture], samples, epochs=EPOCHS, rate=RATE, seeds=seeds)(inputs)
    return np.array([unscale(path) for unscale, path in zip(undo, outputs, strict=True)])


def targets(task: Task, driver: Driver) -> dict[int, np.ndarray]:
    """By row, the temperatures of the years that follow the driver's, where there are enough."""
    after = window(task.values, task.start, range(driver.first_year + 1, driver.first_year + 1 + driver.known))
    return {
        row: after[row]
        for row in np.flatnonzero(task.active & (np.isfinite(after).sum(axis=1) >= MIN_YEARS))[:MAX_SERIES]
    }


def _train(tasks: list[Task], training: Training) -> list[Fit]:
    fits: list[Fit] = [{} for _ in tasks]
    plans = [
        (at, driver, targets(task, driver)) for at, task in enumerate(tasks) if (driver := cumulative(task.history))
    ]
    for width in {driver.values.shape[1] for _, driver, rows in plans if rows}:
        alike = [(at, driver, rows) for at, driver, rows in plans if rows and driver.values.shape[1] == width]
        outputs = iter(forecast([(driver, known) for _, driver, rows in alike for known in rows.values()]))
        for at, driver, rows in alike:
            own = np.array([next(outputs)[: len(driver.values)] for _ in rows])
            fits[at] = paths.as_fit(tasks[at], np.array(list(rows)), own, np.full(len(rows), driver.first_year + 1))
    return fits


MODEL = Model(
    "deforestation-lstm",
    "LSTM on cumulative Amazon deforestation",
    {"global": 0.02, "cities": 0.02},
    paths.predict,
    needs=("prodes",),
    paper="city paper",
    train=_train,
    learns_from=lambda task: [
        task.values[task.active, -60:],
        driver.values if (driver := cumulative(task.history)) else np.empty(0),
    ],
)
