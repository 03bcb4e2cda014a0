"""Alerts, and which channels still owe each one."""

import sqlite3
from dataclasses import dataclass

from climops.store.home import Home, now


@dataclass(frozen=True)
class Alert:
    id: str
    title: str
    body: str


def add(db: sqlite3.Connection, alert: Alert, channels: list[str], outlook: str | None = None) -> None:
    """Record an alert inside the caller's transaction, together with whatever caused it."""
    db.execute("INSERT INTO alerts VALUES (NULL, ?, ?, ?, ?, ?)", (alert.id, outlook, alert.title, alert.body, now()))
    db.executemany("INSERT INTO deliveries (alert, channel) VALUES (?, ?)", [(alert.id, key) for key in channels])


def unsent(home: Home) -> list[tuple[Alert, str]]:
    rows = home.rows("SELECT * FROM deliveries JOIN alerts ON alert = id WHERE sent IS NULL ORDER BY seq")
    return [(Alert(row["id"], row["title"], row["body"]), row["channel"]) for row in rows]


def readdress(home: Home, channels: list[str]) -> None:
    """What a removed channel never got goes to the channels added since: its URL was probably corrected."""
    for alert, channel in unsent(home):
        if channel not in channels:
            with home.transaction() as db:
                pairs = [(alert.id, key) for key in channels]
                if (
                    db.executemany("INSERT OR IGNORE INTO deliveries (alert, channel) VALUES (?, ?)", pairs).rowcount
                    > 0
                ):
                    db.execute("DELETE FROM deliveries WHERE alert = ? AND channel = ?", (alert.id, channel))


def note_attempt(home: Home, alert: Alert, channel: str, *, sent: bool) -> None:
    query = "UPDATE deliveries SET attempts = attempts + 1, sent = ? WHERE alert = ? AND channel = ?"
    home.rows(query, now() if sent else None, alert.id, channel)
