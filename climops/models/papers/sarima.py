"""The warning paper's SARIMA on growth rates: its period from Fourier analysis, its orders by AIC."""

import functools
from typing import Any

import numpy as np

from climops.models.papers import transforms
from climops.models.papers.bilstm import ABSOLUTE_BASE_C
from climops.models.per_series import per_series

MAX_ORDER, MAX_PERIOD = 4, 12


def period(rates: np.ndarray) -> int:
    """The whole number of years whose Fourier term is strongest."""
    lengths = np.arange(2, MAX_PERIOD + 1)
    power = np.abs(np.fft.rfft(rates - rates.mean())[1:]) ** 2
    nearest = np.rint(len(rates) / np.arange(1, len(power) + 1))
    return int(max(lengths, key=lambda length: power[nearest == length].max(initial=0)))


def model(rates: np.ndarray, orders: Any) -> Any:
    """`orders` is p, q, P, Q and the period. Rates are stationary, so nothing is differenced, as in the paper."""
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    p, q, seasonal_p, seasonal_q, years = map(int, orders)
    return SARIMAX(100 * rates, order=(p, 0, q), seasonal_order=(seasonal_p, 0, seasonal_q, years), trend="c")


def search(rates: np.ndarray) -> np.ndarray:
    """Orders, then parameters. From (1, 1, 0, 0), one order moves at a time while the AIC falls."""
    years = period(rates)

    @functools.cache
    def fitted(orders: tuple[int, ...]) -> Any:
        return model(rates, (*orders, years)).fit(disp=False, cov_type="none", low_memory=True)

    def allowed(orders: tuple[int, ...]) -> bool:
        overlap = any(plain >= years and seasonal for plain, seasonal in zip(orders[:2], orders[2:], strict=True))
        return all(0 <= order <= MAX_ORDER for order in orders) and not overlap

    best: tuple[int, ...] = (1, 1, 0, 0)
    previous = None
    while best != previous:
        previous = best
        moves = [tuple(map(int, best + step)) for step in np.r_[np.eye(4), -np.eye(4)]]
        best = min([best, *filter(allowed, moves)], key=lambda orders: fitted(orders).aic)
    return np.r_[best, years, fitted(best).params]


def continue_rates(rates: np.ndarray, fit: np.ndarray, steps: int) -> np.ndarray:
    return model(rates, fit[:5]).filter(fit[5:], cov_type="none").forecast(steps) / 100


def _rates(anomalies: np.ndarray) -> np.ndarray:
    return transforms.growth_rates(anomalies + ABSOLUTE_BASE_C)


def _apply(anomalies: np.ndarray, fit: np.ndarray, steps: int) -> np.ndarray:
    rates = continue_rates(_rates(anomalies), fit, steps)
    return transforms.compounded(anomalies[-1] + ABSOLUTE_BASE_C, rates) - ABSOLUTE_BASE_C


SARIMA = per_series(
    "sarima",
    "SARIMA on growth rates of absolute temperature",
    lambda anomalies: search(_rates(anomalies)),
    _apply,
    paper="warning paper",
    origin_step=5,
)
