"""Plain forecasts that the others have to beat."""

import numpy as np
from scipy.special import ndtr

from climops.core.forecast import NORMAL_SCORES, Forecast
from climops.core.history import nanmean
from climops.models.base import Fit, Task
from climops.models.ours import seasonal
from climops.models.part_year import from_centre


def persistence(task: Task, fit: Fit) -> Forecast:
    """The last value."""
    return from_centre(task, task.recent[:, -1:], drift=0.5)


def drift(task: Task, fit: Fit) -> Forecast:
    """The last value, continued along the line from the first."""
    first = np.isfinite(task.values).argmax(axis=1)
    rise = task.recent[:, -1] - task.values[np.arange(len(first)), first]
    slope = rise / (task.last - task.start - first).clip(1)
    return from_centre(task, task.recent[:, -1:] + slope[:, None] * task.leads, drift=0.5)


def normal(task: Task, fit: Fit) -> Forecast:
    """The mean of the last 30 years."""
    return from_centre(task, nanmean(task.recent, 1)[:, None], drift=0.5)


def trend(task: Task, fit: Fit) -> Forecast:
    """The least-squares line through the last 30 years."""
    values = task.recent
    time = np.arange(1 - values.shape[1], 1) + 0 * values
    middle = nanmean(time, 1)[:, None]
    spread = np.nansum((time - middle) ** 2, axis=1, keepdims=True) + 1e-9
    slope = np.nansum((time - middle) * values, axis=1, keepdims=True) / spread
    return from_centre(task, nanmean(values, 1)[:, None] + slope * (task.leads - middle))


def climatology(task: Task, fit: Fit) -> Forecast:
    """Each past year's value is as likely as any other. For months, the normal of up to 30 years."""
    if task.months == 1:
        return seasonal.around(task)
    ordered = np.sort(task.observed(task.target.years), axis=1)
    count = np.isfinite(ordered).sum(axis=1, keepdims=True)
    # Between the ranks rather than on them, so that the distribution has no steps.
    rank = (ndtr(NORMAL_SCORES) * count - 0.5).clip(0, (count - 1).clip(0))
    below, above = (np.take_along_axis(ordered, side(rank).astype(int), axis=1) for side in (np.floor, np.ceil))
    quantiles = below + (above - below) * (rank % 1)
    centre = quantiles[:, [len(NORMAL_SCORES) // 2]]
    scale = np.diff(quantiles[:, np.searchsorted(NORMAL_SCORES, [-1, 1])]) / 2 + 1e-4
    shape = np.nan_to_num((quantiles - centre) / scale) + 1e-6 * NORMAL_SCORES
    everywhere = np.ones(task.leads.shape)
    return Forecast(task.periods, centre * everywhere, scale * everywhere, 0.1 * everywhere, shape)
