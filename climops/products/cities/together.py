"""How the cities vary together, and with the globe."""

import numpy as np

from climops.core.arrays import window
from climops.core.forecast import Forecast, Shocks
from climops.core.joint import Ties
from climops.models.ours.scaled import POOL_PRIOR, YEARS_USED
from climops.models.request import AnnualRequest


def joint_shocks(request: AnnualRequest, ahead: Forecast, draws: int) -> Shocks:
    """For the active series, which are the rows of `ahead`.

    A wrong global trend is felt 1.4 times as strongly in a city. That is the globe's part in its lasting error.
    """
    past = range(request.origin.year - YEARS_USED, request.origin.year + 1)
    values = window(request.values[request.active], request.start, past)
    (globe,) = window(request.history.panels["gistemp"].annual, request.history.panels["gistemp"].start, past)
    from_globe = np.zeros(len(values))
    if request.driver:
        from_globe = POOL_PRIOR[0] * _lasting_spread(request.driver.over(ahead.periods)) / _lasting_spread(ahead)
    return Ties.of(values, globe).shocks(ahead.periods, draws, np.nan_to_num(from_globe).clip(0, 1))


def _lasting_spread(forecast: Forecast) -> np.ndarray:
    return (forecast.scale * np.sqrt(forecast.lasting)).mean(axis=1) + 1e-9
