"""Figures as people read them, the same in alerts, the terminal and the report."""

from collections.abc import Iterable
from itertools import groupby


def percent(odds: float) -> str:
    """Only what is certain is shown as 0% or 100%."""
    if 0 < odds < 0.01:
        return "<1%"
    return ">99%" if 0.99 < odds < 1 else f"{odds:.0%}"


def year_spans(years: Iterable[int]) -> str:
    """`2027-2029, 2031`."""
    runs = [
        [year for _, year in run] for _, run in groupby(enumerate(sorted(set(years))), lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
