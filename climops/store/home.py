"""The home's catalogue, its files by hash, and the lock that keeps writers apart."""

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
from climops.core.files import move_into_place
from climops.core.hashing import file_hash
from climops.store.migrations import FORMAT, format_of, migrate


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Home:
    """A store. With `simulated` given it is created if need be, and must hold only that kind of data."""

    def __init__(self, path: Path, *, simulated: bool | None = None) -> None:
        self.path = path
        self.cache = path / "cache"
        self.outlooks = path / "outlooks"
        self.validation = path / "validation"
        self._catalogue = path / "catalogue.sqlite"
        self._open: sqlite3.Connection | None = None
        if simulated is None and not self._catalogue.exists():
            raise ClimopsError(f"There is no climops home at {path}. `climops run` makes one.")
        path.mkdir(parents=True, exist_ok=True)
        self._bring_up_to_date()
        if simulated is not None and not self.fact("salt"):
            with self.transaction() as db:
                first = {"data": "simulated" if simulated else "real", "salt": secrets.token_hex(16)}
                db.executemany("INSERT OR IGNORE INTO facts VALUES (?, ?)", first.items())
        self.simulated = self.fact("data") == "simulated"
        if simulated is not None and simulated != self.simulated:
            raise ClimopsError(
                f"{path} holds {self.fact('data')} data, and real and simulated data never mix. Use another --home."
            )

    def _bring_up_to_date(self) -> None:
        with self.transaction() as db:
            version = format_of(db)
            if version > FORMAT:
                raise ClimopsError(
                    f"{self.path} has format {version}; this climops reads up to {FORMAT}. Upgrade climops."
                )
            if version < FORMAT:
                migrate(db)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Everything that is stored inside is stored together or not at all. A nested one joins the outer."""
        if self._open is not None:
            yield self._open
            return
        with closing(sqlite3.connect(self._catalogue, timeout=60)) as db, db:
            db.row_factory = sqlite3.Row
            self._open = db
            try:
                yield db
            finally:
                self._open = None

    def rows(self, query: str, *parameters: Any) -> list[sqlite3.Row]:
        """Run one statement."""
        with self.transaction() as db:
            return db.execute(query, parameters).fetchall()

    def fact(self, name: str) -> str | None:
        return next((row["value"] for row in self.rows("SELECT value FROM facts WHERE name = ?", name)), None)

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
        sha256 = file_hash(path)
        if self.blob(sha256).exists() and file_hash(self.blob(sha256)) == sha256:
            return sha256
        with self.scratch() as folder:
            copy = Path(shutil.copyfile(path, folder / "copy"))
            sha256 = file_hash(copy)  # the original may have changed meanwhile
            self.blob(sha256).parent.mkdir(parents=True, exist_ok=True)
            move_into_place(copy, self.blob(sha256))
        return sha256
