"""Each level of the world and the listed countries, before and now."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from climops.alerts.events import Change, Comparison, side_by_side
from climops.core.wording import percent, year_spans
from climops.products.warning.tables import LEVELS_FILE, SPANS_FILE
from climops.settings import Settings
from climops.sources.providers.cities.places import country_names


@dataclass(frozen=True)
class Level:
    """The level of one year, or of the mean growth over several, with its odds and its median growth."""

    years: range
    level: int
    p_low: float
    p_high: float
    growth: float
    p_falling: float | None
    p_peaked: float | None

    @classmethod
    def of(cls, row: dict[str, Any], prefix: str = "") -> Self:
        """From a row of years or of spans. A table of version 0.2 or older lacks the last two columns."""
        own = {name.removeprefix(prefix): value for name, value in row.items() if name.startswith(prefix)}
        first, last = (own["year"], own["year"]) if "year" in own else (own["first_year"], own["last_year"])
        figures = own["level"], own["p_low"], own["p_high"], own["q50"]
        return cls(range(first, last + 1), *figures, own.get("p_falling"), own.get("p_peaked"))

    def odds_of_at_least(self, level: int) -> float:
        return self.p_high if level == 3 else 1 - self.p_low

    def meaning(self) -> str:
        return (
            f"CO2 growth is {self.growth:+z.1%} a year. The odds that emissions fall are {percent(self.p_falling)}, "
            f"and that they have peaked {percent(self.p_peaked)}"
        )


@dataclass(frozen=True)
class LevelChange(Change):
    """`slot` names what is compared from one outlook to the next: a year, or a span by its place in the decade.

    `old` is of earlier years if `new` has years that are new to the decade.
    """

    series: str
    slot: str
    kind: str
    is_past: bool
    old: Level
    new: Level

    @property
    def is_span(self) -> bool:
        return len(self.new.years) > 1

    @property
    def size(self) -> float:
        """The world comes before countries."""
        return (
            abs(self.new.p_low - self.old.p_low) + abs(self.new.p_high - self.old.p_high) + 2 * (self.series == "World")
        )

    @property
    def place(self) -> str:
        return country_names().get(self.series, self.series)

    @property
    def label(self) -> str:
        remarks = []
        if self.is_past:
            remarks.append(f"past, {self.kind}")
        if self.old.years != self.new.years:
            remarks.append(f"new to the decade, against {year_spans(self.old.years)}")
        name = f"{self.place} {year_spans(self.new.years)}"
        return f"{name} ({'; '.join(remarks)})" if remarks else name

    @property
    def step(self) -> str:
        return f"{self.label}: level {self.old.level} to {self.new.level}"

    def line(self) -> str:
        return f"{self.step}. {self.new.meaning()}"


def changes_of(comparison: Comparison) -> list[LevelChange]:
    """Spans come first. An outlook of version 0.2 or older has none to compare with."""
    changes = year_changes(*comparison.tables(LEVELS_FILE), comparison.settings, comparison.year)
    if (comparison.old / SPANS_FILE).exists():
        return span_changes(*comparison.tables(SPANS_FILE), comparison.settings) + changes
    return changes


def span_changes(old: pd.DataFrame, new: pd.DataFrame, settings: Settings) -> list[LevelChange]:
    old, new = (table.assign(place=table.groupby("series").cumcount()) for table in (old, _watched(new, settings)))
    changes = [
        LevelChange(row["series"], f"span {row['place']}", "forecast", False, Level.of(row, "old_"), Level.of(row))
        for row in side_by_side(old, new, ["series"], "place").to_dict("records")
    ]
    return sorted(changes, key=_order)


def year_changes(old: pd.DataFrame, new: pd.DataFrame, settings: Settings, this_year: int) -> list[LevelChange]:
    changes = [
        LevelChange(
            row["series"], str(row["year"]), row["kind"], row["year"] < this_year, Level.of(row, "old_"), Level.of(row)
        )
        for row in side_by_side(old, _watched(new, settings), ["series"], "year").to_dict("records")
    ]
    return sorted(changes, key=_order)


def _watched(table: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    return table[table.series.isin(["World", *settings.countries])]


def _order(change: LevelChange) -> tuple[object, ...]:
    """Years ahead come first, and the world before countries."""
    return change.is_past, change.series != "World", change.series, change.slot
