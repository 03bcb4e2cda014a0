"""El Niño's index, forecast from its state at the same time of year in all earlier years."""

from typing import NamedTuple

import numpy as np

from climops.core.arrays import last_index, recurred
from climops.core.history import History
from climops.core.periods import MONTHS_A_YEAR

MIN_YEARS = 12
HORIZON_MONTHS = 30  # chosen by eye
TENDENCY_MONTHS = 3


class EnsoPath(NamedTuple):
    """Both arrays run over the months that were asked for.

    Attributes:
        values: `[month]`: the index, observed and then forecast.
        errors: `[past year, month]`: what the same forecast missed by in each past year; zero where observed.
    """

    values: np.ndarray
    errors: np.ndarray


def lagged(values: np.ndarray, months: float) -> np.ndarray:
    """The slow response to monthly values: `y[t] = k y[t-1] + (1 - k) x[t]`, with `k = exp(-1 / months)`."""
    kept = np.exp(-1 / months)
    return recurred((1 - kept) * values, [kept])


def enso_path(history: History, months: range) -> EnsoPath:
    """All zeros when there is no index."""
    index = history.panels["enso"].months(months)[0] if history.has("enso") else np.full(len(months), np.nan)
    return continued(index)


def continued(index: np.ndarray) -> EnsoPath:
    """`x[now + lead] = a x[now] + b (x[now] - x[now - 3]) + c x[now - 12]`, by a ridge regression for each lead.

    `now` is the last known month, and the cases are the same calendar month of every earlier year.
    """
    now = int(last_index(np.isfinite(index)))
    starts = np.arange(now - MONTHS_A_YEAR, MONTHS_A_YEAR, -MONTHS_A_YEAR)
    starts = starts[np.isfinite(index[starts - MONTHS_A_YEAR])]
    if len(starts) < MIN_YEARS:
        return EnsoPath(np.zeros(len(index)), np.zeros((1, len(index))))
    path = np.nan_to_num(index)

    def state(at: np.ndarray) -> np.ndarray:
        return np.column_stack([path[at], path[at] - path[at - TENDENCY_MONTHS], path[at - MONTHS_A_YEAR]])

    # Beyond the horizon the forecast is zero, so its error is the index itself. Where a past year's lead runs
    # off the record, the record starts again.
    leads = np.arange(1, len(index) - now)
    earliest = starts[-1]
    errors = path[earliest + (starts[:, None] + leads - earliest) % (now + 1 - earliest)]
    for lead in leads[:HORIZON_MONTHS]:
        verified = starts + lead <= now
        x, y = state(starts[verified]), path[starts[verified] + lead]
        effects = np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ y)
        errors[verified, lead - 1] = y - x @ effects
        path[now + lead] = (state(np.array([now])) @ effects)[0]
    return EnsoPath(path, np.pad(errors, ((0, 0), (now + 1, 0))))
