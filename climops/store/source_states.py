"""Each source's state."""

from typing import Any

from climops.core.source_state import SourceState
from climops.store.home import Home


def every(home: Home) -> dict[str, SourceState]:
    """By name, in the order in which they were first visited."""
    rows = home.rows("SELECT name, record FROM source_states ORDER BY rowid")
    return {row["name"]: SourceState.model_validate_json(row["record"]) for row in rows}


def get(home: Home, name: str) -> SourceState:
    rows = home.rows("SELECT record FROM source_states WHERE name = ?", name)
    return SourceState.model_validate_json(rows[0]["record"]) if rows else SourceState(name=name)


def update(home: Home, name: str, **changes: Any) -> SourceState:
    state = SourceState(**dict(get(home, name)) | changes)
    query = "INSERT INTO source_states VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET record = excluded.record"
    home.rows(query, name, state.model_dump_json())
    return state
