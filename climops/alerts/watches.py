"""Temperature watches: which rows each is about, when it fires, and the events that it raises."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from climops.alerts.events import Change, Comparison, Event, Findings, side_by_side
from climops.core.wording import percent, year_spans
from climops.settings.watches import EVERY_CITY, NewRecordWatch, RecordYearWatch, TemperatureWatch, YearAboveWatch

REARM = 0.10  # a watch that has fired waits until its odds fall this far below its threshold
RECORD_MARK, SEEN_MARK = "new_record|", "seen|"
GLOBAL_VARIABLE = "warming"
SERIES = ["series", "variable"]

OddsWatch = YearAboveWatch | RecordYearWatch


def place(series: str, variable: str) -> str:
    return "Global warming since 1850-1900" if variable == GLOBAL_VARIABLE else f"{series} {variable}"


def _outcome(above: float | None) -> str:
    return "a record year" if above is None else f"a year above {above:g} °C"


@dataclass(frozen=True)
class OddsCrossed(Event):
    """The odds of a year above `above` °C, or of a record year if that is None, passed a watch's threshold."""

    product: str
    place: str
    year: int
    is_past: bool
    above: float | None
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
        return f"{events[0].product.lower()} watch crossed for {year_spans(event.year for event in events)}"

    def line(self) -> str:
        when = f"{self.year} (past, not fully observed)" if self.is_past else self.year
        record = f"; the record is {self.record:.2f} °C, in {self.record_year}" if self.above is None else ""
        odds = f"{percent(self.old_odds)} -> {percent(self.odds)}"
        return f"{self.place}, {when}: odds of {_outcome(self.above)} {odds}{record}"


@dataclass(frozen=True)
class AlreadyTrue(Event):
    """A user's own watch was past its threshold when it was first checked, so it would never have been crossed."""

    place: str
    above: float | None
    threshold: float
    odds: Mapping[int, float]  # by year

    @property
    def heading(self) -> str:
        return "Watches that are already true"

    @classmethod
    def headline(cls, events: Sequence[Self]) -> str:
        return f"a watch is already true for {year_spans(year for event in events for year in event.odds)}"

    def line(self) -> str:
        return (
            f"{self.place}, {year_spans(self.odds)}: odds of {_outcome(self.above)} are already over "
            f"{percent(self.threshold)} (up to {percent(max(self.odds.values()))})"
        )


@dataclass(frozen=True)
class NewRecord(Event):
    place: str
    year: int
    value: float
    beaten: float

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
        return f"{self.place}, {self.year}: {self.value:.2f} °C, above the old record of {self.beaten:.2f}"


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


def compare_temperatures(comparison: Comparison, title: str, years_file: str, odds_file: str) -> Findings:
    """For a product whose files are laid out like `global.csv` and `global_odds.csv`."""
    settings = comparison.settings
    watches: list[OddsWatch] = [*settings.watches_of(YearAboveWatch), *settings.watches_of(RecordYearWatch)]
    old_odds, new_odds = comparison.tables(odds_file)
    own = [watch for watch in watches if watch in settings.watches]
    crossed, fired = crossings(old_odds, new_odds, watches, comparison.fired, own)
    events: list[Event] = [
        OddsCrossed(
            product=title,
            place=place(row.series, row.variable),
            year=row.first_year,
            is_past=row.first_year < comparison.year,
            above=None if pd.isna(row.above) else row.above,
            old_odds=row.old_odds,
            odds=row.odds,
            record=row.record,
            record_year=row.record_year,
        )
        for row in crossed.itertuples()
    ]
    standing, seen = already_true(new_odds, crossed, own, comparison.fired)

    old, new = comparison.tables(years_file)
    # A year that is held back and then returns is no new record a second time.
    told = {mark for mark in comparison.fired if mark.startswith(RECORD_MARK)}
    records = [
        record for record in new_records(old, new, settings.watches_of(NewRecordWatch)) if record.mark not in told
    ]
    marks = sorted({*fired, *seen, *told, *(record.mark for record in records)})
    return Findings([*events, *records, *standing], _largest_move(old, new, comparison.year), marks)


def watched(table: pd.DataFrame, watch: TemperatureWatch) -> pd.Series:
    """The rows of a global or city table that a watch is about."""
    if not watch.city:
        return table.variable == GLOBAL_VARIABLE
    return (table.variable == watch.variable) & ((table.series == watch.city) | (watch.city == EVERY_CITY))


def crossings(
    old: pd.DataFrame,
    new: pd.DataFrame,
    watches: Iterable[OddsWatch],
    fired: Collection[str],
    own: Collection[OddsWatch] = (),
) -> tuple[pd.DataFrame, list[str]]:
    """The odds that have just passed a watch's threshold, and the marks of all that now count as fired.

    Only a user's `own` watches fire on a stale series.
    """
    both = side_by_side(old, new, [*SERIES, "event", "above"], "first_year")
    crossed, marks = pd.Series(False, both.index), set()
    for watch in watches:
        rows = _rows_of(both, watch)
        rows = rows[(rows.odds > watch.odds - REARM) & (~rows.stale | (watch in own))]
        mark = _marks(rows, watch)
        is_over = rows.odds > watch.odds
        was_over = mark.isin(fired) | (rows.old_odds > watch.odds)
        crossed[rows.index[is_over & ~was_over]] = True
        marks |= set(mark[is_over | was_over])
    return both[crossed], sorted(marks)


def already_true(
    odds: pd.DataFrame, crossed: pd.DataFrame, watches: Iterable[OddsWatch], fired: Collection[str]
) -> tuple[list[AlreadyTrue], list[str]]:
    """For each place that a watch sees for the first time, the years that are past its threshold; and marks."""
    events, marks = [], []
    for watch in watches:
        rows = _rows_of(odds, watch)
        seen = SEEN_MARK + rows.series + _name(watch)
        is_news = ~seen.isin(fired) & ~_marks(rows, watch).isin(_marks(_rows_of(crossed, watch), watch))
        over = rows[is_news & (rows.odds > watch.odds)]
        for (series, variable), years in over.groupby(SERIES):
            by_year = dict(zip(years.first_year, years.odds, strict=True))
            events.append(AlreadyTrue(place(series, variable), _above(watch), watch.odds, by_year))
        marks += [*seen.unique(), *_marks(over, watch)]
    return events, marks


def _rows_of(odds: pd.DataFrame, watch: OddsWatch) -> pd.DataFrame:
    rows, above = odds[(odds.event == watch.event) & watched(odds, watch)], _above(watch)
    return rows if above is None else rows[(rows.above - above).abs() < 1e-5]  # files keep five decimals


def _above(watch: OddsWatch) -> float | None:
    return watch.above if isinstance(watch, YearAboveWatch) else None


def _name(watch: OddsWatch) -> str:
    return f"|{watch.variable}|{watch.event}|{_above(watch)}|{watch.odds}|"


def _marks(rows: pd.DataFrame, watch: OddsWatch) -> pd.Series:
    return rows.series + _name(watch) + rows.first_year.astype(str)


def new_records(old: pd.DataFrame, new: pd.DataFrame, watches: Iterable[NewRecordWatch]) -> list[NewRecord]:
    """Newly observed years that are warmer than every year before them."""
    wanted = pd.Series(False, new.index)
    for watch in watches:
        wanted |= watched(new, watch)
    rows = new[wanted & (new.kind == "observed")]
    highest_so_far = rows.groupby(SERIES)["mean"].cummax()
    rows = rows.assign(beaten=highest_so_far.groupby([rows.series, rows.variable]).shift())
    rows = rows.join(old[old.kind == "observed"].groupby(SERIES).year.max().rename("last_seen"), on=SERIES)
    records = rows[(rows.year > rows.last_seen) & (rows["mean"] > rows.beaten)]
    return [NewRecord(place(row.series, row.variable), row.year, row.mean, row.beaten) for row in records.itertuples()]


def _largest_move(old: pd.DataFrame, new: pd.DataFrame, year: int) -> list[TemperatureMove]:
    this_year = new[(new.year == year) & (new.variable != "anomaly")]
    both = this_year.merge(old, on=[*SERIES, "year"], suffixes=("", "_before"))
    if both.empty:
        return []
    row = both.loc[(both["mean"] - both.mean_before).abs().idxmax()]
    return [TemperatureMove(place(row.series, row.variable), year, row.mean_before, row["mean"], len(both) > 1)]
