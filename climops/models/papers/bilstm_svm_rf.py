"""The warning paper's early-warning system: a BiLSTM forecasts fuel growth, and an SVM-RF gives the level."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from climops.core.arrays import last_index, window, yearly_growth
from climops.core.forecast import Forecast, student_shape
from climops.models.model import CostlyModel, Fit, FitsByOrigin, TrainingTerms
from climops.models.papers import bilstm
from climops.models.request import AnnualRequest

FUELS = ("coal", "oil", "gas", "electricity", "biofuels")
MIN_YEARS = 15
YEARS_AHEAD = 40
TREES = 100
TAIL, LASTING_SHARE = 8, 0.1  # the paper gives no spread; these shape our first guess at one
WORLD = 0  # the row of the world's series


@dataclass(frozen=True)
class LevelFit(Fit):
    """From `first_year` on: `growth` is `[year, fuel]`, and `centre` the CO2 growth that its level stands for."""

    fuels: np.ndarray
    growth: np.ndarray
    centre: np.ndarray
    first_year: int


def fuel_growth(request: AnnualRequest) -> dict[str, np.ndarray]:
    """The world's growth over the years of the target, for each fuel with enough of it."""
    eia, has_co2 = request.history.panels["eia"], np.isfinite(request.target.annual[WORLD])
    growths = {fuel: yearly_growth(eia.annual_of(fuel, ["World"], request.target.years)[0]) for fuel in FUELS}
    return {fuel: growth for fuel, growth in growths.items() if (np.isfinite(growth) & has_co2).sum() >= MIN_YEARS}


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


def train(requests: list[AnnualRequest], terms: TrainingTerms[LevelFit]) -> FitsByOrigin[LevelFit]:
    """The networks of all fuels and origins train as one batch."""
    by_origin = [fuel_growth(request) for request in requests]
    series = [growth[np.isfinite(growth)] for by_fuel in by_origin for growth in by_fuel.values()]
    futures = iter(bilstm.continue_rates(series, 2 * YEARS_AHEAD) if series else [])
    fits = {}
    for request, by_fuel in zip(requests, by_origin, strict=True):
        paths = [_joined(growth, next(futures)) for growth in by_fuel.values()]
        fits[request.origin] = _classified(request, by_fuel, np.column_stack(paths)) if paths else None
    return fits


def _joined(observed: np.ndarray, future: np.ndarray) -> np.ndarray:
    """Fuels end in different years, and all are taken to the same one."""
    last = last_index(np.isfinite(observed))
    return np.r_[observed[: last + 1], future][: len(observed) + YEARS_AHEAD]


def _classified(request: AnnualRequest, observed: dict[str, np.ndarray], paths: np.ndarray) -> LevelFit | None:
    co2 = request.target.annual[WORLD]
    known = np.flatnonzero(np.isfinite(np.stack([co2, *observed.values()])).all(axis=0))
    if len(known) < MIN_YEARS:
        return None
    levels = request.history.scale.level(co2[known])
    ahead = paths[known[-1] + 1 :]
    predicted = svm_rf(paths[known], levels)(np.nan_to_num(ahead))
    # A level stands for the mean growth of its past years.
    centre = [co2[known][levels == level].mean() for level in predicted]
    return LevelFit(np.array(list(observed)), ahead, np.array(centre), request.start + int(known[-1]) + 1)


def predict(request: AnnualRequest, fit: LevelFit) -> Forecast:
    """For the world only, as in the paper."""
    centre = np.full(request.leads.shape, np.nan)
    centre[WORLD] = window(fit.centre, fit.first_year, request.periods)
    scale = np.full(centre.shape, np.nanstd(request.target.annual[WORLD]))
    return Forecast(request.periods, centre, scale, np.full(centre.shape, LASTING_SHARE), student_shape(TAIL))


def _learns_from(request: AnnualRequest) -> list[np.ndarray]:
    scale = request.history.scale
    return [request.target.annual[WORLD], *fuel_growth(request).values(), np.array([scale.low, scale.high])]


BILSTM_SVM_RF = CostlyModel(
    "bilstm-svm-rf",
    "BiLSTM on fuel growth, then an SVM and random forest to the level",
    predict,
    train,
    LevelFit,
    learns_from=_learns_from,
    paper="warning paper",
    trains_in_run=True,
)
