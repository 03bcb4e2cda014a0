"""Warming since 1850-1900, and when it passes the Paris Agreement's limits."""

import numpy as np
import pandas as pd

from climops.core.forecast import QUANTILES, Forecast
from climops.models.request import AnnualRequest
from climops.products.global_mean.headline import Crossing

# The WMO's tie: 1981-2010 lies 0.69 °C above 1850-1900.
TIE_YEARS, TIE_WARMING = range(1981, 2011), 0.69
TIE_ANOMALY = 0.42  # GISTEMP's mean of those years, for origins at which they are not over
LIMITS = (1.5, 2.0)
MEAN_YEARS = 20
NEVER = 9999


def offset(request: AnnualRequest) -> float:
    """Warming less the anomaly: `0.69 - mean(anomaly of 1981-2010)`."""
    tie = request.observed(TIE_YEARS).mean()
    return TIE_WARMING - (float(tie) if np.isfinite(tie) else TIE_ANOMALY)


def crossings(warming: Forecast, draws: int) -> list[Crossing]:
    """The first year `t` of each trajectory with `mean(warming[t - 9 … t + 10]) > limit`."""
    paths = pd.DataFrame(warming.trajectories(draws)[0], index=warming.periods)  # year by draw
    means = paths.rolling(MEAN_YEARS).mean().shift(-MEAN_YEARS // 2).dropna()
    found = []
    for limit in LIMITS:
        is_above = means > limit
        first_year = is_above.idxmax().where(is_above.any(), NEVER)
        years = {name: first_year.quantile(QUANTILES[name], "nearest") for name in ("q05", "q50", "q95")}
        known = {name: None if year == NEVER else int(year) for name, year in years.items()}
        found.append(Crossing(above=limit, known_to=means.index[-1], **known))
    return found
