"""The catalogue's list of outlooks. It is apart from their folders so that `climops status` loads no data library."""

from dataclasses import dataclass
from datetime import date

from climops.core.records import Record
from climops.store.home import Home, now


class Copy(Record):
    """What the home knows of an outlook, whatever becomes of its folder.

    Attributes:
        record: The hash of a stored copy of its `outlook.json`.
        fingerprints: Of its files as they were published, by name.
    """

    record: str
    fingerprints: dict[str, str]


@dataclass(frozen=True)
class Entry:
    """`page` is the version of the code that drew the report. An outlook of store format 1 starts without a `copy`."""

    id: str
    as_of: date
    page: str | None
    copy: Copy | None


def newest_first(home: Home) -> list[Entry]:
    """An outlook on real data that was dated in the future, as store format 1 allowed, does not count."""
    query = "SELECT * FROM outlooks WHERE ? OR as_of <= date(at, '+1 day') ORDER BY seq DESC"
    return [
        Entry(
            row["id"],
            date.fromisoformat(row["as_of"]),
            row["page"],
            row["copy"] and Copy.model_validate_json(row["copy"]),
        )
        for row in home.rows(query, home.simulated)
    ]


def get(home: Home, outlook_id: str) -> Entry:
    return next(entry for entry in newest_first(home) if entry.id == outlook_id)


def every_id(home: Home) -> set[str]:
    return {row["id"] for row in home.rows("SELECT id FROM outlooks")}


def add(home: Home, outlook_id: str, key: str, as_of: date, copy: Copy) -> None:
    query = "INSERT INTO outlooks (id, key, as_of, at, copy) VALUES (?, ?, ?, ?, ?)"
    home.rows(query, outlook_id, key, as_of.isoformat(), now(), copy.model_dump_json())


def set_copy(home: Home, outlook_id: str, copy: Copy) -> None:
    home.rows("UPDATE outlooks SET copy = ? WHERE id = ?", copy.model_dump_json(), outlook_id)


def set_page(home: Home, outlook_id: str, page: str) -> None:
    home.rows("UPDATE outlooks SET page = ? WHERE id = ?", page, outlook_id)
