"""Warming since 1850-1900, and when it passes the Paris Agreement's limits."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from climops.core.arrays import window
from climops.core.forecast import QUANTILES
from climops.core.history import History
from climops.products.global_mean.headline import Crossing

# The WMO's tie: 1981-2010 lies 0.69 °C above 1850-1900, with a 90% range of 0.54 to 0.78.
TIE_YEARS, TIE_WARMING = range(1981, 2011), 0.69
TIE_SPREAD = 0.12 / ndtri(0.95)
TIE_ANOMALY = 0.42  # GISTEMP's mean of those years, for origins at which they are not over
LIMITS = (1.5, 2.0)
MEAN_YEARS = 20
NEVER = 9999


def offset(history: History) -> float:
    """Warming less the anomaly: `0.69 - mean(anomaly of 1981-2010)`."""
    gistemp = history.panels["gistemp"]
    tie = window(gistemp.annual, gistemp.start, TIE_YEARS).mean()
    return TIE_WARMING - (float(tie) if np.isfinite(tie) else TIE_ANOMALY)


def long_term(paths: pd.DataFrame) -> pd.DataFrame:
    """`mean(warming[t - 9 … t + 10])`, with each draw's own error in the 1850-1900 level. Both are `[year, draw]`."""
    totals = paths.cumsum()
    means = (totals - totals.shift(MEAN_YEARS)).shift(-MEAN_YEARS // 2).dropna() / MEAN_YEARS
    errors = TIE_SPREAD * ndtri((np.arange(paths.shape[1]) + 0.5) / paths.shape[1])
    return means + np.random.default_rng(0).permutation(errors)


def first_year_above(values: pd.DataFrame, limit: float) -> pd.Series:
    """By draw."""
    is_above = values > limit
    return is_above.idxmax().where(is_above.any(), NEVER)


def crossing(values: pd.DataFrame, limit: float, scenario: str | None = None) -> Crossing:
    first_year = first_year_above(values, limit)
    years = {name: first_year.quantile(QUANTILES[name], "nearest") for name in ("q05", "q50", "q95")}
    known = {name: None if year == NEVER else int(year) for name, year in years.items()}
    return Crossing(above=limit, known_to=values.index[-1], scenario=scenario, **known)
