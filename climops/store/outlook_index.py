"""The catalogue's list of outlooks. It is apart from their folders so that `climops status` loads no data library."""

from dataclasses import dataclass
from datetime import date

from climops.store.home import Home, now


@dataclass(frozen=True)
class Entry:
    """`page` is the version of the code that drew the report, or None if it has not been drawn."""

    id: str
    as_of: date
    page: str | None


def newest_first(home: Home) -> list[Entry]:
    rows = home.rows("SELECT id, as_of, page FROM outlooks ORDER BY seq DESC")
    return [Entry(row["id"], date.fromisoformat(row["as_of"]), row["page"]) for row in rows]


def next_number(home: Home) -> str:
    """The start of the next outlook's id."""
    ((count,),) = home.rows("SELECT coalesce(max(seq), 0) FROM outlooks")
    return f"{count + 1:05d}"


def add(home: Home, outlook_id: str, key: str, as_of: date) -> None:
    query = "INSERT INTO outlooks (id, key, as_of, at) VALUES (?, ?, ?, ?)"
    home.rows(query, outlook_id, key, as_of.isoformat(), now())


def page_of(home: Home, outlook_id: str) -> str | None:
    return next((entry.page for entry in newest_first(home) if entry.id == outlook_id), None)


def set_page(home: Home, outlook_id: str, page: str) -> None:
    home.rows("UPDATE outlooks SET page = ? WHERE id = ?", page, outlook_id)
