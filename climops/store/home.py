"""The home's catalogue, its files by hash, and the lock that keeps writers apart."""

import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import filelock

from climops.core.errors import ClimopsError, DamagedCopyError
from climops.core.files import move_into_place
from climops.core.hashing import file_hash
from climops.store import catalogue
from climops.store.migrations import FORMAT, format_of, migrate


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@contextmanager
def lock(path: Path, wait_s: float) -> Iterator[None]:
    """The operating system frees the lock if the process dies."""
    try:
        held = filelock.FileLock(path / "lock").acquire(timeout=wait_s)
    except filelock.Timeout:
        raise ClimopsError(f"Another climops run has been writing to {path} for over {wait_s:g} s.") from None
    with held:
        yield


class Home:
    """A store. With `simulated` given it is created if need be, and must hold only that kind of data."""

    def __init__(self, path: Path, *, simulated: bool | None = None) -> None:
        self.path = path
        self.cache = path / "cache"
        self.outlooks = path / "outlooks"
        self.validation = path / "validation"
        self._catalogue = path / catalogue.FILE
        self._open: sqlite3.Connection | None = None
        if not self._catalogue.exists() or not self._catalogue.stat().st_size:
            if catalogue.has_stored_data(path):
                raise catalogue.LostCatalogueError(path, "missing")
            if simulated is None:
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
        with catalogue.connection(self._catalogue) as db:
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
        """Be the only writer. What is written goes into the catalogue's copy at the end."""
        with lock(self.path, wait_s):
            if not catalogue.is_sound(self._catalogue):
                raise catalogue.LostCatalogueError(self.path, "damaged")
            shutil.rmtree(self.path / "scratch", ignore_errors=True)  # what a killed run left
            try:
                yield
            except BaseException:
                with suppress(OSError, sqlite3.Error):  # the first error, such as a full disk, is the one to show
                    self.back_up()
                raise
            self.back_up()

    def back_up(self) -> None:
        """For the writer only. A catalogue that has been damaged never replaces the copy."""
        if catalogue.is_sound(self._catalogue):
            with self.scratch() as folder:
                catalogue.copy(self._catalogue, self.path / catalogue.COPY, folder)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder on the home's own disk, so that moves out of it are atomic. For the writer only."""
        (self.path / "scratch").mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.path / "scratch") as folder:
            yield Path(folder)

    def blob(self, sha256: str) -> Path:
        return self.path / "files" / sha256[:2] / sha256

    def has_blob(self, sha256: str) -> bool:
        return self.blob(sha256).is_file() and file_hash(self.blob(sha256)) == sha256

    def read_blob(self, sha256: str) -> bytes:
        if not self.has_blob(sha256):
            raise DamagedCopyError(f"the stored file {self.blob(sha256)} is missing or damaged")
        return self.blob(sha256).read_bytes()

    def keep(self, path: Path) -> str:
        """Store a copy of a file under its hash, and return the hash. Only files listed here are ever deleted."""
        sha256 = file_hash(path)
        if self.has_blob(sha256):
            return sha256
        with self.scratch() as folder:
            copy = Path(shutil.copyfile(path, folder / "copy"))
            sha256 = file_hash(copy)  # the original may have changed meanwhile
            self.rows("INSERT OR IGNORE INTO files VALUES (?)", sha256)
            self.blob(sha256).parent.mkdir(parents=True, exist_ok=True)
            move_into_place(copy, self.blob(sha256))
        return sha256

    def keep_bytes(self, content: bytes) -> str:
        with self.scratch() as folder:
            (folder / "content").write_bytes(content)
            return self.keep(folder / "content")
