"""How the cities vary together, and with the globe."""

import numpy as np

from climops.core.arrays import window
from climops.core.forecast import Forecast
from climops.core.joint import Worlds
from climops.models.ours.scaled import USUAL_SLOPE, YEARS_USED
from climops.models.request import AnnualRequest
from climops.skill.ensemble import Ensemble


def city_worlds(ensemble: Ensemble[AnnualRequest], decade: range) -> Worlds:
    """For the active series.

    A wrong global trend is felt 1.5 times as strongly in a city. That is the globe's part in its lasting error.
    """
    request, gistemp = ensemble.request, ensemble.request.history.panels["gistemp"]
    (globe,) = window(gistemp.annual, gistemp.start, _past(request))
    from_globe = np.zeros(request.active.sum())
    if request.driver:
        of_cities = _lasting_spread(ensemble.published.over(decade).rows(request.active))
        from_globe = np.nan_to_num(USUAL_SLOPE * _lasting_spread(request.driver.over(decade)) / of_cities)
    places = request.keys.series[request.active].to_numpy()
    return Worlds.of(places, past_values(request), globe, from_globe.clip(0, 1))


def past_values(request: AnnualRequest) -> np.ndarray:
    """`[active series, year]`: the years from which the worlds are made."""
    return window(request.values[request.active], request.start, _past(request))


def _past(request: AnnualRequest) -> range:
    return range(request.origin.year - YEARS_USED, request.origin.year + 1)


def _lasting_spread(forecast: Forecast) -> np.ndarray:
    return (forecast.scale * np.sqrt(forecast.lasting)).mean(axis=1) + 1e-9
