"""A release's contents as tidy tables. Each file is parsed once, until the readers' code changes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from climops.core import tidy
from climops.core.errors import UnreadableError
from climops.core.files import RawFile, Release
from climops.core.hashing import file_hash
from climops.core.periods import Month, Step
from climops.core.versions import reader_version
from climops.sources.source import Source
from climops.sources.validation.suspects import Suspect

Read = Callable[[RawFile], pd.DataFrame]


@dataclass(frozen=True)
class View:
    """A release as seen at some date: ended periods only, less the values that are held back.

    Attributes:
        accepted: The suspect periods that are in the table because the operator accepted them.
    """

    table: pd.DataFrame
    held: list[Suspect]
    accepted: list[str]


@dataclass(frozen=True)
class Reader:
    """Reads one release. `cache` is a folder for parsed tables."""

    source: Source
    release: Release
    cache: Path

    def table(self) -> pd.DataFrame:
        """Every month and year of the release."""
        return self._remembered(["table", self.release.id], self._table)

    def view(self, last_month: Month, accepted: Iterable[str]) -> View:
        accepted = sorted(accepted)
        key = ["view", self.release.id, int(last_month), accepted]
        return self._remembered(key, lambda: self._view(last_month, accepted))

    def with_days(self, view: View) -> pd.DataFrame:
        """The view's table, and the days of its months. A month that is hidden or held back has no days."""
        tables = self._parsed("days", self.source.read_days) if self.source.read_days else []
        if not any(len(table) for table in tables):
            return view.table
        days = self.source.combine(tables)
        their_months = days.assign(step=Step.MONTH, period=tidy.end_months(days)).astype({"step": "int8"})
        same = [*tidy.KEY, "provider"]
        return tidy.concat([view.table, days[tidy.row_ids(their_months, same).isin(tidy.row_ids(view.table, same))]])

    def _view(self, last_month: Month, accepted: list[str]) -> View:
        rows = self.table()
        rows = rows[tidy.end_months(rows) <= last_month]
        suspects = self.source.suspects(rows) if len(rows) else []
        held = [suspect for suspect in suspects if suspect.period not in accepted]
        rows = rows.drop([index for suspect in held for index in suspect.rows])
        return View(rows, held, sorted({suspect.period for suspect in suspects} & set(accepted)))

    def _table(self) -> pd.DataFrame:
        tables = self._parsed("means", self.source.read)
        for file, table in zip(self.release.files, tables, strict=True):
            if table.empty:
                raise UnreadableError(f"{file.name}: it holds no values")
        return self.source.combine(tables).reset_index(drop=True)

    def _parsed(self, kind: str, read: Read) -> list[pd.DataFrame]:
        def parsed(file: RawFile) -> pd.DataFrame:
            return self._remembered([kind, file.name, file.sha256, dict(file.meta)], lambda: _parse(read, file))

        return [parsed(file) for file in self.release.files]

    def _remembered(self, key: list[object], compute: Callable[[], Any]) -> Any:
        cached = joblib.Memory(self.cache, verbose=0).cache(_computed, ignore=["compute"])
        return cached([self.source.name, reader_version(), *key], compute)


def _computed(key: list[object], compute: Callable[[], Any]) -> Any:
    return compute()


def _parse(read: Read, file: RawFile) -> pd.DataFrame:
    if not file.path.exists() or file_hash(file.path) != file.sha256:
        raise UnreadableError(
            f"{file.name}: the stored copy {file.path} is missing or damaged; supply it again, or run with --refresh"
        )
    try:
        return read(file)
    except UnreadableError as error:
        raise UnreadableError(f"{file.name}: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, EOFError) as error:
        raise UnreadableError(f"{file.name}: it is damaged or has an unknown layout ({error!r:.200})") from None
