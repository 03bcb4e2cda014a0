"""Watches on the odds of passing a limit by some year."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from climops.alerts.events import Change, Comparison, Event, Findings
from climops.alerts.watches import REARM, SEEN_MARK
from climops.core.ssps import CURRENT, LAST_SCENARIO_YEAR, SCENARIOS
from climops.core.wording import percent
from climops.products.scenarios.tables import MAIN_FILE, ODDS_FILE
from climops.settings.watches import PassedByWatch


@dataclass(frozen=True)
class LimitInSight(Event):
    """`old_odds` is None if the watch was past its threshold when it was first checked."""

    watch: PassedByWatch
    old_odds: float | None
    odds: float

    @property
    def heading(self) -> str:
        return "Watches that are already true" if self.old_odds is None else "Watches"

    @classmethod
    def headline(cls, events: Sequence[Self]) -> str:
        watch = events[0].watch
        return f"Global warming: odds of passing {watch.above:g} °C by {watch.year} are {percent(events[0].odds)}"

    def line(self) -> str:
        watch, odds = self.watch, percent(self.odds)
        change = (
            f"are already over {percent(watch.odds)} ({odds})"
            if self.old_odds is None
            else f"went from {percent(self.old_odds)} to {odds}"
        )
        event = f"the 20-year mean passes {watch.above:g} °C by {watch.year}"
        return f"{SCENARIOS[watch.scenario]}: odds that {event} {change}"


@dataclass(frozen=True)
class CenturyMove(Change):
    old_median: float
    median: float

    def line(self) -> str:
        return (
            f"Warming in {LAST_SCENARIO_YEAR} on the current path: from {self.old_median:.2f} to {self.median:.2f} °C"
        )


def compare(comparison: Comparison) -> Findings:
    """A watch fires once, and again only after its odds have clearly fallen back."""
    events, marks, tables = [], [], comparison.tables(ODDS_FILE)
    for watch in comparison.settings.watches_of(PassedByWatch):
        old_odds, odds = (_odds(table, watch) for table in tables)
        mark = f"{watch.event}|{watch.scenario}|{watch.above}|{watch.year}|{watch.odds}"
        is_over, was_over, is_new = odds > watch.odds, old_odds > watch.odds, SEEN_MARK + mark not in comparison.fired
        if is_over and mark not in comparison.fired and (is_new or not was_over):
            events.append(LimitInSight(watch, None if was_over else old_odds, odds))
        marks.append(SEEN_MARK + mark)
        if (is_over or was_over or mark in comparison.fired) and odds > watch.odds - REARM:
            marks.append(mark)
    return Findings(events, [CenturyMove(*map(_in_2100, comparison.tables(MAIN_FILE)))], marks)


def _odds(table: pd.DataFrame, watch: PassedByWatch) -> float:
    """A year before the table's first has gone by, and the first stands for it."""
    rows = table[(table.scenario == watch.scenario) & ((table.above - watch.above).abs() < 1e-5)]
    return rows.odds[rows.year >= watch.year].iloc[0]


def _in_2100(table: pd.DataFrame) -> float:
    return table.q50[(table.variable == "warming") & (table.scenario == CURRENT)].iloc[-1]
