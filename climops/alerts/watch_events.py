"""The events that watches on temperatures and heat indices raise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from climops.alerts.events import Change, Event
from climops.core.wording import percent, year_spans

RECORD_MARK = "new_record|"
GLOBAL_VARIABLE = "warming"
CELSIUS = "°C"


def place(series: str, variable: str) -> str:
    return "Global warming since 1850-1900" if variable == GLOBAL_VARIABLE else f"{series} {variable}"


def _amount(value: float, unit: str) -> str:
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

    product: str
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
    def subject(self) -> str:
        return self.product

    @classmethod
    def headline(cls, events: Sequence[Self]) -> str:
        years = year_spans(year for event in events for year in event.years)
        return f"{events[0].product.lower()} watch crossed for {years}"

    def line(self) -> str:
        when, unit = year_spans(self.years) + (" (past, not fully observed)" if self.is_past else ""), self.outcome.unit
        record = f"; the record is {_amount(self.record, unit)} {unit}, in {self.record_year}"
        odds = f"{percent(self.old_odds)} -> {percent(self.odds)}"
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

    @classmethod
    def headline(cls, events: Sequence[Self]) -> str:
        return f"a watch is already true for {year_spans(year for event in events for year in event.years)}"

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

    @classmethod
    def headline(cls, events: Sequence[Self]) -> str:
        return f"record year {year_spans(event.year for event in events)}"

    def line(self) -> str:
        value, beaten = _amount(self.value, self.unit), _amount(self.beaten, self.unit)
        return f"{self.place}, {self.year}: {value} {self.unit}, above the old record of {beaten}"


@dataclass(frozen=True)
class TemperatureMove(Change):
    place: str
    year: int
    old_mean: float
    mean: float
    is_largest_of_many: bool

    def line(self) -> str:
        remark = " (the city that moved most)" if self.is_largest_of_many else ""
        return f"{self.place}, {self.year}: {self.old_mean:.2f} -> {self.mean:.2f} °C{remark}"
