"""Cities beyond the decade: how they follow the globe, and their years in a world that is 1.5, 2 or 3 °C warmer."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from climops.core.forecast import Forecast
from climops.models.ours import scaled
from climops.models.request import AnnualRequest
from climops.products.global_mean import warming
from climops.products.shared.annual import forecast_rows
from climops.skill.ensemble import Ensemble

LEVELS = np.array([1.5, 2.0, 3.0])
STAND_IN_YEARS = range(2101, 2104)  # a forecast is by year, so these stand for the levels. None is a leap year.
# A record's slope includes passing causes, such as cleaner air and growing towns. Climate models give cities a lower
# one. These two figures were chosen against 24 models, at half of the real cities.
MODELS_SLOPE, MODELS_SPREAD = 1.0, 0.35


class Slopes(NamedTuple):
    """Local °C for each global °C beyond the decade, and the standard deviation of that. Both are `[series]`."""

    slope: np.ndarray
    slope_spread: np.ndarray


def slopes(request: AnnualRequest) -> Slopes:
    """Halfway between the record's and the climate models'. NaN for a series with no forecast."""
    own, variance = np.full((2, len(request.keys)), np.nan)
    if request.driver:
        own[request.active], variance[request.active] = scaled.slopes(request, request.driver)
    return Slopes((own + MODELS_SLOPE) / 2, np.sqrt(variance + MODELS_SPREAD**2))


def at_levels(ensemble: Ensemble[AnnualRequest], decade: range) -> Forecast:
    """`the decade's last year + slope * (level - that year's global warming)`, over `STAND_IN_YEARS`.

    The level is given, so the error of the globe's trend drops out, and that of the 1850-1900 level comes in.
    """
    request, last_year = ensemble.request, decade[-1:]
    if request.driver is None:
        return ensemble.published.over(STAND_IN_YEARS).only(False)
    city, globe = ensemble.published.over(last_year), request.driver.over(last_year)
    slope, spread = (each[:, None] for each in slopes(request))
    further = LEVELS - (globe.centre + warming.offset(request.history))
    local = (city.scale**2 * city.lasting - slope**2 * globe.scale**2 * globe.lasting).clip(0)
    lasting = local + (spread * further) ** 2 + (slope * warming.TIE_SPREAD) ** 2
    return Forecast.normal(STAND_IN_YEARS, city.centre + slope * further, city.scale**2 * (1 - city.lasting), lasting)


def level_rows(keys: pd.DataFrame, forecast: Forecast, **more: np.ndarray) -> pd.DataFrame:
    """A row for each series and level. `more` are further columns, as `[series]`."""
    columns = {name: np.broadcast_to(values[:, None], forecast.centre.shape) for name, values in more.items()}
    rows = forecast_rows(keys, forecast, **columns).drop(columns="kind")
    return rows.assign(year=LEVELS[rows.year - STAND_IN_YEARS.start]).rename(columns={"year": "warming"})
