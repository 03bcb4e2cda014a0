"""Values that are far from what their own series has led one to expect.

Each is compared with the last values that were trusted, never with ones that were held back. So a wrong value
stays wrong however old it gets, a wrong step stays wrong however long it lasts, and a correction passes at once.
"""

import warnings
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.periods import MONTHS_A_YEAR, Step, calendar_month
from climops.sources.validation.rules import Rule, Scope, by_series

SPREADS = 7  # chosen by eye
MIN_CHANGES = 15
SPREADS_PER_MEDIAN_DEVIATION = 1.4826  # for a normal distribution
FIRST_YEARS, MEMORY = 5, 3
BLOCK = 1000  # series that are judged at once, which bounds the memory


class Departures(NamedTuple):
    """Both are `[series, year]`. `excess` is the departure from `expected` over the one that is allowed."""

    expected: np.ndarray
    excess: np.ndarray


def departures(
    values: np.ndarray,
    accepted: np.ndarray,
    drift: np.ndarray,
    allowed: np.ndarray,
    explained: np.ndarray | bool = False,
) -> Departures:
    """What is expected is the last trusted value or, if nearer, the median of three; each moves by `drift` a year.

    `values`, `accepted` and `explained` are `[series, year]`, and `drift` and `allowed` are `[series]`. A value is
    trusted if it is within `allowed` of that. The series goes on from one that is explained. An accepted one may be
    a step or a spike, so the series may go on from it, or from where it was before.
    """
    as_step = _follow(values, accepted | explained, drift, allowed)
    if not accepted.any():
        return as_step
    as_spike = _follow(values, np.broadcast_to(explained, values.shape), drift, allowed)
    return as_step._replace(excess=np.fmin(as_step.excess, as_spike.excess))


def _follow(values: np.ndarray, steps: np.ndarray, drift: np.ndarray, allowed: np.ndarray) -> Departures:
    years = np.arange(values.shape[1])
    steady = values - drift[:, None] * years
    trusted = np.tile(_usual_start(steady), (MEMORY, 1))  # oldest first
    expected = np.empty(values.shape)
    for year in years:
        value = steady[:, year]
        usual, last = np.sort(trusted, axis=0)[MEMORY // 2], trusted[-1]
        expected[:, year] = np.where(np.abs(value - last) < np.abs(value - usual), last, usual)
        is_near = np.abs(value - expected[:, year]) <= allowed
        trusted = np.where(is_near, [*trusted[1:], value], trusted)
        trusted = np.where(steps[:, year] & np.isfinite(value) & ~is_near, value, trusted)
    return Departures(expected + drift[:, None] * years, np.abs(steady - expected) / allowed[:, None])


def median(values: np.ndarray) -> np.ndarray:
    """Of the known values along the last axis; NaN if there are none."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanmedian(values, axis=-1)


def _usual_start(values: np.ndarray) -> np.ndarray:
    """The median of each series' first five values, so that its very first can be wrong too."""
    known = np.isfinite(values)
    series, year = np.nonzero(known & (known.cumsum(axis=1, dtype="int16") <= FIRST_YEARS))
    return pd.Series(values[series, year]).groupby(series).median().reindex(range(len(values))).to_numpy()


def near_earlier_years(least: float, unit: str) -> Rule:
    """A month is judged against the same month of earlier years, and a year against earlier years.

    It may differ by seven spreads of the series' changes from year to year, and always by `least`.
    """

    def measure(rows: pd.DataFrame) -> pd.DataFrame:
        series = by_series(rows, rows.value).ngroup().to_numpy()
        edges = np.searchsorted(series, range(0, series[-1] + 1 + BLOCK, BLOCK))
        return pd.concat([of_block(rows.iloc[at], series[at] % BLOCK) for at in starmap(slice, pairwise(edges))])

    def of_block(rows: pd.DataFrame, series: np.ndarray) -> pd.DataFrame:
        month = np.where(rows.step == Step.MONTH, calendar_month(rows.period), 0)
        year = tidy.years(rows).to_numpy()
        year = year - year.min()
        values = np.full((series.max() + 1, MONTHS_A_YEAR, year.max() + 1), np.nan)
        accepted = np.zeros(values.shape, bool)
        values[series, month, year] = rows.value
        accepted[series, month, year] = rows.accepted

        changes = np.diff(values, prepend=np.nan).reshape(len(values), -1)
        drift = median(changes)
        spread = SPREADS_PER_MEDIAN_DEVIATION * median(np.abs(changes - drift[:, None]))
        is_long_enough = np.isfinite(changes).sum(axis=1) >= MIN_CHANGES
        allowed = np.where(is_long_enough, np.maximum(SPREADS * spread, least), np.nan)
        by_month = (len(values) * MONTHS_A_YEAR, -1)
        found = departures(
            values.reshape(by_month),
            accepted.reshape(by_month),
            drift.repeat(MONTHS_A_YEAR),
            allowed.repeat(MONTHS_A_YEAR),
        )
        at = series * MONTHS_A_YEAR + month, year
        return pd.DataFrame({"measure": found.excess[at], "expected": found.expected[at]}, rows.index)

    fault = (
        f"{{row.series}} {{row.variable}} is {{row.value:g}} in {{period}}, where earlier years lead one to expect "
        f"about {{row.expected:.1f}} {unit}"
    )
    return Rule("Departure from earlier years", measure, None, 1, fault, Scope.VALUE, waivable=True)
