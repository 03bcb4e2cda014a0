"""Forecasts of growth as levels, as tonnes, and as a list of countries."""

import numpy as np
import pandas as pd

from climops.core.forecast import BANDS, Forecast
from climops.core.tiers import ODDS, median_level
from climops.models.request import AnnualRequest
from climops.products.shared.annual import forecast_rows
from climops.products.warning.spec import MIN_YEARS, TINY_MEGATONNES, megatonnes
from climops.sources.providers.cities.places import country_names

TONNES = {"mt_q05": 0.05, "mt_q50": 0.5, "mt_q95": 0.95}
STEEPEST_FALL = -0.99  # a path that reached zero could never recover


def levels(request: AnnualRequest, forecast: Forecast) -> pd.DataFrame:
    scale = request.history.scale
    certain = np.eye(len(ODDS))[scale.level(forecast.centre) - 1]
    odds = np.where(forecast.scale[..., None] == 0, certain, scale.odds(forecast))  # [series, year, level]
    by_level = {name: odds[..., position] for position, name in enumerate(ODDS)}
    rows = forecast_rows(request.keys, forecast, level=median_level(odds), **by_level)
    rows[BANDS] = rows[BANDS].clip(lower=-1)  # emissions cannot fall by more than all
    return rows.drop(columns="variable")


def emissions(request: AnnualRequest, forecast: Forecast, last_year: int) -> pd.DataFrame:
    """Million tonnes, indexed by series and year."""
    years = range(request.start, last_year + 1)
    observed = request.history.panels["eia"].annual_of("co2", request.keys.series, years)
    growth = forecast.over(range(request.periods.start, years.stop)).trajectories()
    index = pd.MultiIndex.from_product([request.keys.series, years], names=["series", "year"])
    return pd.DataFrame(compounded(observed, growth).reshape(len(index), -1), index, list(TONNES)).round(3)


def compounded(observed: np.ndarray, growth: np.ndarray) -> np.ndarray:
    """`[series, year, quantile]` of `x[t] = x[t-1] (1 + growth[t])`, along each draw. An observation resets it.

    `observed` is `[series, year]`, and `growth` is `[series, year, draw]` for the last of those years.
    """
    first_forecast = observed.shape[1] - growth.shape[1]
    quantiles = np.repeat(observed[..., None], len(TONNES), axis=2)
    paths = observed[:, [first_forecast - 1]]
    for year in range(first_forecast, observed.shape[1]):
        grown = paths * (1 + growth[:, year - first_forecast].clip(STEEPEST_FALL))
        paths = np.where(np.isnan(observed[:, [year]]), grown, observed[:, [year]])
        quantiles[:, year] = np.quantile(paths, list(TONNES.values()), axis=1).T
    return quantiles


def countries(request: AnnualRequest) -> pd.DataFrame:
    size, years = megatonnes(request), np.isfinite(request.target.annual).sum(axis=1)
    notes = {
        f"No forecast: fewer than {MIN_YEARS} years of growth": years < MIN_YEARS,
        "No forecast: the series has ended": ~request.active,
        f"Under {TINY_MEGATONNES} Mt a year: growth is largely rounding": size < TINY_MEGATONNES,
    }
    names = request.keys.series.map(country_names()).fillna(request.keys.series)
    note = np.select(list(notes.values()), list(notes), "")
    return request.keys[["series"]].assign(name=names, megatonnes=size, years=years, note=note)
