"""When warning levels raise an alert, and what it says."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from climops.alerts.events import Change, Event, Findings
from climops.alerts.watches import REARM
from climops.core.tiers import Scale
from climops.core.wording import percent, year_spans
from climops.products.warning.changes import LevelChange
from climops.settings import Settings
from climops.settings.watches import Level3JumpWatch

MARGINAL = 0.10  # a rise whose odds moved less than this
REVISION = 0.0125  # about what one revision can do to a year's growth; chosen by eye
DECIMALS = 9  # odds are compared without their rounding error


@dataclass(frozen=True)
class LevelRise(Event):
    change: LevelChange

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
        if self.change.is_span:
            return "Sustained warning levels"
        return "Warning levels, past years" if self.change.is_past else "Warning levels, years ahead"

    @property
    def subject(self) -> tuple[str, str]:
        return self.change.series, self.heading

    @property
    def size(self) -> float:
        return self.change.size

    @classmethod
    def headline(cls, events: Sequence[Self]) -> str:
        first = events[0].change
        up = "marginally up" if all(event.is_marginal for event in events) else "up"
        years = _when([event.change for event in events])
        now = f"now {first.new.level}, at {first.new.growth:+z.1%} a year"
        return f"{first.place} warning level {up} for {'past ' if first.is_past else ''}{years}: {now}"

    def meaning(self) -> str:
        change = self.change
        whose = "The world's CO2 emissions" if change.series == "World" else f"The CO2 emissions of {change.place}"
        past = "grew" if change.kind == "observed" else "seem to have grown"
        verb = past if change.is_past else "look set to grow"
        small = ", but only just enough to cross a boundary" if self.is_marginal else ""
        years = year_spans(change.new.years)
        return f"{whose} {verb} faster in {years} than the last outlook had it{small}. {change.new.meaning()}."

    def where(self) -> str:
        return self.change.place

    def brief(self) -> str:
        before, now = map(percent, self.odds)
        return f"{self.change.step}, at {self.change.new.growth:+z.1%} a year; its odds went from {before} to {now}"

    def line(self) -> str:
        level = "3" if self.change.new.level == 3 else "2 or more"
        before, now = map(percent, self.odds)
        odds = f"odds of level {level} went from {before} to {now}{'; a marginal rise' if self.is_marginal else ''}"
        return f"{self.change.step}; {odds}. {self.change.new.meaning()}"


@dataclass(frozen=True)
class Level3Jump(Event):
    """The level stood still while the odds of level 3 rose sharply."""

    change: LevelChange

    @property
    def heading(self) -> str:
        return "Odds of level 3"

    @property
    def subject(self) -> str:
        return self.change.series

    @property
    def size(self) -> float:
        return self.change.size

    @classmethod
    def headline(cls, events: Sequence[Self]) -> str:
        first, years = events[0].change, _when([event.change for event in events])
        return f"{first.place}: odds of level 3 up sharply for {years}, to {percent(first.new.p_high)}"

    def where(self) -> str:
        return self.change.place

    def brief(self) -> str:
        return f"{self.change.label}: from {percent(self.change.old.p_high)} to {percent(self.change.new.p_high)}"

    def meaning(self) -> str:
        return "The warning level stands, but very fast growth of CO2 emissions has become more likely."

    def line(self) -> str:
        old, new = self.change.old, self.change.new
        odds = f"went from {percent(old.p_high)} to {percent(new.p_high)}"
        return f"{self.change.label}: still level {new.level}, but odds of level 3 {odds}. {new.meaning()}"


class NoLevelChanged(Change):
    def line(self) -> str:
        return "No warning level changed."


class Alerted(NamedTuple):
    """What users were last told of one series and year or span, and what therefore raises no second alert."""

    level: int = 1
    p_high: float = 0


def compare(changes: Sequence[LevelChange], settings: Settings, scale: Scale, fired: Sequence[str] = ()) -> Findings:
    sharp = min((watch.odds for watch in settings.watches_of(Level3JumpWatch)), default=math.inf)
    told = {
        (series, slot): Alerted(int(level), float(odds))
        for series, slot, level, odds in (mark.split("|") for mark in fired)
    }
    rises, jumps, marks = [], [], []
    for change in changes:
        alerted = _still_standing(told.get((change.series, change.slot), Alerted()), change, scale)
        stood_still = change.new.level == change.old.level and change.kind != "observed" and not change.is_span
        if change.new.level > max(change.old.level, alerted.level):
            rises.append(LevelRise(change))
            alerted = Alerted(change.new.level, change.new.p_high)
        elif stood_still and round(change.new.p_high - max(change.old.p_high, alerted.p_high), DECIMALS) >= sharp:
            jumps.append(Level3Jump(change))
            alerted = alerted._replace(p_high=change.new.p_high)
        if alerted != Alerted():
            marks.append(f"{change.series}|{change.slot}|{alerted.level}|{alerted.p_high}")
    moved = [change for change in changes if change.new.level != change.old.level]
    return Findings([*rises, *jumps], moved or [NoLevelChanged()], marks)


def _still_standing(alerted: Alerted, change: LevelChange, scale: Scale) -> Alerted:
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


def moved_by_method(changes: Sequence[LevelChange]) -> list[str]:
    moves: dict[tuple[str, int, int], list[LevelChange]] = {}
    for change in changes:
        if change.new.level != change.old.level:
            moves.setdefault((change.series, change.old.level, change.new.level), []).append(change)
    return [
        f"A change of method alone moved {series} from level {old} to {new} for {_when(moved)}. "
        "No alert is sent for that."
        for (series, old, new), moved in sorted(moves.items())
    ]


def _when(changes: Sequence[LevelChange]) -> str:
    in_order = sorted(changes, key=lambda change: change.slot)
    spans = [year_spans(change.new.years) for change in in_order if change.is_span]
    years = year_spans(change.new.years[0] for change in changes if not change.is_span)
    means = f"the mean of {', of '.join(spans)}" if spans else ""
    return "; ".join(filter(None, [means, years]))
