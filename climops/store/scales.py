"""The warning scale in force. It changes only when an operator adopts another."""

from climops.core.tiers import Scale
from climops.store.home import Home, now


def in_force(home: Home) -> Scale:
    rows = home.rows("SELECT version, low, high FROM scales ORDER BY version DESC")
    return Scale(*rows[0]) if rows else Scale()


def adopt(home: Home, low: float, high: float) -> Scale:
    scale = Scale(in_force(home).version + 1, low, high)
    home.rows("INSERT INTO scales VALUES (?, ?, ?, ?)", scale.version, low, high, now())
    return scale
