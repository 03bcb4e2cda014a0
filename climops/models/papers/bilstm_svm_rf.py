"""The warning paper's early-warning system: a BiLSTM forecasts fuel growth, and an SVM-RF gives the level."""

from collections.abc import Callable

import numpy as np

from climops.core.forecast import Forecast, student_shape, window
from climops.models.base import Fit, Model, Task, Training
from climops.models.papers import bilstm

FUELS = ("coal", "oil", "gas", "electricity", "biofuels")
MIN_YEARS = 15
YEARS_AHEAD = 40
TREES = 100


def fuel_growth(task: Task) -> dict[str, np.ndarray]:
    """The world's growth over `task.target.years`, for each fuel with enough of it."""
    found = {}
    for fuel in FUELS:
        use = task.history.panels["eia"].of(fuel, ["World"], task.target.years)[0]
        growth = np.diff(use, prepend=np.nan) / np.where(np.roll(use, 1) > 0, np.roll(use, 1), np.nan)
        if np.isfinite(growth + task.target.annual[0]).sum() >= MIN_YEARS:
            found[fuel] = growth
    return found


def svm_rf(growth: np.ndarray, levels: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The paper only sketches its hybrid. Here the forest sees the growth rates and the SVM's scores for them."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    if len(set(levels)) == 1:
        return lambda rows: np.full(len(rows), levels[0])
    svm = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(growth, levels)

    def features(rows: np.ndarray) -> np.ndarray:
        return np.column_stack([rows, svm.decision_function(rows)])

    forest = RandomForestClassifier(TREES, random_state=0).fit(features(growth), levels)
    return lambda rows: forest.predict(features(rows))


def train(tasks: list[Task], training: Training) -> list[Fit]:
    growths = [fuel_growth(task) for task in tasks]
    series = [growth[np.isfinite(growth)] for each in growths for growth in each.values()]
    continued = iter(bilstm.continue_rates(series, 2 * YEARS_AHEAD) if series else [])
    fits: list[Fit] = []
    for task, each in zip(tasks, growths, strict=True):
        rows = []
        for growth in each.values():
            last = np.flatnonzero(np.isfinite(growth))[-1]
            rows.append(np.r_[growth[: last + 1], next(continued)][: len(growth) + YEARS_AHEAD])
        fits.append(_classified(task, each, np.column_stack(rows)) if rows else {})
    return fits


def _classified(task: Task, observed: dict[str, np.ndarray], paths: np.ndarray) -> Fit:
    co2 = task.target.annual[0]
    known = np.flatnonzero(np.isfinite(co2 + sum(observed.values())))
    if len(known) < MIN_YEARS:
        return {}
    levels, ahead = task.history.scale.level(co2[known]), paths[known[-1] + 1 :]
    predicted = svm_rf(paths[known], levels)(np.nan_to_num(ahead))
    # A level stands for the mean growth of its past years.
    centre = [co2[known][levels == level].mean() for level in predicted]
    return {
        "fuels": np.array(list(observed)),
        "growth": ahead,
        "centre": np.array(centre),
        "first_year": task.start + known[-1] + 1,
    }


def predict(task: Task, fit: Fit) -> Forecast:
    """For the world only, as in the paper."""
    centre, first = np.full(task.leads.shape, np.nan), int(fit["first_year"])
    centre[0] = window(fit["centre"][None], first, task.periods)
    scale = np.full(centre.shape, np.nanstd(task.target.annual[0]))
    detail = dict(zip(map(str, fit["fuels"]), window(fit["growth"].T, first, task.periods), strict=True))
    return Forecast(task.periods, centre, scale, np.full(centre.shape, 0.1), student_shape(8), detail)


MODEL = Model(
    "bilstm-svm-rf",
    "BiLSTM on fuel growth, then an SVM and random forest to the level",
    {"warning": 0.02},
    predict,
    paper="warning paper",
    train=train,
    learns_from=lambda task: [
        task.target.annual[0],
        *fuel_growth(task).values(),
        np.array([task.history.scale.low, task.history.scale.high]),
    ],
    trains_in_run=True,
)
