"""The levels and emissions that given fuel growth would bring."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from climops.core.errors import ClimopsError
from climops.core.forecast import Forecast, student_shape
from climops.models.request import AnnualRequest
from climops.products.warning import fuels, tables
from climops.products.warning.paths import Paths
from climops.skill.ensemble import Ensemble
from climops.sources.providers.eia.carbon import FOSSIL

LARGEST_GROWTH = 0.5

FuelGrowth = Mapping[str, float | Sequence[float]]


def scenario(ensemble: Ensemble[AnnualRequest], series: str, growth: FuelGrowth, decade: range) -> pd.DataFrame:
    """Up to the decade the published estimates stand. Within it, only the error of the fuel accounts remains."""
    request, published = ensemble.request, ensemble.published
    row = list(request.keys.series).index(series)
    accounts = fuels.best_accounts(
        request.history.panels["eia"], series, request.target.annual[row], request.target.years
    )
    usual = dict(zip(FOSSIL, accounts.recent_growth, strict=True))
    rates = {fuel: _yearly(fuel, growth.get(fuel, usual[fuel]), len(decade)) for fuel in FOSSIL}

    centre = np.full((len(request.keys), len(decade)), np.nan)
    centre[row] = co2_growth(accounts.shares, np.array(list(rates.values()))) + accounts.bias
    spread = np.full(centre.shape, accounts.spread)
    assumed = Forecast(decade, centre, spread, np.zeros(centre.shape), student_shape(fuels.TAIL)).over(
        published.periods
    )
    forecast = published.overruled(assumed)
    rows = tables.levels(request, forecast.only(np.isfinite(assumed.centre)))
    paths = Paths.of(request, forecast, decade[-1], (request.keys.series == series).to_numpy())
    return tables.with_emissions(rows, paths).assign(kind="what-if", basis="what-if", **rates)


def co2_growth(shares: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """The yearly growth of `Σ share * Π(1 + rate)`, from `[fuel]` and `[fuel, year]`."""
    emitted = shares @ np.cumprod(1 + rates, axis=1)
    return emitted / np.r_[1, emitted[:-1]] - 1


def _yearly(fuel: str, given: float | Sequence[float], years: int) -> np.ndarray:
    rates = np.atleast_1d(np.asarray(given, float))
    if not 1 <= len(rates) <= years or not (np.abs(rates) <= LARGEST_GROWTH).all():
        raise ClimopsError(f"Give 1 to {years} growth rates for {fuel}, each within ±{LARGEST_GROWTH:.0%} a year.")
    return np.pad(rates, (0, years - len(rates)), mode="edge")
