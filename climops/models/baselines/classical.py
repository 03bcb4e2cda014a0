"""statsmodels' ARIMA, exponential smoothing and Theta. Training picks and fits; predicting only filters."""

import warnings
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from climops.core.forecast import Forecast
from climops.core.progress import bar
from climops.models.base import Fit, Model, Task, Training
from climops.models.papers.paths import series_names
from climops.models.part_year import from_centre

YEARS_USED = 100
THETA_YEARS = 50


def quietly() -> warnings.catch_warnings:
    """Without statsmodels' remarks on convergence, which a search draws by the hundred."""
    import statsmodels.tools.sm_exceptions  # noqa: F401  (on import it puts its own filters first)

    return warnings.catch_warnings(action="ignore")


def unbroken(task: Task, row: int, years: int = YEARS_USED) -> np.ndarray:
    """A series' latest years, with gaps bridged by straight lines."""
    return pd.Series(task.values[row]).interpolate(limit_area="inside").dropna().to_numpy()[-years:]


def _arima(values: np.ndarray, p: float, q: float) -> Any:
    from statsmodels.tsa.arima.model import ARIMA

    return ARIMA(values, order=(int(p), 1, int(q)), trend="t", concentrate_scale=True)


def _fit_arima(values: np.ndarray) -> np.ndarray:
    fits = {order: _arima(values, *order).fit(cov_type="none") for order in product(range(2), range(3))}
    order = min(fits, key=lambda order: fits[order].aicc)
    return np.r_[order, fits[order].params]


def _apply_arima(values: np.ndarray, fit: np.ndarray, steps: int) -> np.ndarray:
    return _arima(values, *fit[:2]).filter(fit[2:], cov_type="none").forecast(steps)


def _ets(values: np.ndarray, trend: float, damped: float) -> Any:
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    return ETSModel(values, trend="add" if trend else None, damped_trend=bool(damped))


def _fit_ets(values: np.ndarray) -> np.ndarray:
    fits = {form: _ets(values, *form).fit(disp=False) for form in ((0, 0), (1, 0), (1, 1))}
    form = min(fits, key=lambda form: fits[form].aicc)
    return np.r_[form, fits[form].params]


def _apply_ets(values: np.ndarray, fit: np.ndarray, steps: int) -> np.ndarray:
    return _ets(values, *fit[:2]).smooth(fit[2:]).forecast(steps)


def _fit_theta(values: np.ndarray) -> np.ndarray:
    from statsmodels.tsa.forecasting.theta import ThetaModel

    return ThetaModel(values[-THETA_YEARS:], deseasonalize=False).fit().params[["b0", "alpha"]].to_numpy()


def _apply_theta(values: np.ndarray, fit: np.ndarray, steps: int) -> np.ndarray:
    """Simple smoothing with half the trend as drift (Hyndman and Billah, 2003)."""
    slope, alpha, values = fit[0], max(fit[1], 1e-6), values[-THETA_YEARS:]
    level = pd.Series(values).ewm(alpha=alpha, adjust=False).mean().iloc[-1]
    return level + slope / 2 * (np.arange(steps) + (1 - (1 - alpha) ** len(values)) / alpha)


def per_series(
    name: str,
    summary: str,
    fit_one: Callable[[np.ndarray], np.ndarray],
    apply_one: Callable[[np.ndarray, np.ndarray, int], np.ndarray],
    **declared: Any,
) -> Model:
    """A costly model that fits each series on its own."""

    def train(tasks: list[Task], training: Training) -> list[Fit]:
        with quietly():
            return [
                {name: fit_one(unbroken(task, row)) for row, name in enumerate(series_names(task)) if task.active[row]}
                for task in bar(tasks, f"Training {name}")
            ]

    def predict(task: Task, fit: Fit) -> Forecast:
        centre = np.full(task.leads.shape, np.nan)
        for row, name in enumerate(series_names(task)):
            if task.active[row] and (parameters := fit.get(name)) is not None:
                with quietly():
                    path = apply_one(unbroken(task, row), parameters, int(task.leads[row].max()))
                centre[row] = path[task.leads[row].clip(1) - 1]
        return from_centre(task, centre, drift=0.3)

    declared.setdefault("prior", {"global": 0.02, "cities": 0})
    return Model(name, summary, predict=predict, train=train, **declared)


ARIMA = per_series("arima", "ARIMA with drift, orders by AICc", _fit_arima, _apply_arima)
ETS = per_series("ets", "Exponential smoothing, form by AICc", _fit_ets, _apply_ets)
THETA = per_series("theta", "The Theta method on the last 50 years", _fit_theta, _apply_theta)
