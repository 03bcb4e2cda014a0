"""The channels that a home has been run with. Every alert is owed to all of them, whichever run raises it."""

from collections.abc import Collection

from climops.store.home import Home, now

FORGET_DAYS = 30
NEWS_DAYS = 7


def register(home: Home, keys: Collection[str]) -> None:
    """Note the channels of this run. A run that has none says nothing about which there are."""
    if not keys:
        return
    with home.transaction() as db:
        is_replaced = {row["key"]: row["replaced"] for row in home.rows("SELECT key, replaced FROM channels")}
        absent = [key for key, replaced in is_replaced.items() if key not in keys and not replaced]
        for key in set(keys) - set(is_replaced):
            if is_replaced:
                _inherit(home, key, absent)
            else:
                _catch_up(home, key)
        if any(is_replaced.get(key, True) for key in keys):
            # A channel that gave way to another is still owed its alerts, but only if it comes back.
            db.executemany("UPDATE channels SET replaced = 1 WHERE key = ?", [(key,) for key in absent])
        db.executemany("INSERT OR REPLACE INTO channels VALUES (?, ?, 0)", [(key, now()) for key in keys])
        home.rows("DELETE FROM channels WHERE julianday(?) - julianday(seen) > ?", now(), FORGET_DAYS)
        home.rows("DELETE FROM deliveries WHERE sent IS NULL AND channel NOT IN (SELECT key FROM channels)")


def _inherit(home: Home, key: str, absent: Collection[str]) -> None:
    """What a channel that has gone never got goes to the new one: its URL was probably corrected."""
    query = """
        INSERT OR IGNORE INTO deliveries (alert, channel) SELECT alert, ? FROM deliveries
        WHERE channel = ? AND sent IS NULL
    """
    for old in absent:
        home.rows(query, key, old)


def _catch_up(home: Home, key: str) -> None:
    """A home's first channel gets the newest outlook's alert while that is news, and nothing older."""
    query = """
        INSERT OR IGNORE INTO deliveries (alert, channel) SELECT id, ? FROM alerts
        WHERE outlook = (SELECT id FROM outlooks ORDER BY seq DESC LIMIT 1) AND julianday(?) - julianday(at) <= ?
    """
    home.rows(query, key, now(), NEWS_DAYS)
