"""Heat indices in a world that is 1.5, 2 or 3 °C warmer: past years' weather, moved to the cities' warmth there."""

from dataclasses import replace

import pandas as pd

from climops.core.forecast import Forecast
from climops.models.heat_request import HeatRequest
from climops.models.ours import rebased
from climops.products.cities.warming_levels import STAND_IN_YEARS, level_rows
from climops.skill.ensemble import Ensemble

LEVEL_STEP = 0.6  # °C: twice the decade's, because the levels lie far apart


def table(ensemble: Ensemble[HeatRequest], annual_means: Forecast) -> pd.DataFrame:
    """The bands are widened as the decade's last are."""
    request = replace(ensemble.request, periods=STAND_IN_YEARS, driver=annual_means)
    forecast = rebased.moved(request, annual_means, LEVEL_STEP)
    widening = ensemble.calibration.widening.get(rebased.REBASED.name, [1])[-1]
    return level_rows(request.keys, request.as_issued(replace(forecast, scale=forecast.scale * widening)))
