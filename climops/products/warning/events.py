"""When warning levels raise an alert, and what it says."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import pandas as pd

from climops.alerts.events import Change, Event, Findings, side_by_side
from climops.alerts.watches import REARM
from climops.core.tiers import Scale
from climops.core.wording import percent, year_spans
from climops.settings import Settings
from climops.settings.watches import Level3JumpWatch

MARGINAL = 0.10  # a rise whose odds moved less than this
REVISION = 0.0125  # about what one revision can do to a year's growth; chosen by eye
DECIMALS = 9  # odds are compared without their rounding error


@dataclass(frozen=True)
class Level:
    """One year's level, with its odds and its median growth."""

    year: int
    level: int
    p_low: float
    p_high: float
    growth: float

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


class Alerted(NamedTuple):
    """What users were last told of one series and year, and what therefore raises no second alert."""

    level: int = 1
    p_high: float = 0


def compare(
    old: pd.DataFrame, new: pd.DataFrame, settings: Settings, this_year: int, scale: Scale, fired: Sequence[str] = ()
) -> Findings:
    changes = year_changes(old, new, settings, this_year)
    sharp = min((watch.odds for watch in settings.watches_of(Level3JumpWatch)), default=math.inf)
    told = {
        (series, int(year)): Alerted(int(level), float(odds))
        for series, year, level, odds in (mark.split("|") for mark in fired)
    }
    rises, jumps, marks = [], [], []
    for change in changes:
        alerted = _still_standing(told.get((change.series, change.new.year), Alerted()), change, scale)
        stood_still = change.new.level == change.old.level and change.kind != "observed"
        if change.new.level > max(change.old.level, alerted.level):
            rises.append(LevelRise(change))
            alerted = Alerted(change.new.level, change.new.p_high)
        elif stood_still and round(change.new.p_high - max(change.old.p_high, alerted.p_high), DECIMALS) >= sharp:
            jumps.append(Level3Jump(change))
            alerted = alerted._replace(p_high=change.new.p_high)
        if alerted != Alerted():
            marks.append(f"{change.series}|{change.new.year}|{alerted.level}|{alerted.p_high}")
    moved = [change for change in changes if change.new.level != change.old.level]
    return Findings([*rises, *jumps], moved or [NoLevelChanged()], marks)


def _still_standing(alerted: Alerted, change: YearChange, scale: Scale) -> Alerted:
    """What is left of an alert once the year has clearly fallen back.

    A forecast has done so when its odds are ten points down. A past year's odds swing with any revision, so there
    the growth itself has to be well below the boundary.
    """
    now, is_forecast = change.new, change.kind == "forecast"

    def is_clearly_below(level: int) -> bool:
        if is_forecast:
            return now.odds_of_at_least(level) < 0.5 - REARM
        return now.growth < (scale.high if level == 3 else scale.low) - REVISION

    level = alerted.level
    while level > now.level and is_clearly_below(level):
        level -= 1
    has_fallen = now.p_high < alerted.p_high - REARM and (is_forecast or now.growth < scale.high - 2 * REVISION)
    return Alerted(level, 0 if has_fallen else alerted.p_high)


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
            old=Level(row.old_year, row.old_level, row.old_p_low, row.old_p_high, row.old_q50),
            new=Level(row.year, row.level, row.p_low, row.p_high, row.q50),
        )
        for row in both.itertuples()
    ]
    return sorted(changes, key=lambda each: (each.is_past, each.series != "World", each.series, each.new.year))
