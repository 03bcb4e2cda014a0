"""Keeping the holds on each source's release up to date, and reading a release with them."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import pandas as pd

from climops.core import tidy
from climops.core.acceptance import Acceptance, Value
from climops.core.errors import UnreadableError
from climops.core.files import Release
from climops.core.hashing import short_hash
from climops.core.periods import Month
from climops.core.source_state import HeldBack, Screened
from climops.core.versions import reader_version
from climops.sources import SOURCES
from climops.sources.reading import Contents, Reader
from climops.sources.validation import screen
from climops.sources.validation.holds import Holds
from climops.store import acceptances, releases, source_states
from climops.store.home import Home


def reader(home: Home, release: Release) -> Reader:
    return Reader(SOURCES[release.source], release, home.cache)


def load(home: Home, sha256: str) -> Holds:
    return Holds.from_csv(home.read_blob(sha256)) if sha256 else Holds()


def stored(home: Home, release: Release, last_month: Month) -> str | None:
    """The hash of the stored holds, if they are right for this release and month and for today's acceptances."""
    state = source_states.get(home, release.source).screened
    if state is None:
        return None
    now = release.id, min(last_month, state.newest), _hash_of_acceptances(home, release.source), reader_version()
    is_current = now == (state.release, state.through, state.acceptances, state.code)
    is_current &= state.opinion == _hash_of_opinion(home, release.source)
    return state.holds if is_current and (not state.holds or home.has_blob(state.holds)) else None


def worked_out(home: Home, release: Release, last_month: Month, labels: Collection[str]) -> Holds:
    """Afresh, under the acceptances with these labels. Nothing is stored, so any job can call this."""
    accepted = [
        each for each in acceptances.every(home).values() if each.source == release.source and each.label in labels
    ]
    is_in_use = source_states.get(home, release.source).release == release.id
    before = last_good(home, release.source) if is_in_use else None
    return screened(home, release.source, reader(home, release).contents(), before, last_month, accepted)[1].holds


def current(home: Home, release: Release, last_month: Month) -> Holds:
    sha256 = stored(home, release, last_month)
    return worked_out(home, release, last_month, labels(home, release.source)) if sha256 is None else load(home, sha256)


def labels(home: Home, source: str) -> list[str]:
    return sorted({each.label for each in acceptances.in_force(home, source).values()})


def refresh(home: Home, source: str, last_month: Month) -> None:
    """Screen the release in use again if the date, an acceptance, the second opinion or the code has changed.

    For the writer only.
    """
    if other := _second_opinion(home, source):
        with suppress(UnreadableError):  # that source's own visit reports it
            refresh(home, other, last_month)
    release = releases.in_use(home, source)
    if release is None or stored(home, release, last_month) is not None:
        return
    contents = reader(home, release).contents()
    _bind_old_acceptances(home, source, contents.table)
    accepted = list(acceptances.in_force(home, source).values())
    _, screening = screened(home, source, contents, last_good(home, source), last_month, accepted)
    save(home, release, contents, screening, last_month)


def screened(
    home: Home,
    source: str,
    contents: Contents,
    before: pd.DataFrame | None,
    last_month: Month,
    accepted: Sequence[Acceptance],
) -> tuple[pd.DataFrame, screen.Screening]:
    """All rows beside their last good values, and the screening of those that have ended by `last_month`.

    While a file cannot be read, no series counts as dropped: it may be in that file.
    """
    declared = SOURCES[source]
    rows = screen.beside(contents.table, before, may_drop_series=declared.may_drop_series and not contents.unreadable)
    if other := _second_opinion(home, source):
        rows = screen.with_opinion(rows, last_good(home, other))
    has_ended = tidy.end_months(rows) <= last_month
    ended = rows if has_ended.all() else rows[has_ended]  # spares a copy of millions of rows
    return rows, screen.screen(declared.rules, ended, before, accepted)


def save(home: Home, release: Release, contents: Contents, screening: screen.Screening, last_month: Month) -> None:
    newest = int(tidy.end_months(contents.table).max())
    record = Screened(
        release=release.id,
        newest=newest,
        through=min(last_month, newest),
        acceptances=_hash_of_acceptances(home, release.source),
        code=reader_version(),
        opinion=_hash_of_opinion(home, release.source),
        holds=home.keep_bytes(screening.holds.csv) if screening.holds.csv else "",
    )
    files = [
        HeldBack(period="file", reason=f"A file was left out. {fault}.", waivable=False)
        for fault in contents.unreadable
    ]
    source_states.update(home, release.source, screened=record, held=[*files, *contents.dropped, *screening.reports])


def last_good(home: Home, source: str) -> pd.DataFrame | None:
    """The data in use, as far as it has been screened. Damage to it must not block every new release."""
    state, release = source_states.get(home, source).screened, releases.in_use(home, source)
    if state is None or release is None or state.release != release.id:
        return None
    try:
        return reader(home, release).view(Month(state.through), load(home, state.holds))
    except UnreadableError:
        return None


def values_of(rows: pd.DataFrame) -> list[Value]:
    return [
        Value(row.series, row.variable, int(row.step), int(row.period), None if pd.isna(row.value) else row.value)
        for row in rows.itertuples()
    ]


def _hash_of_acceptances(home: Home, source: str) -> str:
    return short_hash(list(acceptances.in_force(home, source)))


def _second_opinion(home: Home, source: str) -> str | None:
    other = SOURCES[source].second_opinion
    return other if other and not source_states.get(home, other).is_off else None


def _hash_of_opinion(home: Home, source: str) -> str:
    other = _second_opinion(home, source)
    state = source_states.get(home, other).screened if other else None
    return short_hash([state.release, int(state.through), state.holds]) if state else ""


def _bind_old_acceptances(home: Home, source: str, table: pd.DataFrame) -> None:
    """An acceptance of store format 1 names only a period. It is bound to the values that it has let in."""
    for number, each in acceptances.in_force(home, source).items():
        if each.values is None:
            values = values_of(table[tidy.in_period(table, each.what)])
            acceptances.replace(home, number, each.model_copy(update={"values": values}))
