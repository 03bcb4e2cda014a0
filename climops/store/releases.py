"""Releases, and the verdicts on them."""

import json
from collections.abc import Collection
from dataclasses import astuple, dataclass, fields

from climops.core.errors import ClimopsError
from climops.core.files import RawFile, Release
from climops.core.hashing import short_hash
from climops.store import source_states
from climops.store.home import Home, now


@dataclass(frozen=True)
class Verdict:
    """Whether a release may replace the one that it was judged `against`, by the readers of version `code`.

    `detail` says how the two differ or, for a release that was refused, why.
    """

    source: str
    release: str
    against: str | None
    code: str
    accepted: bool
    waivable: bool
    detail: str


_VERDICT_COLUMNS = ", ".join(field.name for field in fields(Verdict))


def add(home: Home, source: str, files: Collection[RawFile]) -> Release:
    """Record a set of stored files as a release. The same files always make the same release."""
    release_id = id_of(source, files)
    if not home.rows("SELECT 1 FROM releases WHERE id = ?", release_id):  # a write would cost a flush
        home.rows("INSERT INTO releases VALUES (?, ?, ?)", release_id, source, json.dumps(_manifest(files)))
    return get(home, release_id)


def id_of(source: str, files: Collection[RawFile]) -> str:
    return short_hash([source, _manifest(files)])


def _manifest(files: Collection[RawFile]) -> list[list[object]]:
    return [[file.name, file.sha256, dict(file.meta)] for file in sorted(files, key=lambda file: file.name)]


def get(home: Home, release_id: str) -> Release:
    rows = home.rows("SELECT source, manifest FROM releases WHERE id = ?", release_id)
    if not rows:
        raise ClimopsError(f"The catalogue no longer has the release {release_id}")
    (row,) = rows
    files = (RawFile(name, sha256, home.blob(sha256), meta) for name, sha256, meta in json.loads(row["manifest"]))
    return Release(release_id, row["source"], tuple(files))


def in_use(home: Home, source: str) -> Release | None:
    """The source's last good release."""
    release_id = source_states.get(home, source).release
    return get(home, release_id) if release_id else None


def record(home: Home, verdict: Verdict) -> None:
    """A release that is accepted is in use from now on."""
    with home.transaction():
        home.rows(
            f"INSERT INTO verdicts ({_VERDICT_COLUMNS}, at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *astuple(verdict), now()
        )
        if verdict.accepted:
            source_states.update(home, verdict.source, release=verdict.release)


def refusal(home: Home, release_id: str, against: str | None, code: str) -> Verdict | None:
    """The verdict, if the same code has refused the same release before."""
    return _newest(home, "release = ? AND against IS ? AND code = ? AND NOT accepted", release_id, against, code)


def last_verdict(home: Home, source: str) -> Verdict | None:
    return _newest(home, "source = ?", source)


def changes(home: Home, release_id: str) -> str:
    """How an accepted release differed from the one that it replaced."""
    verdict = _newest(home, "release = ? AND accepted", release_id)
    return verdict.detail if verdict else ""


def _newest(home: Home, condition: str, *parameters: object) -> Verdict | None:
    query = f"SELECT {_VERDICT_COLUMNS} FROM verdicts WHERE {condition} ORDER BY seq DESC LIMIT 1"
    return next((Verdict(*row) for row in home.rows(query, *parameters)), None)
