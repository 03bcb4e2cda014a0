"""The values of a release that are held back, and the last good values that stand in for them."""

import hashlib
import io
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import pandas as pd

from climops.core import tidy

HELD_COLUMNS = [*tidy.KEY, "value", "waivable"]


@dataclass(frozen=True)
class Holds:
    """Two small tables that turn a release into the data that is used.

    Attributes:
        held: The `HELD_COLUMNS` of each row that is left out. One that the provider withdrew has no `value`.
        kept: Tidy rows from earlier releases, which are used instead.
    """

    held: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=HELD_COLUMNS))
    kept: pd.DataFrame = field(default_factory=pd.DataFrame)

    def without_held(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[~tidy.is_among(table, self.held, tidy.KEY)] if len(self.held) else table

    def applied_to(self, table: pd.DataFrame) -> pd.DataFrame:
        table = self.without_held(table)
        return tidy.concat([table, tidy.typed_like(self.kept, table)]) if len(self.kept) else table

    @cached_property
    def csv(self) -> bytes:
        """Empty if nothing is held."""
        if self.held.empty:
            return b""
        parts = [self.held.assign(role="held"), self.kept.assign(role="kept")]
        both = pd.concat([part for part in parts if len(part)])
        return both.to_csv(index=False, lineterminator="\n").encode()

    @property
    def sha256(self) -> str:
        """Empty if nothing is held."""
        return hashlib.sha256(self.csv).hexdigest() if self.csv else ""

    @classmethod
    def from_csv(cls, content: bytes) -> Self:
        as_text = dict.fromkeys([*tidy.LABELS, "value"], str)  # only Python's own parser gives back every last digit
        both = pd.read_csv(io.BytesIO(content), dtype=as_text, keep_default_na=False, na_values=[""])
        both["value"] = both.value.map(float).astype(float)
        held = both.loc[both.role == "held", HELD_COLUMNS].astype({"waivable": bool})
        return cls(held, both[both.role == "kept"].drop(columns=["role", "waivable"]))
