"""The operator's acceptances. A revoked one stays on record."""

from climops.core.acceptance import Acceptance
from climops.store.home import Home


def add(home: Home, acceptance: Acceptance) -> None:
    home.rows("INSERT INTO acceptances (record) VALUES (?)", acceptance.model_dump_json())


def replace(home: Home, number: int, acceptance: Acceptance) -> None:
    home.rows("UPDATE acceptances SET record = ? WHERE seq = ?", acceptance.model_dump_json(), number)


def every(home: Home) -> dict[int, Acceptance]:
    """By number, oldest first."""
    rows = home.rows("SELECT seq, record FROM acceptances ORDER BY seq")
    return {row["seq"]: Acceptance.model_validate_json(row["record"]) for row in rows}


def in_force(home: Home, source: str) -> dict[int, Acceptance]:
    """Those of a source's values."""
    return {
        number: each
        for number, each in every(home).items()
        if each.source == source and not each.revoked and not each.what.startswith("release")
    }
