"""Releases: their manifests, the verdicts on them, and their contents as tidy tables."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import joblib
import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.hashing import code_version, digest, file_hash
from climops.sources import SOURCES
from climops.sources.base import RawFile, Suspect, ends
from climops.sources.validation import gate
from climops.store.home import Home, now


@dataclass(frozen=True)
class View:
    """A release as seen at some date: ended periods only, less the values that are held back."""

    release: str
    table: pd.DataFrame
    held: list[Suspect]
    accepted: list[str]


def in_use(home: Home) -> dict[str, str]:
    """The last good release of each source that has one."""
    return {row["name"]: row["release"] for row in home.rows("SELECT * FROM sources WHERE release IS NOT NULL")}


def files(home: Home, release: str | None) -> list[RawFile]:
    rows = home.rows("SELECT manifest FROM releases WHERE id = ?", release)
    manifest = json.loads(rows[0]["manifest"]) if rows else []
    return [RawFile(name, sha256, home.blob(sha256), meta) for name, sha256, meta in manifest]


def table(home: Home, source: str, release: str) -> pd.DataFrame:
    return _cached(home, _combined)(home, source, release, code_version())


def view(home: Home, source: str, release: str, cut: int, accepted: Iterable[str]) -> View:
    return _cached(home, _view)(home, source, release, cut, sorted(accepted), code_version())


def _cached(home: Home, function: Any) -> Any:
    return joblib.Memory(home.path / "cache", verbose=0).cache(function, ignore=["home"])


def _view(home: Home, source: str, release: str, cut: int, accepted: list[str], code: str) -> View:
    rows = table(home, source, release)
    rows = rows[ends(rows) <= cut]
    suspects = SOURCES[source].suspects(rows) if len(rows) else []
    held = [suspect for suspect in suspects if suspect.period not in accepted]
    rows = rows.drop([index for suspect in held for index in suspect.rows])
    return View(release, rows, held, sorted({suspect.period for suspect in suspects} & set(accepted)))


def _combined(home: Home, source: str, release: str, code: str) -> pd.DataFrame:
    read = _cached(home, _read)
    tables = [read(home, source, file.name, file.sha256, file.meta, code) for file in files(home, release)]
    return SOURCES[source].combine(tables).reset_index(drop=True)


def _read(home: Home, source: str, name: str, sha256: str, meta: dict[str, Any], code: str) -> pd.DataFrame:
    path = home.blob(sha256)
    if not path.exists() or file_hash(path) != sha256:
        raise UnreadableError(
            f"{name}: the stored copy {path} is missing or damaged; supply it again, or run with --refresh"
        )
    try:
        rows = SOURCES[source].read(RawFile(name, sha256, path, meta))
    except UnreadableError as error:
        raise UnreadableError(f"{name}: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, EOFError) as error:
        raise UnreadableError(f"{name}: it is damaged or has an unknown layout ({error!r:.200})") from None
    if rows.empty:
        raise UnreadableError(f"{name}: it holds no values")
    return rows


def submit(home: Home, source: str, candidate: Iterable[RawFile]) -> str | None:
    """Put a release in use if it passes its suite. Otherwise quarantine it and return the reason."""
    manifest = sorted([file.name, file.sha256, dict(file.meta)] for file in candidate)
    release, last_good = digest([source, manifest]), in_use(home).get(source)
    if release == last_good:
        return None
    home.rows("INSERT OR IGNORE INTO releases VALUES (?, ?, ?)", release, source, json.dumps(manifest))
    query = "SELECT detail FROM verdicts WHERE release = ? AND against IS ? AND code = ? AND NOT accepted"
    if known := home.rows(query, release, last_good, code_version()):
        return known[0]["detail"]
    try:
        rows = table(home, source, release)
    except UnreadableError as error:
        verdict = gate.Verdict([str(error)])
    else:
        try:
            previous = table(home, source, last_good) if last_good else None
        except UnreadableError:  # damage to the old release must not block every new one
            previous = None
        verdict = gate.judge(SOURCES[source], rows, previous, home.path / "validation")
        if verdict.faults:
            names = ", ".join(str(name) for name, *_ in manifest[:3]) + (", ..." if len(manifest) > 3 else "")
            verdict = gate.Verdict([f"{names}: {'; '.join(verdict.faults)}"], verdict.waivable)
    detail = verdict.faults[0] if verdict.faults else verdict.changes
    record(home, source, release, last_good, not verdict.faults, detail, waivable=verdict.waivable)
    return detail if verdict.faults else None


def record(
    home: Home, source: str, release: str, against: str | None, accepted: bool, detail: str, *, waivable: bool = False
) -> None:
    with home.transaction() as db:
        values = (source, release, against, code_version(), accepted, waivable, detail, now())
        db.execute("INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values)
        if accepted:
            db.execute("UPDATE sources SET release = ? WHERE name = ?", (release, source))


def changes(home: Home, release: str) -> str:
    """How a release differed from the one that it replaced."""
    query = "SELECT detail FROM verdicts WHERE release = ? AND accepted ORDER BY seq DESC"
    return home.rows(query, release)[0]["detail"]


def acceptances(home: Home, source: str) -> list[str]:
    return [row["what"] for row in home.rows("SELECT what FROM acceptances WHERE source = ?", source)]
