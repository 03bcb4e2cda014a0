"""The paper's 31 time-series and 25 regression algorithms, as a table of library estimators."""

import importlib
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from climops.models.papers.transforms import windows

Space = Mapping[str, Sequence[Any]]


def _load(path: str) -> Any:
    module, name = path.rsplit(".", 1)
    return getattr(importlib.import_module(module), name)


@dataclass(frozen=True)
class Algorithm:
    """`library` is the estimator's dotted name, and `space` what the random search draws from.

    A time-series algorithm has `ahead(estimator class, values, steps, **choices)`, which forecasts many steps.
    A regression has none: it predicts one step from observed lags.
    """

    code: str
    library: str
    space: Space = field(default_factory=dict)
    ahead: Callable[..., Any] | None = None

    @property
    def family(self) -> str:
        return "time series" if self.ahead else "regression"

    @property
    def estimator(self) -> Any:
        return _load(self.library)


ALPHA = np.logspace(-3, 1, 13).tolist()
TREES = (10, 25, 50)
RATE = (0.03, 0.1, 0.3)
DEPTH = (1, 2, 3, 5, 8)
SEED = {"random_state": [0]}
LINEAR = "sklearn.linear_model."
REGRESSORS: dict[str, tuple[str, Space]] = {
    "ADA": (
        "sklearn.ensemble.AdaBoostRegressor",
        {"n_estimators": TREES, "learning_rate": RATE, "loss": ("linear", "square"), **SEED},
    ),
    "ARD": (LINEAR + "ARDRegression", {"threshold_lambda": (1e2, 1e3, 1e4)}),
    "BAR": (LINEAR + "BayesianRidge", {"alpha_1": (1e-6, 1e-3, 0.1), "lambda_1": (1e-6, 1e-3, 0.1)}),
    "CAT": (
        "catboost.CatBoostRegressor",
        {
            "iterations": TREES,
            "depth": (1, 2, 4),
            "learning_rate": RATE,
            "verbose": [0],
            "thread_count": [1],
            "allow_writing_files": [False],
            **SEED,
        },
    ),
    "DTR": ("sklearn.tree.DecisionTreeRegressor", {"max_depth": DEPTH, "min_samples_leaf": (1, 2, 4, 6), **SEED}),
    "DUM": ("sklearn.dummy.DummyRegressor", {}),
    "ELN": (LINEAR + "ElasticNet", {"alpha": ALPHA, "l1_ratio": (0.1, 0.5, 0.9)}),
    "EXT": ("sklearn.ensemble.ExtraTreesRegressor", {"n_estimators": TREES, "max_depth": DEPTH, **SEED}),
    "GRB": (
        "sklearn.ensemble.GradientBoostingRegressor",
        {"n_estimators": TREES, "learning_rate": RATE, "max_depth": (1, 2, 3), **SEED},
    ),
    "HUB": (LINEAR + "HuberRegressor", {"alpha": ALPHA, "epsilon": (1.1, 1.35, 1.8)}),
    "KNN": (
        "sklearn.neighbors.KNeighborsRegressor",
        {"n_neighbors": range(1, 21), "weights": ("uniform", "distance"), "p": (1, 2)},
    ),
    "KRI": ("sklearn.kernel_ridge.KernelRidge", {"alpha": ALPHA}),
    "LAR": (LINEAR + "Lars", {"n_nonzero_coefs": (1, 2, 5, 10)}),
    "LAS": (LINEAR + "Lasso", {"alpha": ALPHA}),
    "LGB": (
        "lightgbm.LGBMRegressor",
        {
            "n_estimators": (*TREES, 100),
            "learning_rate": RATE,
            "min_child_samples": (5, 10, 20),
            "verbose": [-1],
            "n_jobs": [1],
            **SEED,
        },
    ),
    "LIN": (LINEAR + "LinearRegression", {"fit_intercept": (True, False)}),
    "LLA": (LINEAR + "LassoLars", {"alpha": ALPHA}),
    "MLP": ("sklearn.neural_network.MLPRegressor", {"hidden_layer_sizes": (10, 50, 100), "alpha": ALPHA, **SEED}),
    "OMP": (LINEAR + "OrthogonalMatchingPursuit", {}),
    "PAR": (
        LINEAR + "SGDRegressor",
        {"loss": ["epsilon_insensitive"], "penalty": [None], "learning_rate": ["pa1"], "eta0": ALPHA, **SEED},
    ),
    "RAN": ("sklearn.ensemble.RandomForestRegressor", {"n_estimators": TREES, "max_depth": DEPTH, **SEED}),
    "RID": (LINEAR + "Ridge", {"alpha": np.logspace(-2, 2, 13).tolist()}),
    "RSC": (LINEAR + "RANSACRegressor", {"min_samples": (0.7, 0.9), "max_trials": (10, 20), **SEED}),
    "SVM": ("sklearn.svm.SVR", {"C": ALPHA, "epsilon": (0.05, 0.1, 0.5)}),
    "TSR": (LINEAR + "TheilSenRegressor", {"max_subpopulation": (100, 200), **SEED}),
    "XGB": (
        "xgboost.XGBRegressor",
        {"n_estimators": TREES, "learning_rate": RATE, "max_depth": DEPTH, "n_jobs": [1], **SEED},
    ),
}
# The time-series codes of the regressors, where the paper spells them differently.
REDUCED = {code: code for code in "ADA BAR CAT DTR ELN EXT HUB KNN LGB LIN LLA OMP RAN RID XGB".split()}  # noqa: SIM905
REDUCED |= {"GBO": "GRB", "LEA": "LAR", "LSO": "LAS", "PAG": "PAR"}


def _polynomial(estimator: Any, values: np.ndarray, steps: int, degree: int = 1) -> np.ndarray:
    return estimator.fit(np.arange(len(values)), values, degree)(len(values) + np.arange(steps))


def _recursive(estimator: Any, values: np.ndarray, steps: int, window: int, degree: int, **choices: Any) -> np.ndarray:
    """A regressor on lags of the detrended series, fed its own output."""
    time = np.arange(len(values) + steps)
    trend = np.polynomial.Polynomial.fit(time[: len(values)], values, degree)(time)
    path = np.r_[values - trend[: len(values)], np.zeros(steps)]
    regressor = estimator(**choices).fit(*windows(path[: len(values)], window))
    for at in time[len(values) :]:
        path[at] = regressor.predict(path[None, at - window : at])[0]
    return (path + trend)[len(values) :]


def _naive(estimator: Any, values: np.ndarray, steps: int) -> np.ndarray:
    """With drift, as the paper defines it."""
    return values[-1] + estimator(np.diff(values)) * np.arange(1, steps + 1)


def _arima(estimator: Any, values: np.ndarray, steps: int, p: int, d: int, q: int) -> np.ndarray:
    """Differences and their mean are taken out first, which leaves the likelihood search less to do."""
    changes = np.diff(values, d)
    fit = estimator(changes - changes.mean(), order=(p, 0, q), trend="n", concentrate_scale=True).fit(
        cov_type="none", low_memory=True
    )
    path = fit.forecast(steps) + changes.mean()
    return values[-1] + path.cumsum() if d else path


def _smoothing(estimator: Any, values: np.ndarray, steps: int, form: str, **fitting: Any) -> np.ndarray:
    return (
        estimator(values, trend=None if form == "level" else "add", damped_trend=form == "damped")
        .fit(**fitting)
        .forecast(steps)
    )


def _croston(estimator: Any, values: np.ndarray, steps: int, smoothing: float) -> np.ndarray:
    """On a series without zeros, Croston's method is simple smoothing with a fixed weight."""
    return np.full(steps, estimator(values).ewm(alpha=smoothing, adjust=False).mean().iloc[-1])


def _bats(estimator: Any, values: np.ndarray, steps: int, **choices: Any) -> np.ndarray:
    return (
        estimator(use_box_cox=False, use_arma_errors=False, n_jobs=1, show_warnings=False, **choices)
        .fit(values)
        .forecast(steps)
    )


def _prophet(estimator: Any, values: np.ndarray, steps: int, **choices: Any) -> np.ndarray:
    logging.getLogger("cmdstanpy").disabled = True
    days = pd.DataFrame({"ds": pd.date_range("1880", periods=len(values) + steps, freq="YS")})
    model = estimator(
        yearly_seasonality=False, weekly_seasonality=False, daily_seasonality=False, uncertainty_samples=0, **choices
    ).fit(days[: len(values)].assign(y=values), algorithm="LBFGS")
    return model.predict(days[len(values) :]).yhat


FORMS = {"form": ("level", "trend", "damped")}
TSA = "statsmodels.tsa."
BATS = {"use_trend": (True, False), "use_damped_trend": [False]}
TIME_SERIES = (
    Algorithm("AAR", "pmdarima.auto_arima", {}, lambda f, y, n: f(y, seasonal=False, max_p=3, max_q=3).predict(n)),
    Algorithm("ARI", TSA + "arima.model.ARIMA", {"p": (0, 1, 2), "d": (0, 1), "q": (1, 2)}, _arima),
    Algorithm("BAT", "tbats.BATS", BATS, _bats),
    Algorithm("CRS", "pandas.Series", {"smoothing": (0.1, 0.3, 0.5, 0.7, 0.9)}, _croston),
    Algorithm("ETS", TSA + "exponential_smoothing.ets.ETSModel", FORMS | {"disp": [False]}, _smoothing),
    Algorithm("EXS", TSA + "holtwinters.ExponentialSmoothing", FORMS, _smoothing),
    Algorithm("GRM", "numpy.mean", {}, lambda f, y, n: np.full(n, f(y))),
    Algorithm("NAV", "numpy.mean", {}, _naive),
    Algorithm("POT", "numpy.polynomial.Polynomial", {"degree": (1, 2, 3)}, _polynomial),
    Algorithm("PRO", "prophet.Prophet", {"changepoint_prior_scale": (0.01, 0.05, 0.5)}, _prophet),
    Algorithm("TBA", "tbats.TBATS", BATS, _bats),
    Algorithm(
        "THE", TSA + "forecasting.theta.ThetaModel", {}, lambda f, y, n: f(y, deseasonalize=False).fit().forecast(n)
    ),
    *(
        Algorithm(
            code, REGRESSORS[same][0], {**REGRESSORS[same][1], "window": range(1, 21), "degree": (1, 2)}, _recursive
        )
        for code, same in REDUCED.items()
    ),
)
# The paper's table has 26 rows for its "25"; the dummy regressor is the baseline.
REGRESSION = tuple(
    Algorithm(code, library, {**space, "window": range(1, 46)}) for code, (library, space) in REGRESSORS.items()
)
