"""Daily values as plain arrays. A thousand cities have too many days for a table with a row for each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from climops.core.arrays import window


@dataclass(frozen=True)
class DayRun:
    """One provider's days of one series.

    Attributes:
        values: From the day `start` on, with NaN for a day that is missing.
        arrival: Where the runs of several files overlap, the higher one replaces the lower.
    """

    series: str
    variable: str
    provider: str
    start: int
    values: np.ndarray
    arrival: int = 0

    @property
    def days(self) -> range:
        return range(self.start, self.start + len(self.values))

    def on(self, days: range) -> np.ndarray:
        return window(self.values, self.start, days)

    def within(self, days: range) -> Self:
        return replace(self, start=days.start, values=self.on(days))


Days = Mapping[tuple[str, str], DayRun]  # by series and variable


@dataclass(frozen=True)
class DaysBefore(Days):
    """Each run is cut only when it is asked for, because a hindcast has many origins and few need days."""

    runs: Days
    day: int

    def __getitem__(self, key: tuple[str, str]) -> DayRun:
        run = self.runs[key]
        return replace(run, values=run.values[: max(0, self.day - run.start)])

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return iter(self.runs)

    def __len__(self) -> int:
        return len(self.runs)


def joined(runs: Sequence[DayRun]) -> Days:
    """One run for each series, from the runs of all files."""
    by_series: dict[tuple[str, str], list[DayRun]] = {}
    for run in sorted(runs, key=lambda run: run.arrival):
        by_series.setdefault((run.series, run.variable), []).append(run)
    return {key: _overlaid(parts) for key, parts in by_series.items()}


def _overlaid(runs: list[DayRun]) -> DayRun:
    first, *later = runs
    if not later:
        return first
    days = range(min(run.start for run in runs), max(run.days.stop for run in runs))
    whole = first.within(days)
    for run in later:
        values = run.on(days)
        np.copyto(whole.values, values, where=np.isfinite(values))
    return whole
