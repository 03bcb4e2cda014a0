"""Some past forecasts beside their outcomes, for a track record that can be seen."""

import numpy as np
import pandas as pd

from climops.core.forecast import Forecast
from climops.models.request import Request

LEADS = (1, 5)
MOST_SERIES = 600


def of_origin(request: Request, forecast: Forecast, observed: np.ndarray) -> pd.DataFrame:
    """`forecast` begins with the year after the origin."""
    rows = np.flatnonzero(request.active)[:MOST_SERIES]
    years = [lead - 1 for lead in LEADS if lead <= len(forecast.periods)]
    bands = forecast.rows(rows).quantiles([0.05, 0.5, 0.95])[:, years]
    leads = np.tile(years, len(rows)) + 1
    columns = {name: request.keys[name].to_numpy()[rows].repeat(len(years)) for name in ("series", "variable")}
    columns |= {"lead": leads, "year": forecast.periods.start + leads - 1}
    columns |= dict(zip(("q05", "q50", "q95"), bands.reshape(-1, 3).T, strict=True))
    return pd.DataFrame(columns | {"observed": observed[rows][:, years].ravel()}).dropna()
