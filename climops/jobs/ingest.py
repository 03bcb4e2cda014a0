"""Pull and validate: bring one source up to date, from its provider or from a folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from climops.core.errors import ClimopsError, NotConfiguredError, NotYetError, ProviderError, UnreadableError
from climops.core.periods import last_ended
from climops.core.progress import log
from climops.settings import Settings
from climops.sources import SOURCES
from climops.sources.base import RawFile, Source, due_date, ends, period
from climops.sources.transport.pull import Pull
from climops.store import releases
from climops.store.home import Home, now

NOT_DATA = {".md", ".pdf", ".png", ".jpg", ".ini", ".db", ".idx"}
MAX_WAIT_DAYS = 7


@contextmanager
def input_folder(settings: Settings, folder: Path | None, sample: bool, as_of: date) -> Iterator[Path | None]:
    """The folder to read: the user's, a fresh sample, or None for the providers."""
    if not sample:
        yield folder
        return
    from climops.sample import write

    with TemporaryDirectory() as scratch:
        write(Path(scratch), as_of, settings)
        yield Path(scratch)


def check_folder(folder: Path | None, sample: bool) -> None:
    if folder and sample:
        raise ClimopsError("Give --sample or --from, not both.")
    if folder and not folder.is_dir():
        raise ClimopsError(f"There is no folder {folder}.")
    if folder and not any(_subfolder(folder, name) for name in SOURCES):
        raise ClimopsError(f"{folder} has no subfolder for a source: {', '.join(SOURCES)}.")


def update(
    home: Home, settings: Settings, name: str, folder: Path | None, as_of: date, refresh: bool = False
) -> dict[str, Any]:
    """Returns the source's row of the catalogue. Whatever goes wrong is recorded there, not raised."""
    source = SOURCES[name]
    home.rows("INSERT OR IGNORE INTO sources (name) VALUES (?)", name)
    before, state, reason = releases.in_use(home).get(name), "ok", ""
    candidate: list[RawFile] = []
    try:
        if folder:
            candidate += _copied(home, source, folder)
        else:
            _fetch(home, settings, source, refresh, candidate)
    except NotConfiguredError as error:
        state, reason = "skipped", str(error)
    except NotYetError as error:
        state, reason = "waiting", str(error)
    except UnreadableError as error:
        state, reason = "quarantined", str(error)
    except Exception as error:  # one source, whatever it does, must not stop the others
        state, reason = "failing", str(error) if isinstance(error, ProviderError | OSError) else repr(error)
    try:
        if candidate and (fault := releases.submit(home, name, candidate)):
            state, reason = "quarantined", fault
        release = releases.in_use(home).get(name)
        newest, due, held = _freshness(home, source, release, as_of)
    except Exception as error:
        state, reason, release, newest, due, held = "failing", repr(error), before, None, None, []
    if _waited_too_long(home, name, state == "waiting" and release == before, as_of):
        state, reason = "failing", f"nothing has arrived for over {MAX_WAIT_DAYS} days: {reason}"
    if state in ("ok", "waiting", "skipped") and due and due < as_of.isoformat():
        state, reason = ("overdue", f"nothing after {newest}; newer data was expected by {due}. {reason}".strip())
    reason = settings.redact(reason)
    query = (
        "UPDATE sources SET state = ?, reason = ?, checked = ?, newest = ?, due = ?, held = ? WHERE name = ? "
        "RETURNING *"
    )
    (row,) = home.rows(query, state, reason, now(), newest, due, json.dumps(held), name)

    news = f"accepted: {releases.changes(home, release)}" if release and release != before else "unchanged"
    parts = [news] * (state == "ok" or release != before) + [f"{state}: {reason}"] * (state != "ok")
    log.info("%-9s%s", name, "; ".join(parts))
    return {key: row[key] for key in ("name", "release", "state", "reason", "newest")} | {"new": release != before}


def _subfolder(folder: Path, name: str) -> Path | None:
    return next((path for path in folder.iterdir() if path.name.lower() == name and path.is_dir()), None)


def _copied(home: Home, source: Source, folder: Path) -> list[RawFile]:
    root = _subfolder(folder, source.name) or folder / source.name
    names = {path.relative_to(root): path for path in sorted(root.rglob("*")) if path.is_file()}
    paths = {
        name.as_posix(): path
        for name, path in names.items()
        if not any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts)
        and name.suffix.lower() not in NOT_DATA
        and name.stem.lower() not in ("readme", "license", "licence", "manifest")
    }
    if not paths:
        raise NotConfiguredError(f"the folder has no {source.name} files")
    for name, path in paths.items():
        if path.stat().st_size > source.max_megabytes * 10**6:
            raise UnreadableError(f"{name}: it is over the limit of {source.max_megabytes:,} MB")
    return [_kept(home, path, name, {}) for name, path in paths.items()]


def _kept(home: Home, path: Path, name: str, meta: dict[str, Any]) -> RawFile:
    sha256 = home.keep(path)
    return RawFile(name, sha256, home.blob(sha256), meta)


def _fetch(home: Home, settings: Settings, source: Source, refresh: bool, candidate: list[RawFile]) -> None:
    """Fill `candidate`, even on an error: the spans that arrived before it are kept."""
    (row,) = home.rows("SELECT * FROM sources WHERE name = ?", source.name)
    memo, today = json.loads(row["memo"]), date.today()

    def save() -> None:
        home.rows("UPDATE sources SET memo = ? WHERE name = ?", json.dumps(memo), source.name)

    with home.scratch() as scratch:
        pull = Pull(
            settings,
            today,
            files={file.name: file for file in releases.files(home, row["release"])},
            memo=memo,
            save=save,
            keep=lambda path, name, meta: _kept(home, path, name, meta),
            scratch=scratch,
            max_bytes=source.max_megabytes * 10**6,
            refresh=refresh,
            overdue=bool(row["due"]) and row["due"] < today.isoformat(),
        )
        try:
            source.fetch(pull)
        finally:
            candidate += pull.files.values()
            save()
    if not candidate:
        raise NotYetError("the provider has nothing for us yet")


def _freshness(
    home: Home, source: Source, release: str | None, as_of: date
) -> tuple[str | None, str | None, list[dict[str, str]]]:
    """The newest usable period, the day by which a newer one is due, and what is held back."""
    if release is None:
        return None, None, []
    view = releases.view(home, source.name, release, last_ended(as_of), releases.acceptances(home, source.name))
    held = [{"period": suspect.period, "reason": suspect.reason} for suspect in view.held]
    rows = view.table[view.table.variable == source.leading] if source.leading else view.table
    if rows.empty:
        return None, None, held
    newest = ends(rows).idxmax()
    return (period(next(rows.loc[[newest]].itertuples())), due_date(source, int(ends(rows)[newest])).isoformat(), held)


def _waited_too_long(home: Home, name: str, waiting: bool, today: date) -> bool:
    fact = f"{name} waiting since"
    since = home.fact(fact)
    if waiting != bool(since):
        home.set_fact(fact, today.isoformat() if waiting else "")
    return waiting and bool(since) and (today - date.fromisoformat(str(since))).days > MAX_WAIT_DAYS
