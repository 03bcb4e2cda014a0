"""The events that watches on temperatures and heat indices raise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from climops.alerts.events import Event
from climops.core.wording import percent, year_spans

RECORD_MARK = "new_record|"
GLOBAL_VARIABLE, GLOBE = "warming", "Global warming"
CELSIUS = "°C"
WORDS = {
    "tmin": "daily minimum",
    "tmax": "daily maximum",
    "tmean_djf": "December to February",
    "tmean_mam": "March to May",
    "tmean_jja": "June to August",
    "tmean_son": "September to November",
}


def place(series: str, variable: str) -> str:
    if variable == GLOBAL_VARIABLE:
        return GLOBE
    return series if variable == "tmean" else f"{series} ({WORDS.get(variable, variable.replace('_', ' '))})"


def amount(value: float, unit: str) -> str:
    return f"{value:.2f}" if unit == CELSIUS else f"{value:,.0f}"


@dataclass(frozen=True)
class Outcome:
    """What the odds are of. `event` is as in the files of odds, and `above` is None for a record."""

    event: str
    above: float | None
    unit: str

    def __str__(self) -> str:
        if self.above is None:
            return "a record year"
        return f"{'a mean' if self.event == 'mean_above' else 'a year'} above {self.above:g} {self.unit}"


@dataclass(frozen=True)
class OddsCrossed(Event):
    """The odds of an outcome passed a watch's threshold."""

    place: str
    years: range
    is_past: bool
    outcome: Outcome
    old_odds: float
    odds: float
    record: float
    record_year: int

    @property
    def heading(self) -> str:
        return "Watches"

    @property
    def subject(self) -> Self:
        return self

    @property
    def size(self) -> float:
        return self.odds - self.old_odds + (self.place == GLOBE)

    @classmethod
    def headline(cls, events: Sequence[Self]) -> str:
        event = events[0]
        return f"{event.place}: odds of {event.outcome} in {year_spans(event.years)} are now {percent(event.odds)}"

    def meaning(self) -> str:
        how = "more likely than not" if self.odds > 0.5 else "likely enough to pass your watch"
        return f"{self.place}: {self.outcome} in {year_spans(self.years)} is now {how}."

    def where(self) -> str:
        return self.place

    def line(self) -> str:
        when, unit = year_spans(self.years) + (" (past, not fully observed)" if self.is_past else ""), self.outcome.unit
        record = f"; the record is {amount(self.record, unit)} {unit}, in {self.record_year}"
        odds = f"went from {percent(self.old_odds)} to {percent(self.odds)}"
        return f"{self.place}, {when}: odds of {self.outcome} {odds}{record if self.outcome.above is None else ''}"


@dataclass(frozen=True)
class AlreadyTrue(Event):
    """A user's own watch was past its threshold when it was first checked, so it would never have been crossed."""

    place: str
    outcome: Outcome
    threshold: float
    years: Sequence[int]
    highest_odds: float

    @property
    def heading(self) -> str:
        return "Watches that are already true"

    @property
    def subject(self) -> tuple[str, Outcome]:
        return self.place, self.outcome

    @property
    def size(self) -> float:
        return self.highest_odds

    @classmethod
    def headline(cls, events: Sequence[Self]) -> str:
        event = events[0]
        return f"{event.place}: odds of {event.outcome} are already up to {percent(event.highest_odds)}"

    def meaning(self) -> str:
        return "One of your watches was true when it was first checked. This is said once."

    def where(self) -> str:
        return self.place

    def line(self) -> str:
        return (
            f"{self.place}, {year_spans(self.years)}: odds of {self.outcome} are already over "
            f"{percent(self.threshold)} (up to {percent(self.highest_odds)})"
        )


@dataclass(frozen=True)
class NewRecord(Event):
    place: str
    year: int
    value: float
    beaten: float
    unit: str = CELSIUS

    @property
    def mark(self) -> str:
        return f"{RECORD_MARK}{self.place}|{self.year}"

    @property
    def heading(self) -> str:
        return "New records"

    @property
    def subject(self) -> Self:
        return self

    @property
    def size(self) -> float:
        return self.year + (self.place == GLOBE) / 2

    @classmethod
    def headline(cls, events: Sequence[Self]) -> str:
        event = events[0]
        return f"{event.place}: {event.year} was a record year, at {amount(event.value, event.unit)} {event.unit}"

    def where(self) -> str:
        return self.place

    def line(self) -> str:
        value, beaten = amount(self.value, self.unit), amount(self.beaten, self.unit)
        return f"{self.place}, {self.year}: {value} {self.unit}, above the old record of {beaten}"
