"""The worst misses of a hindcast, for its track record."""

from collections.abc import Iterable

import numpy as np

from climops.core.forecast import Forecast
from climops.core.outlook import Miss
from climops.models.request import Request

SHOWN = 5


def of_origin(request: Request, forecast: Forecast, observed: np.ndarray) -> list[Miss]:
    """Each year's worst, among the series that are judged and outside their 90% band."""
    low, high = forecast.outer_band()
    beyond = np.fmax(low - observed, observed - high) / np.where(high > low, high - low, np.nan)
    beyond = np.nan_to_num(beyond) * request.judged[:, None]
    return [
        Miss(
            series=request.keys.series.iloc[row],
            variable=request.keys.variable.iloc[row],
            origin=request.origin.year,
            year=forecast.periods[year],
            q05=low[row, year],
            q95=high[row, year],
            observed=observed[row, year],
            beyond=beyond[row, year],
        )
        for year, row in enumerate(beyond.argmax(axis=0))
        if beyond[row, year] > 0
    ]


def worst(misses: Iterable[Miss]) -> list[Miss]:
    """A year that many origins missed is shown once."""
    by_year: dict[int, Miss] = {}
    for miss in sorted(misses, key=lambda miss: -miss.beyond):
        by_year.setdefault(miss.year, miss)
    return list(by_year.values())[:SHOWN]
