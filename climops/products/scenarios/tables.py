"""Paths of warming as tables."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from climops.core.forecast import QUANTILES, Forecast
from climops.core.ssps import LAST_SCENARIO_YEAR
from climops.products.global_mean.warming import first_year_above
from climops.products.shared.odds import as_published, bands

MAIN_FILE, ODDS_FILE = "scenarios.csv", "scenarios_odds.csv"
BUDGETS_FILE, LEVELS_FILE = "scenarios_budgets.csv", "scenarios_warning_levels.csv"
MILESTONES = (2050, LAST_SCENARIO_YEAR)


def milestones(decade: range) -> list[int]:
    return [year for year in MILESTONES if year >= decade.start]


def yearly_bands(paths: pd.DataFrame, **labels: object) -> pd.DataFrame:
    """From `[year, draw]`."""
    return pd.DataFrame({**labels, "year": paths.index}).join(bands(paths.to_numpy()))


def as_forecast(rows: pd.DataFrame, forecast: Forecast) -> pd.DataFrame:
    """`yearly_bands` whose first years have the forecast's exact bands, where the draws only come near them."""
    exact = np.column_stack([forecast.mean[0], forecast.quantiles(list(QUANTILES.values()))[0]])
    rows.loc[rows.year.isin(forecast.periods), ["mean", *QUANTILES]] = exact
    return rows


def odds_of_passing(long_term: Mapping[str, pd.DataFrame], limits: Iterable[float], decade: range) -> pd.DataFrame:
    """For each scenario, limit and year, the odds that the 20-year mean has passed the limit by then."""
    years, found = np.arange(decade.start, LAST_SCENARIO_YEAR + 1), []
    for limit in limits:
        for scenario, means in long_term.items():
            odds = (first_year_above(means, limit).to_numpy() <= years[:, None]).mean(axis=1)
            found.append(
                pd.DataFrame({"scenario": scenario, "above": limit, "year": years, "odds": as_published(odds)})
            )
    return pd.concat(found)
