"""Forecasts that anyone could make by hand."""

import numpy as np
from scipy.special import ndtr

from climops.core.arrays import nanmean
from climops.core.forecast import NORMAL_SCORES, Forecast
from climops.core.grid import Cells
from climops.models.cells import Normal, SampleForecast
from climops.models.model import CheapModel
from climops.models.part_year import from_centre
from climops.models.request import AnnualRequest, GridRequest

FAST_DRIFT = 0.5  # a forecast that ignores the trend goes wrong quickly; see `from_centre`


def persistence(request: AnnualRequest) -> Forecast:
    """`x[last]`."""
    return from_centre(request, request.recent[:, -1:], FAST_DRIFT)


def drift(request: AnnualRequest) -> Forecast:
    """`x[last] + lead * (x[last] - x[first]) / (last - first)`."""
    first = np.isfinite(request.values).argmax(axis=1)
    rise = request.recent[:, -1] - request.values[np.arange(len(first)), first]
    slope = rise / (request.last - request.start - first).clip(1)
    return from_centre(request, request.recent[:, -1:] + slope[:, None] * request.leads, FAST_DRIFT)


def normal(request: AnnualRequest) -> Forecast:
    """The mean of the last 30 years."""
    return from_centre(request, nanmean(request.recent, axis=1)[:, None], FAST_DRIFT)


def trend(request: AnnualRequest) -> Forecast:
    """`mean(x) + b (t - mean(t))`, with `b = cov(t, x) / var(t)` over the last 30 years."""
    values = request.recent
    time = np.where(np.isfinite(values), np.arange(1 - values.shape[1], 1), np.nan)
    mean_time = nanmean(time, axis=1)[:, None]
    sum_of_squares = np.nansum((time - mean_time) ** 2, axis=1, keepdims=True) + 1e-9
    slope = np.nansum((time - mean_time) * values, axis=1, keepdims=True) / sum_of_squares
    return from_centre(request, nanmean(values, axis=1)[:, None] + slope * (request.leads - mean_time))


def climatology(request: AnnualRequest) -> Forecast:
    """Each past year is as likely as any other: of `n` sorted values, quantile `p` is the one at `p n - 1/2`."""
    ordered = np.sort(request.observed(request.target.years), axis=1)
    count = np.isfinite(ordered).sum(axis=1, keepdims=True)
    # Between the ranks rather than on them, so that the distribution has no steps.
    rank = (ndtr(NORMAL_SCORES) * count - 0.5).clip(0, (count - 1).clip(0))
    below = np.take_along_axis(ordered, np.floor(rank).astype(int), axis=1)
    above = np.take_along_axis(ordered, np.ceil(rank).astype(int), axis=1)
    quantiles = below + (above - below) * (rank % 1)

    median = quantiles[:, [len(NORMAL_SCORES) // 2]]
    scale = np.diff(quantiles[:, np.searchsorted(NORMAL_SCORES, [-1, 1])]) / 2 + 1e-4
    shape = np.nan_to_num((quantiles - median) / scale) + 1e-6 * NORMAL_SCORES  # strictly rising
    every_year = np.ones(request.leads.shape)
    return Forecast(request.periods, median * every_year, scale * every_year, 0.1 * every_year, shape[:, None])


def monthly_climatology(request: GridRequest) -> SampleForecast:
    """Each calendar month's mean over up to 30 years."""
    months = request.periods

    def of_cells(cells: Cells) -> Forecast:
        return Normal.of(cells).forecast(months)

    return SampleForecast.of(of_cells(request.cells), of_cells)


PERSISTENCE = CheapModel("persistence", "The last value", persistence)
DRIFT = CheapModel("drift", "The last value plus the mean change", drift)
NORMAL = CheapModel("normal", "The mean of the last 30 years", normal)
TREND = CheapModel("trend", "The line through the last 30 years", trend)
CLIMATOLOGY = CheapModel("climatology", "The distribution of all past years", climatology)
MONTHLY_CLIMATOLOGY = CheapModel("climatology", "Each month's mean of the last 30 years", monthly_climatology)
