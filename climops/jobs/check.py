"""How some files are read and judged, before they are trusted. It needs no home, and stores nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from pathlib import Path

import pandas as pd

from climops.core import tidy
from climops.core.errors import ClimopsError, UnreadableError, require_known
from climops.core.files import RawFile
from climops.core.periods import Month, Step, calendar_month
from climops.core.wording import TextTable, listed
from climops.jobs import inputs
from climops.sources import SOURCES, reading
from climops.sources.source import Parsed, Source
from climops.sources.validation import gate, screen
from climops.sources.validation.rules import Scope

MOST_SHOWN = 40  # series, and remarks


@dataclass
class Checked:
    """`rows` is the tidy table that a run would use. Any of `refusals` means that a file would not be used."""

    source: Source
    rows: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)

    def values(self) -> pd.DataFrame:
        """`series,variable,year,month,value`. A whole year has no month, and a grid gives its area mean."""
        assert self.rows is not None
        rows = self.rows[self.rows.variable == "mean"] if self.source.as_grid else self.rows
        month = (calendar_month(tidy.end_months(rows)) + 1).astype("Int64").where(rows.step != Step.YEAR)
        return rows.assign(year=tidy.years(rows), month=month)[[*tidy.SERIES, "year", "month", "value"]]

    def description(self) -> list[str | TextTable]:
        parts: list[str | TextTable] = [*_at_most(self.notes)]
        if self.rows is not None and len(self.rows):
            parts += _series_table(self.rows)
        return [*parts, *_at_most(self.remarks)]


def check(source_name: str, paths: Sequence[Path], today: date | None = None) -> Checked:
    """Judge the files, and those in any folder among them, as one first release."""
    require_known([source_name], SOURCES, "source")
    source = SOURCES[source_name]
    result, parsed = Checked(source), []
    for name, path in _files(source, paths).items():
        try:
            parsed.append(reading.parse(source.reader, RawFile(name, "", path)))
            result.notes += [f"{name}: {note}" for note in parsed[-1].notes]
        except UnreadableError as error:
            result.refusals.append(str(error))
    if parsed and (source.independent_files or not result.refusals):
        _judge(parsed, result, today or date.today())
    return result


def _files(source: Source, paths: Sequence[Path]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in paths:
        if path.is_dir():
            files |= {str(path / name): each for name, each in inputs.files_in(source, path).items()}
        elif path.is_file():
            inputs.refuse_if_too_large(source, str(path), path)
            files[str(path)] = path
        else:
            raise ClimopsError(f"There is no file {path}.")
    if not files:
        raise ClimopsError(f"There is no data file in {listed([str(path) for path in paths])}.")
    return files


def _judge(parsed: list[Parsed], result: Checked, today: date) -> None:
    source = result.source
    table = source.combine([each.table for each in parsed]).reset_index(drop=True)
    rows = screen.beside(table, None, may_drop_series=True)
    screening = screen.screen(source.rules, rows, None, [])
    failed = [rule for rule in source.rules if rule.scope is Scope.RELEASE and rule.fails(rule.apply(rows)).any()]
    if refusal := gate.refusal(rows, screening, [rule for rule in failed if not rule.is_about_length]):
        result.refusals.append(refusal.cause)
        return
    result.rows = screening.holds.applied_to(table).sort_values(tidy.KEY)
    result.remarks += [held.reason for each in parsed for held in each.dropped]
    result.remarks += [held.reason for held in screening.reports]
    result.remarks += [f"Too little for a run: {gate.fault(rule, rows)}." for rule in failed]
    newest = tidy.newest_label(table)
    due = source.due_date(Month.ending(newest))
    if Month.ending(newest) > source.last_month(today):
        result.remarks.append(f"It reaches to {newest}. A run hides each period until it has ended.")
    elif due and due < today:
        result.remarks.append(f"It ends with {newest}, so a run would call it overdue.")


def _series_table(rows: pd.DataFrame) -> list[str | TextTable]:
    by_series = rows.groupby([*tidy.SERIES, "provider", "step"], observed=True)
    lines = []
    for (*names, step), own in islice(by_series, MOST_SHOWN):
        first, last = own.period.min(), own.period.max()
        ends = [Step(step).label(first), Step(step).label(last)]
        extremes = [f"{own.value.min():.5g}", f"{own.value.max():.5g}"]
        lines.append([*names, *ends, len(own), last + 1 - first - len(own), *extremes])
    header = ["Series", "Variable", "Provider", "First", "Last", "Values", "Missing", "Lowest", "Highest"]
    hidden = by_series.ngroups - len(lines)
    return [TextTable(header, lines), *[f"There are {hidden:,} more; --out writes them all."] * (hidden > 0)]


def _at_most(lines: list[str]) -> list[str]:
    return lines[:MOST_SHOWN] + [f"There are {len(lines) - MOST_SHOWN:,} more like these."] * (len(lines) > MOST_SHOWN)
