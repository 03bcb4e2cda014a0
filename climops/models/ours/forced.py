"""Global temperature as a response to CO2, El Niño and eruptions, plus what the latest months leave over.

    T[year] = a + b log CO2 + c lagged(El Niño) + d lagged(aerosol) + drift + weather

The drivers are themselves forecast. The months that are still open in a year then continue the latest residuals.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from climops.core.arrays import annual_means, last_index
from climops.core.forecast import Forecast
from climops.core.periods import Step, mid_years
from climops.models.model import CheapModel
from climops.models.ours import forcing
from climops.models.ours.enso import EnsoPath, enso_path, lagged
from climops.models.ours.regression import Regression, regress
from climops.models.request import AnnualRequest

MIN_YEARS = 15
MARGIN_YEARS = 3  # of the drivers, before the CO2 record and after the origin, for their lags and horizons
# The data up to each origin chooses among these.
ENSO_LAGS = (2, 3, 4.5, 7)
DRIFT_VARIANCES = (0.25, 0.5, 1, 2, 4)


@dataclass(frozen=True)
class Drivers:
    """CO2 by year, and El Niño and volcanic cooling by month, all over `years`."""

    years: range
    co2: forcing.LogCo2
    enso: EnsoPath
    cooling: np.ndarray

    def predictors(self, enso_lag: float) -> np.ndarray:
        """`[year, predictor]`: a constant, CO2, El Niño and cooling."""
        enso = annual_means(lagged(self.enso.values, enso_lag))
        return np.column_stack([np.ones(len(self.years)), self.co2.path, enso, annual_means(self.cooling)])


class Response(NamedTuple):
    enso_lag: float
    regression: Regression
    first_fitted: int  # the position of the first year in the fit


@functools.lru_cache(maxsize=1)  # both models ask, one after the other
def drivers_of(request: AnnualRequest) -> Drivers:
    history, co2 = request.history, request.history.panels["co2"]
    last_year = max(request.periods.stop, request.origin.year + MARGIN_YEARS)
    years = range(co2.start - MARGIN_YEARS, last_year + 1)
    months = Step.MONTH.covering(years)
    (ppm,) = co2.annual_of("ppm", ["Mauna Loa"], years)
    return Drivers(years, forcing.log_co2(ppm), enso_path(history, months), forcing.volcanic_cooling(history, months))


def fit_response(drivers: Drivers, observed: np.ndarray, drift_variances: Sequence[float]) -> Response | None:
    """El Niño's lag is the one that fits best by ordinary least squares."""
    known = np.flatnonzero(np.isfinite(observed) & np.isfinite(drivers.co2.path))
    if len(known) < MIN_YEARS:
        return None

    def misfit(enso_lag: float) -> float:
        x, y = drivers.predictors(enso_lag)[known], observed[known]
        effects, *_ = np.linalg.lstsq(x, y)
        return float(np.sum((y - x @ effects) ** 2))

    enso_lag = min(ENSO_LAGS, key=misfit)
    return Response(enso_lag, regress(drivers.predictors(enso_lag), observed, drift_variances), int(known[0]))


def predict(request: AnnualRequest, drift_variances: Sequence[float]) -> Forecast | None:
    drivers = drivers_of(request)
    (observed,) = request.observed(drivers.years)
    response = fit_response(drivers, observed, drift_variances)
    if response is None:
        return None
    fit = response.regression
    _, co2_effect, enso_effect, _ = fit.effects

    (monthly,) = request.target.months(Step.MONTH.covering(drivers.years))
    is_open = np.isnan(monthly)
    expected = _expected_months(drivers, response)
    residual, weather_share = persist(monthly - expected, Step.MONTH.first_of(response.first_fitted))
    centre = annual_means(np.where(is_open, expected + residual, monthly))

    enso_misses = annual_means(enso_effect * lagged(drivers.enso.errors, response.enso_lag) * is_open)
    passing = fit.weather_variance * weather_share + np.mean(enso_misses**2, axis=0)
    lasting = (fit.level_variance + (co2_effect * drivers.co2.error) ** 2) * annual_means(is_open) ** 2
    return Forecast.normal(drivers.years, centre, passing, lasting).over(request.periods)


def _expected_months(drivers: Drivers, response: Response) -> np.ndarray:
    """The yearly fit month by month: its slow part interpolated, plus each month's El Niño and cooling."""
    *_, enso_effect, cooling_effect = response.regression.effects
    fast = enso_effect * lagged(drivers.enso.values, response.enso_lag) + cooling_effect * drivers.cooling
    slow = response.regression.level - annual_means(fast)
    fitted = np.arange(response.first_fitted, len(drivers.years))
    return np.interp(np.arange(len(fast)), mid_years(fitted), slow[fitted]) + fast


def persist(residual: np.ndarray, first: int) -> tuple[np.ndarray, np.ndarray]:
    """Continue monthly residuals by `r[t] = a r[t-1] + b r[t-2] + c r[t-3] + shock`, fitted from month `first` on.

    Returns them, and the share of each year's weather variance that is still open.
    """
    now = int(last_index(np.isfinite(residual)))
    months_open = len(residual) - now - 1
    past = np.nan_to_num(residual[first : now + 1])
    memory, *_ = np.linalg.lstsq(np.column_stack([past[2:-1], past[1:-2], past[:-3]]), past[3:])
    recursion = np.r_[1, -memory]
    shocks = lfilter(recursion, [1], past)
    path = np.r_[np.zeros(first), lfilter([1], recursion, np.r_[shocks, np.zeros(months_open)])]

    echoes = np.pad(lfilter([1], recursion, np.eye(months_open)), ((0, 0), (now + 1, 0)))  # [shock, month]
    variance = (annual_means(echoes) ** 2).sum(axis=0)
    return path, variance / variance[-1]


FORCED = CheapModel(
    "forced",
    "Regression on CO2, El Niño and eruptions",
    functools.partial(predict, drift_variances=(0,)),
    needs=("co2",),
)
FORCED_DRIFT = CheapModel(
    "forced-drift",
    "The same, on a wandering level",  # for whatever CO2 does not stand for
    functools.partial(predict, drift_variances=DRIFT_VARIANCES),
    needs=("co2",),
)
