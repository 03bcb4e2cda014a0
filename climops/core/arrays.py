"""Small operations on arrays that have gaps. Time is the last axis unless a docstring says otherwise."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dtbtrs

from climops.core.periods import MONTHS_A_YEAR, calendar_month


def nanmean(values: np.ndarray, axis: int) -> np.ndarray:
    """The mean of the known values. It is NaN, without a warning, where there is nothing to average."""
    count = np.isfinite(values).sum(axis)
    return np.nansum(values, axis) / np.where(count, count, np.nan)


def last_index(known: np.ndarray) -> np.ndarray:
    """The last position along the last axis that is true, or -1."""
    return np.where(known, np.arange(known.shape[-1]), -1).max(axis=-1, initial=-1)


def last_known(values: np.ndarray) -> np.ndarray:
    """The last value along the last axis that is not NaN, or NaN."""
    return np.take_along_axis(values, last_index(np.isfinite(values))[..., None], axis=-1)[..., 0]


def window(values: np.ndarray, start: int, periods: range) -> np.ndarray:
    """The given periods of an array whose first period is `start`, with NaN where it does not reach."""
    result = np.full((*values.shape[:-1], len(periods)), np.nan, values.dtype)
    first = max(start, periods.start)
    stop = min(start + values.shape[-1], periods.stop)
    if first < stop:
        result[..., first - periods.start : stop - periods.start] = values[..., first - start : stop - start]
    return result


def interpolated(table: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The last axis of `table` at fractional positions, which are NaN if those are. Other axes broadcast.

    Beyond its ends, the table's first or last value holds.
    """
    last = table.shape[-1] - 1
    positions = positions.clip(0, last)
    below = np.floor(np.fmin(positions, last - 1))
    starts = np.arange(0, table.size, last + 1).reshape(*table.shape[:-1], 1)
    flat = starts + below.astype(np.intp)  # much faster than indexing along an axis
    values = table.take(flat)
    return values + (table.take(flat + 1) - values) * (positions - below)


def recurred(shocks: np.ndarray, memory: ArrayLike) -> np.ndarray:
    """`x[t] = shocks[t] + Σ memory[k] x[t - 1 - k]`, from rest. SciPy's filter for this takes a second to import."""
    length = shocks.shape[-1]
    diagonals = np.tile(np.r_[1, -np.asarray(memory)][:, None], length)
    solved, _ = dtbtrs(diagonals, shocks.reshape(-1, length).T, uplo="L")
    return solved.T.reshape(shocks.shape)


def split_years(monthly: np.ndarray) -> np.ndarray:
    """Whole years of `[..., month]` as `[..., year, calendar month]`."""
    return monthly.reshape(*monthly.shape[:-1], -1, MONTHS_A_YEAR)


def by_calendar_month(monthly: np.ndarray, start: int) -> np.ndarray:
    """`[..., month]` from any month `start`, as `[..., year, calendar month]`. Part years are padded with NaN."""
    before = calendar_month(start)
    after = calendar_month(-(start + monthly.shape[-1]))
    padding = [(0, 0)] * (monthly.ndim - 1) + [(before, after)]
    return split_years(np.pad(monthly, padding, constant_values=np.nan))


def annual_means(monthly: np.ndarray) -> np.ndarray:
    """Whole years of `[..., month]` as `[..., year]`."""
    return split_years(monthly).mean(axis=-1)


def yearly_growth(levels: np.ndarray) -> np.ndarray:
    """`g[t] = (x[t] - x[t-1]) / x[t-1]`. It is NaN in the first year, and after a level that is not positive."""
    before = np.roll(levels, 1, axis=-1)
    return np.diff(levels, prepend=np.nan) / np.where(before > 0, before, np.nan)
