"""Stored fits of the costly models: arrays by name, one set for each origin."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from climops.store.home import Home, now


@dataclass(frozen=True)
class Stored:
    origin: int
    inputs: str
    sha256: str
    finished: bool


def listed(home: Home, product: str, model: str, version: int) -> list[Stored]:
    """Oldest first."""
    rows = home.rows(
        "SELECT * FROM fits WHERE product = ? AND model = ? AND inputs LIKE ? ORDER BY seq",
        product,
        model,
        f"{version}:%",
    )
    return [Stored(row["origin"], row["inputs"], row["sha256"], bool(row["finished"])) for row in rows]


def load(home: Home, sha256: str) -> dict[str, np.ndarray]:
    with np.load(home.blob(sha256)) as arrays:
        return dict(arrays)


def save(home: Home, product: str, model: str, trained: Mapping[int, tuple[str, Mapping[str, np.ndarray]]]) -> None:
    """Store each origin's inputs and fit, all or none.

    A fit whose `unfinished` is true ran out of time. It is used, and the next training resumes it.
    """
    rows = []
    with home.scratch() as folder:
        for origin, (inputs, fit) in trained.items():
            np.savez_compressed(folder / "fit.npz", allow_pickle=False, **fit)
            rows.append(
                (product, model, origin, inputs, home.keep(folder / "fit.npz"), not fit.get("unfinished"), now())
            )
    with home.transaction() as db:
        db.executemany("INSERT INTO fits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)
