"""When warning levels raise an alert, and what it says."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from climops.alerts.events import Change, Event, Findings, side_by_side
from climops.core.wording import percent, year_spans
from climops.settings import Settings
from climops.settings.watches import Level3JumpWatch

MARGINAL = 0.10  # a rise whose odds moved less than this
DECIMALS = 9  # odds are compared without their rounding error


@dataclass(frozen=True)
class Level:
    """One year's level, with its odds."""

    year: int
    level: int
    p_low: float
    p_high: float

    def odds_of_at_least(self, level: int) -> float:
        return self.p_high if level == 3 else 1 - self.p_low


@dataclass(frozen=True)
class YearChange(Change):
    """One year of one series, before and now. `old` is of an earlier year if this one is new to the decade."""

    series: str
    kind: str
    is_past: bool
    old: Level
    new: Level

    @property
    def label(self) -> str:
        remarks = []
        if self.is_past:
            remarks.append(f"past, {self.kind}")
        if self.old.year != self.new.year:
            remarks.append(f"new to the decade, against {self.old.year}")
        name = f"{self.series} {self.new.year}"
        return f"{name} ({'; '.join(remarks)})" if remarks else name

    def line(self) -> str:
        return f"{self.label}: level {self.old.level} -> {self.new.level}"


@dataclass(frozen=True)
class LevelRise(Event):
    change: YearChange

    @property
    def odds(self) -> tuple[float, float]:
        """Of at least the new level, before and now."""
        old, new = self.change.old, self.change.new
        return old.odds_of_at_least(new.level), new.odds_of_at_least(new.level)

    @property
    def is_marginal(self) -> bool:
        before, now = self.odds
        return round(now - before, DECIMALS) < MARGINAL

    @property
    def heading(self) -> str:
        return "Warning levels, past years" if self.change.is_past else "Warning levels, years ahead"

    @property
    def subject(self) -> tuple[str, bool]:
        return self.change.series, self.change.is_past

    @classmethod
    def headline(cls, events: Sequence[Self]) -> str:
        series, is_past = events[0].subject
        up = "marginally up" if all(event.is_marginal for event in events) else "up"
        years = year_spans(event.change.new.year for event in events)
        return f"{series} warning level {up} for {'past ' if is_past else ''}{years}"

    def line(self) -> str:
        level = "3" if self.change.new.level == 3 else "2 or more"
        before, now = map(percent, self.odds)
        remark = "; a marginal rise" if self.is_marginal else ""
        return f"{self.change.line()}; odds of level {level} {before} -> {now}{remark}"


@dataclass(frozen=True)
class Level3Jump(Event):
    """The level stood still while the odds of level 3 rose sharply."""

    change: YearChange

    @property
    def heading(self) -> str:
        return "Odds of level 3"

    @classmethod
    def headline(cls, events: Sequence[Self]) -> str:
        return f"odds of level 3 up sharply for {year_spans(event.change.new.year for event in events)}"

    def line(self) -> str:
        old, new = self.change.old, self.change.new
        odds = f"{percent(old.p_high)} -> {percent(new.p_high)}"
        return f"{self.change.label}: still level {new.level}, but odds of level 3 {odds}"


class NoLevelChanged(Change):
    def line(self) -> str:
        return "No warning level changed."


def compare(old: pd.DataFrame, new: pd.DataFrame, settings: Settings, this_year: int) -> Findings:
    changes = year_changes(old, new, settings, this_year)
    events: list[Event] = [LevelRise(change) for change in changes if change.new.level > change.old.level]
    watches = settings.watches_of(Level3JumpWatch)
    events += [Level3Jump(change) for change in changes if any(_jumped(change, watch) for watch in watches)]
    moved = [change for change in changes if change.new.level != change.old.level]
    return Findings(events, moved or [NoLevelChanged()])


def moved_by_method(published: pd.DataFrame, recomputed: pd.DataFrame, settings: Settings) -> list[str]:
    moves: dict[tuple[str, int, int], list[int]] = {}
    for change in year_changes(published, recomputed, settings, this_year=0):
        if change.new.level != change.old.level:
            moves.setdefault((change.series, change.old.level, change.new.level), []).append(change.new.year)
    return [
        f"A change of method alone moved {series} from level {old} to {new} for {year_spans(years)}. "
        "No alert is sent for that."
        for (series, old, new), years in sorted(moves.items())
    ]


def year_changes(old: pd.DataFrame, new: pd.DataFrame, settings: Settings, this_year: int) -> list[YearChange]:
    """Every year of the world and the listed countries. Years ahead come first, and the world before countries."""
    both = side_by_side(old, new[new.series.isin(["World", *settings.countries])], ["series"], "year")
    changes = [
        YearChange(
            row.series,
            row.kind,
            is_past=row.year < this_year,
            old=Level(row.old_year, row.old_level, row.old_p_low, row.old_p_high),
            new=Level(row.year, row.level, row.p_low, row.p_high),
        )
        for row in both.itertuples()
    ]
    return sorted(changes, key=lambda each: (each.is_past, each.series != "World", each.series, each.new.year))


def _jumped(change: YearChange, watch: Level3JumpWatch) -> bool:
    stood_still = change.new.level == change.old.level and change.kind != "observed"
    return stood_still and round(change.new.p_high - change.old.p_high, DECIMALS) >= watch.odds
