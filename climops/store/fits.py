"""Stored fits of the costly models: a file of named arrays for each product, model and origin."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from climops.core.periods import Month
from climops.store.home import Home, now


@dataclass(frozen=True)
class StoredFit:
    """One fit in the catalogue.

    Attributes:
        inputs: The model's version and a hash of what it learnt from, as `version:hash`.
        finished: False if training ran out of time. The fit is used, and the next training resumes it.
    """

    origin: Month
    inputs: str
    sha256: str
    finished: bool


def listed(home: Home, product: str, model: str, version: int) -> list[StoredFit]:
    """Oldest first."""
    query = "SELECT * FROM fits WHERE product = ? AND model = ? AND inputs LIKE ? ORDER BY seq"
    rows = home.rows(query, product, model, f"{version}:%")
    return [StoredFit(Month(row["origin"]), row["inputs"], row["sha256"], bool(row["finished"])) for row in rows]


def add(home: Home, product: str, model: str, fits: Sequence[StoredFit]) -> None:
    """List all of them or none. Their arrays must have been saved."""
    rows = [(product, model, int(fit.origin), fit.inputs, fit.sha256, fit.finished, now()) for fit in fits]
    with home.transaction() as db:
        db.executemany("INSERT INTO fits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)


def forget_damaged(home: Home, product: str) -> int:
    """Take fits whose files are missing or damaged off the list, so that they are trained again. Returns how many."""
    hashes = {row["sha256"] for row in home.rows("SELECT sha256 FROM fits WHERE product = ?", product)}
    damaged = [(sha256,) for sha256 in hashes if not home.has_blob(sha256)]
    with home.transaction() as db:
        db.executemany("DELETE FROM fits WHERE sha256 = ?", damaged)
    return len(damaged)


def save_arrays(home: Home, arrays: Mapping[str, np.ndarray]) -> str:
    """Returns their hash."""
    with home.scratch() as folder:
        np.savez_compressed(folder / "fit.npz", allow_pickle=False, **arrays)
        return home.keep(folder / "fit.npz")


def load_arrays(home: Home, sha256: str) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(home.read_blob(sha256))) as arrays:
        return dict(arrays)
