"""Telling an annual forecast what the first months of its year have already shown."""

from dataclasses import replace

import numpy as np

from climops.core.forecast import Forecast
from climops.core.history import nanmean
from climops.models.base import RECENT_YEARS, Task

MIN_YEARS = 10


def with_part_year(task: Task, forecast: Forecast) -> Forecast:
    """Move the running year toward its observed months, as far as the same months have been a guide before."""
    rows = np.flatnonzero(np.isfinite(task.part_year).any(axis=1) & task.active & (task.leads == 1).any(axis=1))
    if task.target.monthly is None or not len(rows):
        return forecast
    seen, column = np.isfinite(task.part_year[rows]), task.last[rows] + 1 - task.periods.start
    years = (task.last[rows, None] - task.target.start + np.arange(1 - RECENT_YEARS, 1)).clip(-1)
    past = np.where(years[..., None] >= 0, task.target.monthly[rows[:, None], years], np.nan)
    whole, part = past.mean(axis=2), (past * seen[:, None]).sum(axis=2) / seen.sum(axis=1)[:, None]
    # Year-to-year changes, so that the trend does not pass for skill.
    whole_change, part_change = np.diff(whole), np.diff(part)
    slope = nanmean(whole_change * part_change, 1) / (nanmean(part_change**2, 1) + 1e-12)
    left = nanmean((whole_change - slope[:, None] * part_change) ** 2, 1) / 2
    so_far = nanmean(task.part_year[rows], 1) + nanmean(whole - part, 1)

    enough = np.isfinite(whole_change).sum(axis=1) >= MIN_YEARS
    at, slope, left, so_far = (rows[enough], column[enough]), slope[enough], left[enough], so_far[enough]
    centre, scale, lasting = forecast.centre.copy(), forecast.scale.copy(), forecast.lasting.copy()
    unsettled = (1 - slope) ** 2 * lasting[at] * scale[at] ** 2
    centre[at] += slope * (so_far - centre[at])
    scale[at] = np.sqrt(left + unsettled + 1e-12)
    lasting[at] = unsettled / scale[at] ** 2
    return replace(forecast, centre=centre, scale=scale, lasting=lasting)


def from_centre(task: Task, centre: np.ndarray, drift: np.ndarray | float = 0.1) -> Forecast:
    """A forecast for a model that gives only a central value.

    The spread is a first guess, with `drift` noise variances added for each year of lead. The hindcast then
    rescales it by the model's own past errors.
    """
    years = task.leads.clip(1) * task.months / 12
    forecast = Forecast.normal(task.periods, centre, task.noise**2, task.noise**2 * drift * years)
    return with_part_year(task, forecast)
