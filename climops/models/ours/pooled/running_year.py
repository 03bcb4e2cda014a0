"""Carbon Monitor's growth so far this year, as evidence about the whole year."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from climops.core.arrays import last_index, last_known, nanmean, split_years
from climops.core.forecast import Forecast
from climops.core.periods import MONTHS_A_YEAR, Step
from climops.models.ours.pooled.habit import robust_filter
from climops.models.request import AnnualRequest

# Chosen by eye.
USUAL_MISS = 0.75  # of a forecast that has no monthly data, in volatilities
USUAL_MISS_WORTH = 2  # years of measured errors
MONTHS_TO_JUDGE_BY = 10


class Signal(NamedTuple):
    """`growth` and the `share` of the year that it covers are `[series, period]`. With a share of 0 it is not used.

    `miss` is `[series, 1]`: how far Carbon Monitor's figure for a whole year is expected to lie from EIA's.
    """

    growth: np.ndarray
    share: np.ndarray
    miss: np.ndarray


def signal(request: AnnualRequest) -> Signal:
    """A series gets none if its past years, as first issued, missed by more than a forecast does without them."""
    so_far = _by_month(request, "growth", request.periods)
    past = _by_month(request, "first_growth", range(request.start, request.start + request.values.shape[1]))
    misses = np.abs(last_known(past[..., MONTHS_TO_JUDGE_BY - 1 :]) - request.values)
    usual = USUAL_MISS * robust_filter(request.values).volatility[:, -1]
    has_failed = nanmean(misses, axis=1) > usual
    miss = (np.nansum(misses, axis=1) + USUAL_MISS_WORTH * usual) / (np.isfinite(misses).sum(axis=1) + USUAL_MISS_WORTH)
    share = (last_index(np.isfinite(so_far)) + 1) / MONTHS_A_YEAR
    return Signal(np.nan_to_num(last_known(so_far)), np.where(has_failed[:, None], 0, share), miss[:, None])


def updated(forecast: Forecast, seen: Signal) -> Forecast:
    """The months that were seen make up their `share` of the year's variance, and are seen with an error:

    weight = share * scale² / (scale² + share * miss²)
    centre += weight * (growth - centre)
    scale² *= 1 - weight
    """
    weight = seen.share * forecast.scale**2 / (forecast.scale**2 + seen.share * seen.miss**2)
    centre = forecast.centre + weight * (seen.growth - forecast.centre)
    return replace(forecast, centre=centre, scale=forecast.scale * np.sqrt(1 - weight))


def _by_month(request: AnnualRequest, variable: str, years: range) -> np.ndarray:
    """`[series, year, calendar month]`."""
    values = np.full((len(request.keys), len(years), MONTHS_A_YEAR), np.nan)
    if panel := request.history.panels.get("carbon_monitor"):
        row = pd.Index(request.keys.series).get_indexer(panel.keys.series)
        wanted = (row >= 0) & (panel.keys.variable == variable).to_numpy()
        values[row[wanted]] = split_years(panel.months(Step.MONTH.covering(years)))[wanted]
    return values
