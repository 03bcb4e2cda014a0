"""A release's contents as tidy tables. Each file is parsed once, until the readers' code changes."""

import csv
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import pandas as pd

from climops.core import tidy
from climops.core.days import DayRun
from climops.core.errors import DamagedCopyError, UnreadableError
from climops.core.files import RawFile, Release
from climops.core.periods import Month
from climops.core.progress import log
from climops.core.source_state import HeldBack
from climops.core.versions import reader_version
from climops.sources.source import Parsed, Read, Source
from climops.sources.validation.holds import Holds

FILES_WORTH_WORKERS = 150  # starting a process costs as much as reading about fifty files
MOST_WORKERS = 4  # each holds a whole file in memory


class Contents(NamedTuple):
    """Every month and year of a release, why any of its files could not be read, and which days were `dropped`."""

    table: pd.DataFrame
    unreadable: list[str]
    dropped: Sequence[HeldBack] = ()


@dataclass(frozen=True)
class Reader:
    """Reads one release. `cache` is a folder for parsed tables."""

    source: Source
    release: Release
    cache: Path

    def contents(self) -> Contents:
        return self._cached()(self._key("contents", self.release.id), self._contents)

    def view(self, last_month: Month, holds: Holds) -> pd.DataFrame:
        """The data that is used: the periods that have ended by `last_month`, with the holds applied."""

        def compute() -> pd.DataFrame:
            rows = holds.applied_to(self.contents().table)
            return rows[tidy.end_months(rows) <= last_month]

        return self._cached()(self._key("view", self.release.id, int(last_month), holds.sha256), compute)

    def days(self) -> list[DayRun]:
        """Every day in the files, whether or not its month is in use."""
        return [run for each in self._parsed() if isinstance(each, Parsed) for run in each.days]

    def _contents(self) -> Contents:
        tables, unreadable = [], []
        dropped: list[HeldBack] = []
        for each in self._parsed():
            if isinstance(each, Parsed):
                tables.append(each.table)
                dropped += each.dropped
            else:
                unreadable.append(each)
        if unreadable and not (tables and self.source.independent_files):
            raise UnreadableError(unreadable[0])
        return Contents(self.source.combine(tables).reset_index(drop=True), unreadable, dropped)

    def _parsed(self) -> Iterator[Parsed | str]:
        """For each file, what it holds or why it cannot be read."""
        cached = self._cached()
        calls = [
            (self._key("file", file.name, file.sha256, dict(file.meta)), partial(_parse_copy, self.source.reader, file))
            for file in self.release.files
        ]
        unread = sum(not cached.check_call_in_cache(*call) for call in calls)
        workers = min(joblib.cpu_count(), MOST_WORKERS) if unread > FILES_WORTH_WORKERS else 1
        pool = joblib.Parallel(workers, return_as="generator", idle_worker_timeout=1)
        return pool(joblib.delayed(_or_its_fault)(cached, *call) for call in calls)

    def _key(self, *parts: object) -> list[object]:
        return [self.source.name, reader_version(), *parts]

    def _cached(self) -> Any:
        return joblib.Memory(self.cache, verbose=0).cache(_computed, ignore=["compute"])


def _computed(key: list[object], compute: Callable[[], Any]) -> Any:
    return compute()


def _or_its_fault(cached: Any, key: list[object], parse: Callable[[], Parsed]) -> Parsed | str:
    try:
        return pickle.loads(cached(key, lambda: pickle.dumps(parse())))  # several times as fast as joblib's pickler
    except DamagedCopyError:  # unlike a fault of the file's own, this passes, so it must not be remembered
        raise
    except UnreadableError as error:
        return str(error)


def _parse_copy(read: Read, file: RawFile) -> Parsed:
    if not file.is_intact():
        raise DamagedCopyError(
            f"{file.name}: the stored copy {file.path} is missing or damaged; supply it again, or run with --refresh"
        )
    return parse(read, file)


def parse(read: Read, file: RawFile) -> Parsed:
    """Whatever is wrong with the file is an `UnreadableError` that names it."""
    try:
        parsed = read(file)
    except UnreadableError as error:
        raise UnreadableError(f"{file.name}: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, csv.Error) as error:
        log.debug("Reading %s", file.name, exc_info=True)
        raise UnreadableError(f"{file.name}: it is damaged, or its layout is not one that climops knows") from error
    if parsed.table.empty:
        raise UnreadableError(f"{file.name}: it holds no values")
    return parsed
