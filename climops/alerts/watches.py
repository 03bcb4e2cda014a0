"""Watches on temperatures and heat indices: which rows each is about, and when it fires."""

from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from climops.alerts import digest
from climops.alerts.events import Comparison, Event, Findings, side_by_side
from climops.alerts.watch_events import (
    CELSIUS,
    GLOBAL_VARIABLE,
    RECORD_MARK,
    AlreadyTrue,
    NewRecord,
    OddsCrossed,
    Outcome,
    place,
)
from climops.settings.watches import EVERY_CITY, NewRecordWatch, OddsWatch, TemperatureWatch, ThresholdWatch

REARM = 0.10  # a watch that has fired waits until its odds fall this far below its threshold
SEEN_MARK = "seen|"
SERIES = ["series", "variable"]


def compare_temperatures(
    comparison: Comparison,
    years_file: str,
    odds_file: str,
    units: Mapping[str, str] | None = None,
    redefined: Collection[tuple[str, str]] = (),
) -> Findings:
    """For a product whose files are laid out like `global.csv` and `global_odds.csv`.

    Args:
        units: Of the variables that are not in °C.
        redefined: The series and variables that no longer mean what they did, and so cross no threshold.
    """
    settings, units = comparison.settings, units or {}
    watches = settings.watches_of(OddsWatch)
    old_odds, new_odds = comparison.tables(odds_file)
    own = [watch for watch in watches if watch in settings.watches]
    crossed, fired = crossings(old_odds, new_odds, watches, comparison.fired, own)
    crossed = crossed[~pd.MultiIndex.from_frame(crossed[SERIES]).isin(list(redefined))]
    events: list[Event] = [
        OddsCrossed(
            place=place(row.series, row.variable),
            years=range(row.first_year, row.last_year + 1),
            is_past=row.first_year < comparison.year,
            outcome=Outcome(row.event, None if pd.isna(row.above) else row.above, units.get(row.variable, CELSIUS)),
            old_odds=row.old_odds,
            odds=row.odds,
            record=row.record,
            record_year=row.record_year,
        )
        for row in crossed.itertuples()
    ]
    standing, seen = already_true(new_odds, crossed, own, comparison.fired, units)

    old, new = comparison.tables(years_file)
    # A year that is held back and then returns is no new record a second time.
    told = {mark for mark in comparison.fired if mark.startswith(RECORD_MARK)}
    records = new_records(old, new, settings.watches_of(NewRecordWatch), units)
    records = [record for record in records if record.mark not in told]
    marks = sorted({*fired, *seen, *told, *(record.mark for record in records)})
    moves = [*digest.odds_moves(old_odds, new_odds, units), *digest.figure_moves(old, new, units)]
    return Findings([*records, *events, *standing], moves, marks)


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
    old, new = (odds.assign(length=odds.last_year - odds.first_year) for odds in (old, new))
    both = side_by_side(old, new, [*SERIES, "event", "above", "length"], "first_year")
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
    odds: pd.DataFrame,
    crossed: pd.DataFrame,
    watches: Iterable[OddsWatch],
    fired: Collection[str],
    units: Mapping[str, str],
) -> tuple[list[AlreadyTrue], list[str]]:
    """For each place that a watch sees for the first time, the years that are past its threshold; and marks."""
    events, marks = [], []
    for watch in watches:
        rows = _rows_of(odds, watch)
        seen = SEEN_MARK + rows.series + _name(watch)
        is_news = ~seen.isin(fired) & ~_marks(rows, watch).isin(_marks(_rows_of(crossed, watch), watch))
        over = rows[is_news & (rows.odds > watch.odds)]
        for (series, variable), years in over.groupby(SERIES):
            outcome = Outcome(watch.event, _above(watch), units.get(variable, CELSIUS))
            every_year = [year for row in years.itertuples() for year in range(row.first_year, row.last_year + 1)]
            events.append(AlreadyTrue(place(series, variable), outcome, watch.odds, every_year, years.odds.max()))
        marks += [*seen.unique(), *_marks(over, watch)]
    return events, marks


def _rows_of(odds: pd.DataFrame, watch: OddsWatch) -> pd.DataFrame:
    rows, above = odds[(odds.event == watch.event) & watched(odds, watch)], _above(watch)
    rows = rows[rows.last_year - rows.first_year + 1 == watch.length]
    return rows if above is None else rows[(rows.above - above).abs() < 1e-5]  # files keep five decimals


def _above(watch: OddsWatch) -> float | None:
    return watch.above if isinstance(watch, ThresholdWatch) else None


def _name(watch: OddsWatch) -> str:
    span = f"{watch.length} years|" if watch.length > 1 else ""
    return f"|{watch.variable}|{watch.event}|{_above(watch)}|{watch.odds}|{span}"


def _marks(rows: pd.DataFrame, watch: OddsWatch) -> pd.Series:
    return rows.series + _name(watch) + rows.first_year.astype(str)


def new_records(
    old: pd.DataFrame, new: pd.DataFrame, watches: Iterable[NewRecordWatch], units: Mapping[str, str]
) -> list[NewRecord]:
    """Newly observed years that are higher than every year before them."""
    wanted = pd.Series(False, new.index)
    for watch in watches:
        wanted |= watched(new, watch)
    rows = new[wanted & (new.kind == "observed")]
    highest_so_far = rows.groupby(SERIES)["mean"].cummax()
    rows = rows.assign(beaten=highest_so_far.groupby([rows.series, rows.variable]).shift())
    rows = rows.join(old[old.kind == "observed"].groupby(SERIES).year.max().rename("last_seen"), on=SERIES)
    records = rows[(rows.year > rows.last_seen) & (rows["mean"] > rows.beaten)]
    return [
        NewRecord(place(row.series, row.variable), row.year, row.mean, row.beaten, units.get(row.variable, CELSIUS))
        for row in records.itertuples()
    ]
