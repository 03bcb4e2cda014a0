"""The catalogue's file: opening it, noticing that it is lost or damaged, and keeping a copy."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from climops.core.errors import ClimopsError
from climops.core.files import move_into_place

FILE, COPY = "catalogue.sqlite", "catalogue-copy.sqlite"


class LostCatalogueError(ClimopsError):
    def __init__(self, home: Path, state: str) -> None:
        super().__init__(
            f"The catalogue of {home} is {state}. Nothing has been deleted. Run `climops recover --home {home}`."
        )


@contextmanager
def connection(file: Path) -> Iterator[sqlite3.Connection]:
    """One transaction."""
    try:
        with closing(sqlite3.connect(file, timeout=60)) as db, db:
            db.row_factory = sqlite3.Row
            yield db
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise LostCatalogueError(file.parent, "damaged") from None
        raise


def is_sound(file: Path) -> bool:
    if not file.is_file() or not file.stat().st_size:
        return False
    try:
        with connection(file) as db:
            return db.execute("PRAGMA quick_check").fetchone()[0] == "ok"
    except LostCatalogueError:
        return False


def has_stored_data(home: Path) -> bool:
    return (home / COPY).exists() or any(home.glob("outlooks/*/outlook.json")) or any(home.glob("files/??/*"))


def copy(source: Path, target: Path, scratch: Path) -> None:
    """A consistent copy, which replaces `target` in one step."""
    with closing(sqlite3.connect(source, timeout=60)) as original, closing(sqlite3.connect(scratch / "copy")) as draft:
        original.backup(draft)
    move_into_place(scratch / "copy", target)
    target.chmod(0o644)
