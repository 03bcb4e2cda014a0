"""The home's catalogue, its files by hash, and the lock that keeps writers apart."""

import os
import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import filelock

from climops.core.errors import ClimopsError
from climops.core.hashing import file_hash

FORMAT = 1
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS releases (id TEXT PRIMARY KEY, source TEXT NOT NULL, manifest TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS verdicts (
    seq INTEGER PRIMARY KEY, source TEXT NOT NULL, release TEXT NOT NULL, against TEXT, code TEXT NOT NULL,
    accepted INTEGER NOT NULL, waivable INTEGER NOT NULL, detail TEXT NOT NULL, at TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS sources (
    name TEXT PRIMARY KEY, release TEXT, state TEXT NOT NULL DEFAULT 'skipped', reason TEXT NOT NULL DEFAULT '',
    checked TEXT, newest TEXT, due TEXT, held TEXT NOT NULL DEFAULT '[]', memo TEXT NOT NULL DEFAULT '{{}}',
    alerted TEXT NOT NULL DEFAULT '[]');
CREATE TABLE IF NOT EXISTS acceptances (
    source TEXT NOT NULL, what TEXT NOT NULL, reason TEXT NOT NULL, who TEXT NOT NULL, at TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS scales (
    version INTEGER PRIMARY KEY, low REAL NOT NULL, high REAL NOT NULL, at TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS fits (
    seq INTEGER PRIMARY KEY, product TEXT NOT NULL, model TEXT NOT NULL, origin INTEGER NOT NULL,
    inputs TEXT NOT NULL, sha256 TEXT NOT NULL, finished INTEGER NOT NULL, at TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS outlooks (
    seq INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, key TEXT NOT NULL, as_of TEXT NOT NULL, at TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS alerts (
    seq INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, outlook TEXT, title TEXT NOT NULL, body TEXT NOT NULL,
    at TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS deliveries (
    alert TEXT NOT NULL, channel TEXT NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, sent TEXT,
    PRIMARY KEY (alert, channel));
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def flush(path: Path) -> None:
    """Make a file, or a folder's entries, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Home:
    """A store. With `simulated` given it is created if need be, and must hold only that kind of data."""

    def __init__(self, path: Path, *, simulated: bool | None = None) -> None:
        self.path = path
        self._catalogue = path / "catalogue.sqlite"
        if simulated is None and not self._catalogue.exists():
            raise ClimopsError(f"There is no climops home at {path}. `climops run` makes one.")
        path.mkdir(parents=True, exist_ok=True)
        version = self.rows("PRAGMA user_version")[0][0]
        if version > FORMAT:
            raise ClimopsError(f"{path} has format {version}; this climops reads up to {FORMAT}. Upgrade climops.")
        if version == 0:
            with self.transaction() as db:
                db.executescript(SCHEMA)
        if simulated is not None and not self.fact("salt"):
            with self.transaction() as db:
                first = {"data": "simulated" if simulated else "real", "salt": secrets.token_hex(16)}
                db.executemany("INSERT OR IGNORE INTO facts VALUES (?, ?)", first.items())
        self.simulated = self.fact("data") == "simulated"
        if simulated is not None and simulated != self.simulated:
            raise ClimopsError(
                f"{path} holds {self.fact('data')} data, and real and simulated data never mix. Use another --home."
            )

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._catalogue, timeout=60)) as db, db:
            db.row_factory = sqlite3.Row
            yield db

    def rows(self, query: str, *parameters: Any) -> list[sqlite3.Row]:
        """Run one statement in a transaction of its own."""
        with self.transaction() as db:
            return db.execute(query, parameters).fetchall()

    def fact(self, name: str) -> str | None:
        return next((row[0] for row in self.rows("SELECT value FROM facts WHERE name = ?", name)), None)

    def set_fact(self, name: str, value: str) -> None:
        self.rows("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    @contextmanager
    def writing(self, wait_s: float) -> Iterator[None]:
        """Be the only writer. The operating system frees the lock if the process dies."""
        try:
            held = filelock.FileLock(self.path / "lock").acquire(timeout=wait_s)
        except filelock.Timeout:
            raise ClimopsError(f"Another climops run has been writing to {self.path} for over {wait_s:g} s.") from None
        with held:
            shutil.rmtree(self.path / "scratch", ignore_errors=True)  # what a killed run left
            yield

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder on the home's own disk, so that moves out of it are atomic. For the writer only."""
        (self.path / "scratch").mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.path / "scratch") as folder:
            yield Path(folder)

    def blob(self, sha256: str) -> Path:
        return self.path / "files" / sha256[:2] / sha256

    def keep(self, path: Path) -> str:
        """Store a copy of a file under its hash, and return the hash."""
        stored = self.blob(sha256 := file_hash(path))
        if stored.exists() and file_hash(stored) == sha256:
            return sha256
        with self.scratch() as folder:
            copy = Path(shutil.copyfile(path, folder / "copy"))
            stored = self.blob(sha256 := file_hash(copy))  # the original may have changed meanwhile
            flush(copy)
            copy.chmod(0o444)
            stored.parent.mkdir(parents=True, exist_ok=True)
            copy.replace(stored)
        flush(stored.parent)
        return sha256
