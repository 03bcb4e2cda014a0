"""Alerts, and which channels have yet to get each one."""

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
    attempts: int


def add(home: Home, alert: Alert, outlook: str | None = None) -> None:
    """Owe an alert to every channel. Call this inside the transaction that stores whatever caused it."""
    with home.transaction():
        home.rows("INSERT INTO alerts VALUES (NULL, ?, ?, ?, ?, ?)", alert.id, outlook, alert.title, alert.body, now())
        home.rows("INSERT INTO deliveries (alert, channel) SELECT ?, key FROM channels", alert.id)


def unsent(home: Home) -> list[Delivery]:
    """Oldest first, for the channels that no other has replaced."""
    rows = home.rows(
        "SELECT * FROM deliveries JOIN alerts ON alert = id JOIN channels ON channel = key "
        "WHERE sent IS NULL AND NOT replaced ORDER BY seq"
    )
    return [Delivery(Alert(row["id"], row["title"], row["body"]), row["channel"], row["attempts"]) for row in rows]


def unsent_count(home: Home) -> int:
    return len({owed.alert.id for owed in unsent(home)})


def note_attempt(home: Home, delivery: Delivery, *, sent: bool) -> None:
    query = "UPDATE deliveries SET attempts = attempts + 1, sent = ? WHERE alert = ? AND channel = ?"
    home.rows(query, now() if sent else None, delivery.alert.id, delivery.channel)


def every(home: Home) -> list[tuple[str | None, str, str, bool]]:
    """Each alert's outlook, time and title, and whether a channel is still owed it. Oldest first."""
    owed = {delivery.alert.id for delivery in unsent(home)}
    rows = home.rows("SELECT * FROM alerts ORDER BY seq")
    return [(row["outlook"], row["at"], row["title"], row["id"] in owed) for row in rows]
