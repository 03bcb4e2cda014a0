"""The operator's decisions to use data that was held back or quarantined."""

from climops.core.records import Record
from climops.store.home import Home


class Acceptance(Record):
    """`what` is a period, or `release` and its id."""

    source: str
    what: str
    reason: str
    who: str
    at: str


def add(home: Home, acceptance: Acceptance) -> None:
    home.rows("INSERT INTO acceptances (record) VALUES (?)", acceptance.model_dump_json())


def every(home: Home) -> list[Acceptance]:
    rows = home.rows("SELECT record FROM acceptances ORDER BY seq")
    return [Acceptance.model_validate_json(row["record"]) for row in rows]


def periods(home: Home, source: str) -> list[str]:
    return [acceptance.what for acceptance in every(home) if acceptance.source == source]
