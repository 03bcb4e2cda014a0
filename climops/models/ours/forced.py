"""Global temperature as a slow warming, El Niño and eruptions, plus what the latest months leave over.

    T[year] = a + b slow cause + c lagged(El Niño) + d lagged(aerosol) + drift + weather

The drivers are themselves forecast. The months that are still open in a year then continue the latest residuals.
One record cannot tell whether its warming follows CO2's curve or keeps a steady pace, so each view has a model.
"""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from climops.core.arrays import annual_means, last_index, recurred
from climops.core.forecast import Forecast
from climops.core.history import History
from climops.core.periods import Step, mid_years
from climops.models.model import CheapModel
from climops.models.ours import forcing
from climops.models.ours.enso import EnsoPath, enso_path, lagged
from climops.models.ours.forcing import SlowCause
from climops.models.ours.regression import Drift, Regression, regress
from climops.models.request import AnnualRequest

MIN_YEARS = 15
FIRST_YEAR = 1947  # of the drivers: a few years before El Niño's index begins, for their lags
MARGIN_YEARS = 3  # after the origin, for El Niño's horizon
ENSO_LAGS = (2, 3, 4.5, 7)  # the data up to each origin chooses among these


@dataclass(frozen=True)
class Drivers:
    """The slow cause by year, and El Niño and volcanic cooling by month, all over `years`.

    `yearly` has the last two as `[year, 2]`, for each lag of El Niño.
    """

    years: range
    slow: SlowCause
    enso: EnsoPath
    cooling: np.ndarray
    yearly: Mapping[float, np.ndarray]

    def predictors(self, enso_lag: float) -> np.ndarray:
        """`[year, predictor]`: a constant, the slow cause, El Niño and cooling."""
        return np.column_stack([np.ones(len(self.years)), self.slow.path, self.yearly[enso_lag]])


class Response(NamedTuple):
    enso_lag: float
    regression: Regression
    first_fitted: int  # the position of the first year in the fit


SlowCauseOf = Callable[[History, range], SlowCause]


def drivers_of(request: AnnualRequest, slow_cause: SlowCauseOf) -> Drivers:
    years = range(FIRST_YEAR, max(request.periods.stop, request.origin.year + MARGIN_YEARS) + 1)
    return Drivers(years, slow_cause(request.history, years), *_fast_causes(request, years))


@functools.lru_cache(maxsize=1)  # the models ask one after the other
def _fast_causes(request: AnnualRequest, years: range) -> tuple[EnsoPath, np.ndarray, dict[float, np.ndarray]]:
    months = Step.MONTH.covering(years)
    enso, cooling = enso_path(request.history, months), forcing.volcanic_cooling(request.history, months)
    return enso, cooling, {lag: annual_means(np.array([lagged(enso.values, lag), cooling])).T for lag in ENSO_LAGS}


def fit_response(drivers: Drivers, observed: np.ndarray, drift: Drift) -> Response | None:
    """El Niño's lag is the one that fits best by ordinary least squares."""
    known = np.flatnonzero(np.isfinite(observed) & np.isfinite(drivers.slow.path))
    if len(known) < MIN_YEARS:
        return None

    def misfit(enso_lag: float) -> float:
        x, y = drivers.predictors(enso_lag)[known], observed[known]
        effects, *_ = np.linalg.lstsq(x, y)
        return float(np.sum((y - x @ effects) ** 2))

    enso_lag = min(ENSO_LAGS, key=misfit)
    return Response(enso_lag, regress(drivers.predictors(enso_lag), observed, drift), int(known[0]))


def predict(request: AnnualRequest, slow_cause: SlowCauseOf, drift: Drift) -> Forecast | None:
    drivers = drivers_of(request, slow_cause)
    (observed,) = request.observed(drivers.years)
    response = fit_response(drivers, observed, drift)
    if response is None:
        return None
    fit = response.regression
    _, slow_effect, enso_effect, _ = fit.effects

    (monthly,) = request.target.months(Step.MONTH.covering(drivers.years))
    is_open = np.isnan(monthly)
    expected = _expected_months(drivers, response)
    residual, weather_share = persist(monthly - expected, Step.MONTH.first_of(response.first_fitted))
    centre = annual_means(np.where(is_open, expected + residual, monthly))

    enso_misses = annual_means(enso_effect * lagged(drivers.enso.errors, response.enso_lag) * is_open)
    passing = fit.weather_variance * weather_share + np.mean(enso_misses**2, axis=0)
    lasting = (fit.level_variance + (slow_effect * drivers.slow.error) ** 2) * annual_means(is_open) ** 2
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
    shocks = np.convolve(past, np.r_[1, -memory])[: len(past)]
    path = np.r_[np.zeros(first), recurred(np.r_[shocks, np.zeros(months_open)], memory)]

    echoes = np.pad(recurred(np.eye(months_open), memory), ((0, 0), (now + 1, 0)))  # [shock, month]
    variance = (annual_means(echoes) ** 2).sum(axis=0)
    return path, variance / variance[-1]


FORCED = CheapModel(
    "forced",
    "Regression on CO2, El Niño and eruptions",
    functools.partial(predict, slow_cause=forcing.co2, drift=Drift()),
    needs=("co2",),
)
FORCED_DRIFT = CheapModel(
    "forced-drift",
    "The same on a wandering level, with CO2 at a steady pace",  # the level is whatever CO2 does not stand for
    functools.partial(
        predict, slow_cause=functools.partial(forcing.co2, pace_years=20), drift=Drift((0.25, 0.5, 1, 2, 4))
    ),
    needs=("co2",),
)
ADJUSTED_TREND = CheapModel(
    "adjusted-trend",
    "The 30-year trend without El Niño, eruptions and swings of a few years",
    functools.partial(predict, slow_cause=forcing.recent_time, drift=Drift((0.5, 1), years=5)),
)
