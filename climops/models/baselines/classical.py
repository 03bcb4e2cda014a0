"""statsmodels' ARIMA, exponential smoothing and Theta. Training picks and fits; predicting only filters."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from climops.models.per_series import per_series

THETA_YEARS = 50


def _arima(values: np.ndarray, p: float, q: float) -> Any:
    from statsmodels.tsa.arima.model import ARIMA

    return ARIMA(values, order=(int(p), 1, int(q)), trend="t", concentrate_scale=True)


def _fit_arima(values: np.ndarray) -> np.ndarray:
    """The two orders, and then the parameters."""
    fits = {order: _arima(values, *order).fit(cov_type="none") for order in product(range(2), range(3))}
    order = min(fits, key=lambda order: fits[order].aicc)
    return np.r_[order, fits[order].params]


def _apply_arima(values: np.ndarray, fit: np.ndarray, steps: int) -> np.ndarray:
    return _arima(values, *fit[:2]).filter(fit[2:], cov_type="none").forecast(steps)


def _ets(values: np.ndarray, trend: float, damped: float) -> Any:
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    return ETSModel(values, trend="add" if trend else None, damped_trend=bool(damped))


def _fit_ets(values: np.ndarray) -> np.ndarray:
    """Whether there is a trend and whether it is damped, and then the parameters."""
    fits = {form: _ets(values, *form).fit(disp=False) for form in ((0, 0), (1, 0), (1, 1))}
    form = min(fits, key=lambda form: fits[form].aicc)
    return np.r_[form, fits[form].params]


def _apply_ets(values: np.ndarray, fit: np.ndarray, steps: int) -> np.ndarray:
    return _ets(values, *fit[:2]).smooth(fit[2:]).forecast(steps)


def _fit_theta(values: np.ndarray) -> np.ndarray:
    from statsmodels.tsa.forecasting.theta import ThetaModel

    return ThetaModel(values[-THETA_YEARS:], deseasonalize=False).fit().params[["b0", "alpha"]].to_numpy()


def _apply_theta(values: np.ndarray, fit: np.ndarray, steps: int) -> np.ndarray:
    """Simple smoothing with half the trend as drift (Hyndman and Billah, 2003).

    `x[n + h] = level + slope / 2 * (h - 1 + (1 - (1 - alpha)^n) / alpha)`.
    """
    slope, alpha = fit[0], max(fit[1], 1e-6)
    values = values[-THETA_YEARS:]
    level = pd.Series(values).ewm(alpha=alpha, adjust=False).mean().iloc[-1]
    return level + slope / 2 * (np.arange(steps) + (1 - (1 - alpha) ** len(values)) / alpha)


ARIMA = per_series("arima", "ARIMA with drift, orders by AICc", _fit_arima, _apply_arima)
ETS = per_series("ets", "Exponential smoothing, form by AICc", _fit_ets, _apply_ets)
THETA = per_series("theta", "The Theta method on the last 50 years", _fit_theta, _apply_theta)
