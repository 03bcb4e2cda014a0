"""Each city's annual mean under each scenario."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from climops.core.forecast import even_normals
from climops.core.ssps import CURRENT
from climops.products.scenarios.tables import milestones
from climops.products.shared.odds import bands
from climops.products.shared.saved import SavedForecast

DRAWS = 512
CITIES_PER_BATCH = 2000


def tables(cities: SavedForecast, warming: Mapping[str, pd.DataFrame]) -> list[pd.DataFrame]:
    """`city = its last forecast + slope * (the globe - the globe's last forecast) + its own error`.

    Its own error is what its forecast has beyond the globe's part. `warming` is `[year, draw]` by scenario.
    """
    decade, rows = cities.forecast.periods, []
    own_error, slope_error, globe_error = even_normals(3, DRAWS)
    globe_ranks = (globe_error.argsort().argsort() + 0.5) / DRAWS
    slope, slope_spread = (cities.extras[name][:, None] for name in ("slope", "slope_spread"))
    for year in milestones(decade):
        last_year = min(year, decade[-1])
        city, globe = cities.forecast.over(range(last_year, last_year + 1)), warming[CURRENT].loc[last_year]
        own_spread = np.sqrt((city.scale**2 - slope**2 * globe.var()).clip(0))
        for scenario, paths in warming.items():
            further = np.quantile(paths.loc[year], globe_ranks) - globe.mean()
            for first in range(0, len(cities.series), CITIES_PER_BATCH):
                some = slice(first, first + CITIES_PER_BATCH)
                draws = city.mean[some] + own_spread[some] * own_error
                draws += (slope[some] + slope_spread[some] * slope_error) * further
                labels = {"series": cities.series[some], "variable": "tmean", "scenario": scenario, "year": year}
                rows.append(pd.DataFrame(labels).join(bands(draws)).dropna())
    return rows
