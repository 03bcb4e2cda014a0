"""A release's contents as tidy tables. Each file is parsed once, until the readers' code changes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import pandas as pd

from climops.core import tidy
from climops.core.errors import DamagedCopyError, UnreadableError
from climops.core.files import RawFile, Release
from climops.core.periods import Month, Step
from climops.core.versions import reader_version
from climops.sources.source import Source
from climops.sources.validation.holds import Holds

Read = Callable[[RawFile], pd.DataFrame]


class Contents(NamedTuple):
    """Every month and year of a release, and why any of its files could not be read."""

    table: pd.DataFrame
    unreadable: list[str]


@dataclass(frozen=True)
class Reader:
    """Reads one release. `cache` is a folder for parsed tables."""

    source: Source
    release: Release
    cache: Path

    def contents(self) -> Contents:
        return self._remembered(["contents", self.release.id], self._contents)

    def view(self, last_month: Month, holds: Holds) -> pd.DataFrame:
        """The data that is used: the periods that have ended by `last_month`, with the holds applied."""

        def compute() -> pd.DataFrame:
            rows = holds.applied_to(self.contents().table)
            return rows[tidy.end_months(rows) <= last_month]

        return self._remembered(["view", self.release.id, int(last_month), holds.sha256], compute)

    def days(self, last_month: Month, holds: Holds) -> pd.DataFrame:
        """The days of the release's own months in that view. A month that is hidden or held back has none."""
        months = holds.without_held(self.view(last_month, holds))
        tables = self._parsed("days", self.source.read_days)[0] if self.source.read_days else []
        if not any(len(table) for table in tables):
            return months.iloc[:0]
        days = self.source.combine(tables)
        their_months = days.assign(step=Step.MONTH, period=tidy.end_months(days)).astype({"step": "int8"})
        return days[tidy.is_among(their_months, months, [*tidy.KEY, "provider"])]

    def _contents(self) -> Contents:
        tables, unreadable = self._parsed("means", self._read_some)
        if unreadable and not (tables and self.source.independent_files):
            raise UnreadableError(unreadable[0])
        return Contents(self.source.combine(tables).reset_index(drop=True), unreadable)

    def _read_some(self, file: RawFile) -> pd.DataFrame:
        table = self.source.read(file)
        if table.empty:
            raise UnreadableError("it holds no values")
        return table

    def _parsed(self, kind: str, read: Read) -> tuple[list[pd.DataFrame], list[str]]:
        """The tables of the files that can be read, and the faults of the others."""
        tables, unreadable = [], []
        for file in self.release.files:
            try:
                tables.append(
                    self._remembered([kind, file.name, file.sha256, dict(file.meta)], partial(_parse, read, file))
                )
            except DamagedCopyError:  # unlike a fault of the file's own, this passes, so it must not be remembered
                raise
            except UnreadableError as error:
                unreadable.append(str(error))
        return tables, unreadable

    def _remembered(self, key: list[object], compute: Callable[[], Any]) -> Any:
        cached = joblib.Memory(self.cache, verbose=0).cache(_computed, ignore=["compute"])
        return cached([self.source.name, reader_version(), *key], compute)


def _computed(key: list[object], compute: Callable[[], Any]) -> Any:
    return compute()


def _parse(read: Read, file: RawFile) -> pd.DataFrame:
    if not file.is_intact():
        raise DamagedCopyError(
            f"{file.name}: the stored copy {file.path} is missing or damaged; supply it again, or run with --refresh"
        )
    try:
        return read(file)
    except UnreadableError as error:
        raise UnreadableError(f"{file.name}: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, EOFError) as error:
        raise UnreadableError(f"{file.name}: it is damaged or has an unknown layout ({error!r:.200})") from None
