"""Validation: a release replaces the last good one only if it passes its source's suite."""

from collections.abc import Iterable

import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.files import RawFile, Release
from climops.core.versions import reader_version
from climops.sources import SOURCES
from climops.sources.reading import Reader
from climops.sources.validation import gate
from climops.store import releases
from climops.store.home import Home

NAMES_SHOWN = 3


def reader(home: Home, release: Release) -> Reader:
    return Reader(SOURCES[release.source], release, home.cache)


def submit(home: Home, source: str, files: Iterable[RawFile]) -> str | None:
    """Put the files in use as a release. If they fail, quarantine them and return the reason."""
    release, last_good = releases.add(home, source, files), releases.in_use(home, source)
    against = last_good.id if last_good else None
    if release.id == against:
        return None
    verdict = releases.refusal(home, release.id, against, reader_version())
    if verdict is None:
        outcome = _judge(home, release, last_good)
        detail = "; ".join(outcome.faults) or outcome.changes
        verdict = releases.Verdict(
            source, release.id, against, reader_version(), not outcome.faults, outcome.waivable, detail
        )
        releases.record(home, verdict)
    return None if verdict.accepted else verdict.detail


def _judge(home: Home, release: Release, last_good: Release | None) -> gate.Outcome:
    try:
        table = reader(home, release).table()
    except UnreadableError as error:
        return gate.Outcome([str(error)])
    source = SOURCES[release.source]
    outcome = gate.judge(source, table, _table_if_readable(home, last_good), home.validation, SOURCES.values())
    if not outcome.faults:
        return outcome
    names = [file.name for file in release.files]
    shown = ", ".join(names if len(names) <= NAMES_SHOWN else [*names[:NAMES_SHOWN], "..."])
    return gate.Outcome([f"{shown}: {'; '.join(outcome.faults)}"], outcome.waivable)


def _table_if_readable(home: Home, release: Release | None) -> pd.DataFrame | None:
    """Damage to the old release must not block every new one."""
    try:
        return reader(home, release).table() if release else None
    except UnreadableError:
        return None
