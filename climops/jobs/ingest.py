"""Pull and validate: bring one source up to date, from its provider or from a folder."""

from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from climops.core import tidy
from climops.core.errors import ClimopsError, NotConfiguredError, NotYetError, ProviderError, UnreadableError
from climops.core.files import RawFile
from climops.core.periods import Month
from climops.core.progress import log
from climops.core.source_state import SourceState, State
from climops.jobs import holds, inputs, validate
from climops.settings import Settings
from climops.sources import SOURCES
from climops.sources.source import Source
from climops.sources.transport.pull import Pull
from climops.store import releases, source_states
from climops.store.home import Home, now

MAX_WAIT_DAYS = 7
OWN = "own files/"  # starts the names of a user's own files within a release


class SourceUpdate(TypedDict):
    """A source after one run's visit, as the run's result lists it. `new` says whether another release is in use."""

    name: str
    release: str | None
    state: State
    reason: str
    newest: str | None
    new: bool


@dataclass
class _Visit:
    """What a visit brought. There can be files in spite of trouble: the spans that arrived before it are kept."""

    files: list[RawFile] = field(default_factory=list)
    state: State = "ok"
    reason: str = ""
    notice: str = ""

    def end(self, state: State, reason: object) -> None:
        self.state, self.reason = state, str(reason)


@dataclass(frozen=True)
class _Freshness:
    newest: str | None = None
    due: date | None = None


def update(
    home: Home, settings: Settings, name: str, folder: Path | None, as_of: date, refresh: bool = False
) -> SourceUpdate:
    """Whatever goes wrong is recorded in the source's state, not raised."""
    source, before = SOURCES[name], source_states.get(home, name)
    if why := source.why_off(settings):
        return _reported(home, _switch_off(home, name, why), is_new=False)
    last_month = source.last_month(as_of)
    visit = _visit(home, settings, source, folder, refresh)
    try:
        if visit.files and (fault := validate.submit(home, name, visit.files, last_month)):
            visit.end("quarantined", fault)
        holds.refresh(home, name, last_month)
        fresh = _freshness(home, source, as_of)
    except ClimopsError as error:
        visit.end("failing", error)
        fresh = _Freshness(before.newest, before.due)
    except Exception as error:
        visit.end("failing", repr(error))
        fresh = _Freshness(before.newest, before.due)

    is_new = source_states.get(home, name).release != before.release
    waiting_since = (before.waiting_since or as_of) if visit.state == "waiting" and not is_new else None
    if waiting_since and (as_of - waiting_since).days > MAX_WAIT_DAYS:
        visit.end("failing", f"nothing has arrived for over {MAX_WAIT_DAYS} days: {visit.reason}")
    faults = _open_faults(before, visit.state, settings.redact(visit.reason))
    if visit.state in ("ok", "waiting", "skipped") and fresh.due and fresh.due < as_of:
        late = f"nothing after {fresh.newest}; newer data was expected by {fresh.due}."
        visit.end("overdue", f"{late} {visit.reason}".strip())
    after = source_states.update(
        home,
        name,
        state=visit.state,
        reason=settings.redact(f"{visit.notice} {visit.reason}".strip()),
        checked=now(),
        newest=fresh.newest,
        due=fresh.due,
        faults=faults,
        waiting_since=waiting_since,
    )
    return _reported(home, after, is_new)


def note_switches(home: Home, settings: Settings) -> None:
    """Record which sources are off, also those that a run does not visit. What they hold stays stored."""
    for name, state in source_states.every(home).items():
        why = SOURCES[name].why_off(settings) if name in SOURCES else None
        if why and not state.is_off:
            _switch_off(home, name, why)
        elif state.is_off and not why:
            source_states.update(home, name, is_off=False, reason="")


def _switch_off(home: Home, name: str, why: str) -> SourceState:
    no_trouble: dict[str, object] = {"due": None, "faults": {}, "alerted": [], "waiting_since": None}
    return source_states.update(home, name, is_off=True, state="skipped", reason=why, checked=now(), **no_trouble)


def _open_faults(before: SourceState, state: State, reason: str) -> dict[State, str]:
    """A visit that brings nothing puts nothing right, and an outage does not end a quarantine."""
    if state == "ok":
        return {}
    if state == "quarantined":
        return {state: reason}
    if state == "failing":
        return before.faults | {state: reason}
    return {kind: why for kind, why in before.faults.items() if kind != "failing" or state == "skipped"}


def _visit(home: Home, settings: Settings, source: Source, folder: Path | None, refresh: bool) -> _Visit:
    visit = _Visit()
    try:
        if folder:
            visit.files = [_kept(home, path, name, {}) for name, path in inputs.files_of(source, folder).items()]
        else:
            _fetch(home, settings, source, refresh, visit)
    except NotConfiguredError as error:
        visit.end("skipped", error)
    except NotYetError as error:
        visit.end("waiting", error)
    except UnreadableError as error:
        visit.end("quarantined", error)
    except (ProviderError, OSError) as error:
        visit.end("failing", error)
    except Exception as error:  # one source, whatever it does, must not stop the others
        visit.end("failing", repr(error))
    try:
        _add_own_files(home, settings, source, visit)
    except (UnreadableError, OSError) as error:
        visit.files = []
        visit.end("quarantined", error)
    return visit


def _add_own_files(home: Home, settings: Settings, source: Source, visit: _Visit) -> None:
    """They join whatever the visit brought or, if it brought nothing, the release in use."""
    folder = None if home.simulated else source.own_files(settings)
    own = inputs.files_in(source, folder) if folder else {}
    in_use = releases.in_use(home, source.name)
    others = visit.files or (list(in_use.files) if own and in_use and settings.cities else [])
    visit.files = [file for file in others if not file.name.startswith(OWN)]
    visit.files += [_kept(home, path, OWN + name, {}) for name, path in own.items()]
    if own and visit.state == "skipped":
        visit.end("ok", "")


def _kept(home: Home, path: Path, name: str, meta: dict[str, Any]) -> RawFile:
    sha256 = home.keep(path)
    return RawFile(name, sha256, home.blob(sha256), meta)


def _fetch(home: Home, settings: Settings, source: Source, refresh: bool, visit: _Visit) -> None:
    state, in_use = source_states.get(home, source.name), releases.in_use(home, source.name)

    def save_memo() -> None:
        source_states.update(home, source.name, memo=state.memo)

    with home.scratch() as scratch:
        pull = Pull(
            settings,
            date.today(),
            files={file.name: file for file in in_use.files} if in_use else {},
            memo=state.memo,
            save=save_memo,
            keep=partial(_kept, home),
            scratch=scratch,
            max_bytes=source.max_megabytes * 10**6,
            refresh=refresh,
            overdue=state.is_overdue(date.today()),
        )
        try:
            source.fetch(pull)
        finally:
            visit.files, visit.notice = list(pull.files.values()), pull.notice
            save_memo()
    if not visit.files:
        raise NotYetError("the provider has nothing for us yet")


def _freshness(home: Home, source: Source, as_of: date) -> _Freshness:
    release, last_month = releases.in_use(home, source.name), source.last_month(as_of)
    if release is None:
        return _Freshness()
    rows = holds.reader(home, release).view(last_month, holds.current(home, release, last_month))
    rows = source.known_by(rows, as_of)
    rows = rows[rows.variable == source.leading] if source.leading else rows
    if rows.empty:
        return _Freshness()
    newest = tidy.newest_label(rows)
    return _Freshness(newest, source.due_date(Month.ending(newest)))


def _reported(home: Home, source: SourceState, is_new: bool) -> SourceUpdate:
    parts = []
    if is_new and source.release:
        parts.append(f"accepted: {releases.changes(home, source.release)}")
    if source.state != "ok":
        parts.append(f"{source.state}: {source.reason}")
    elif source.reason:
        parts.append(source.reason)
    log.info("%-8s %s", source.name, "; ".join(parts) or "unchanged")
    return SourceUpdate(
        name=source.name,
        release=source.release,
        state=source.state,
        reason=source.reason,
        newest=source.newest,
        new=is_new,
    )
