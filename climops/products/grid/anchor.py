"""A global grid's mean moves with the global forecast, which has newer data and a longer track record."""

import numpy as np
import pandas as pd

from climops.core.arrays import by_calendar_month, nanmean, split_years
from climops.core.forecast import Forecast
from climops.core.periods import MONTHS_A_YEAR, Step, calendar_month
from climops.models.cells import NORMAL_MONTHS, Normal
from climops.models.request import GridRequest

# Chosen by eye.
GLOBAL_SHARE = 0.8  # of the globe, which a grid has to cover
GAP_MONTHS = 36  # the grid keeps its mean distance from GISTEMP over these


def shift(request: GridRequest, blend: Forecast) -> np.ndarray | float:
    """`[month]`: what is added to every cell. It is the same through a year's months that GISTEMP has yet to see."""
    if request.driver is None or _share_of_globe(request) < GLOBAL_SHARE:
        return 0
    future = request.periods
    past = range(future.start - NORMAL_MONTHS, future.start)
    months = np.arange(past.start, future.stop)
    anomaly = np.c_[request.observed(past), blend.centre] - Normal.of(request.cells).mean[:, calendar_month(months)]
    area = request.area @ np.isfinite(anomaly)
    own = request.area @ np.nan_to_num(anomaly) / np.where(area > 0, area, np.nan)
    globe, is_open = _globe(request, request.driver, months)

    difference = own - globe
    seasons = nanmean(by_calendar_month(difference[: len(past)], past.start), axis=0)
    before, ahead = np.split(difference - seasons[calendar_month(months)], [len(past)])
    excess = pd.Series(ahead - nanmean(before[-GAP_MONTHS:], axis=0))
    block = np.where(is_open, -Step.MONTH.year(months), months)[len(past) :]
    return -excess.groupby(block).transform("mean").fillna(0).to_numpy()


def _globe(request: GridRequest, driver: Forecast, months: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """GISTEMP's months, and which of them are open. Those have the mean that gives their year its forecast."""
    years = range(Step.MONTH.year(months[0]), Step.MONTH.year(months[-1]) + 1)
    every_month = Step.MONTH.covering(years)
    observed = split_years(request.history.panels["gistemp"].months(every_month)[0])
    is_open = np.isnan(observed)
    rest = MONTHS_A_YEAR * driver.over(years).centre[0] - np.nansum(observed, axis=1)
    filled = np.where(is_open, (rest / is_open.sum(axis=1).clip(1))[:, None], observed)
    return filled.ravel()[months - every_month.start], is_open.ravel()[months - every_month.start]


def _share_of_globe(request: GridRequest) -> float:
    if not request.grid.wraps:
        return 0
    between_latitudes = np.ptp(np.sin(np.deg2rad(request.grid.latitude))) / 2
    return between_latitudes * np.average(request.active, weights=request.keys.area)
