"""Figures as people read them, the same in alerts, the terminal and the report."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class TextTable:
    """A small table for the terminal."""

    header: Sequence[object]
    rows: Sequence[Sequence[object]]


def marked(text: str, *, simulated: bool) -> str:
    return f"SIMULATED data. {text}" if simulated else text


def percent(odds: float | None) -> str:
    """Only what is certain is shown as 0% or 100%."""
    if odds is None or math.isnan(odds):
        return "-"
    if 0 < odds < 0.01:
        return "<1%"
    if 0.99 < odds < 1:
        return ">99%"
    return f"{odds:.0%}"


def listed(names: Sequence[str], most: int = 40) -> str:
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def runs(numbers: Iterable[int]) -> list[range]:
    """The unbroken runs among some whole numbers, in rising order."""
    found: list[range] = []
    for number in sorted(set(numbers)):
        start = found.pop().start if found and found[-1].stop == number else number
        found.append(range(start, number + 1))
    return found


def year_spans(years: Iterable[int]) -> str:
    """Such as `2027-2029, 2031`."""
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs(years))
