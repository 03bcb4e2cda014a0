"""Alerts, and which channels still owe each one."""

from collections.abc import Iterable
from dataclasses import dataclass

from climops.store.home import Home, now


@dataclass(frozen=True)
class Alert:
    id: str
    title: str
    body: str


@dataclass(frozen=True)
class Delivery:
    alert: Alert
    channel: str


def add(home: Home, alert: Alert, channels: Iterable[str], outlook: str | None = None) -> None:
    """Call this inside the transaction that stores whatever caused the alert."""
    with home.transaction():
        home.rows("INSERT INTO alerts VALUES (NULL, ?, ?, ?, ?, ?)", alert.id, outlook, alert.title, alert.body, now())
        _address(home, alert, channels)


def unsent(home: Home) -> list[Delivery]:
    """Oldest first."""
    rows = home.rows("SELECT * FROM deliveries JOIN alerts ON alert = id WHERE sent IS NULL ORDER BY seq")
    return [Delivery(Alert(row["id"], row["title"], row["body"]), row["channel"]) for row in rows]


def readdress(home: Home, channels: list[str]) -> None:
    """What a removed channel never got goes to the channels added since: its URL was probably corrected."""
    for owed in unsent(home):
        if owed.channel not in channels:
            with home.transaction():
                if _address(home, owed.alert, channels):
                    home.rows("DELETE FROM deliveries WHERE alert = ? AND channel = ?", owed.alert.id, owed.channel)


def note_attempt(home: Home, delivery: Delivery, *, sent: bool) -> None:
    query = "UPDATE deliveries SET attempts = attempts + 1, sent = ? WHERE alert = ? AND channel = ?"
    home.rows(query, now() if sent else None, delivery.alert.id, delivery.channel)


def _address(home: Home, alert: Alert, channels: Iterable[str]) -> bool:
    """Returns whether any of the channels is new to the alert."""
    with home.transaction() as db:
        pairs = [(alert.id, channel) for channel in channels]
        return db.executemany("INSERT OR IGNORE INTO deliveries (alert, channel) VALUES (?, ?)", pairs).rowcount > 0
