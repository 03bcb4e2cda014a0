"""What a product finds when it is compared with its previous forecast. Nothing is worded until a message is made."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pandas as pd

from climops.core.csv_files import read_csv
from climops.core.tiers import Scale
from climops.settings import Settings


class Change(ABC):
    """Something that moved. By itself it goes only into the digest."""

    @property
    def size(self) -> float:
        """Larger changes are told first. A move in odds from 0 to 100% is 1."""
        return 0

    @abstractmethod
    def line(self) -> str:
        """The whole change, in one line."""


class Event(Change):
    """A change that warrants an alert."""

    @property
    @abstractmethod
    def heading(self) -> str:
        """Of the paragraph that lists it."""

    @property
    def subject(self) -> object:
        """Events of one type and subject share a headline."""
        return None

    def where(self) -> str:
        """The place, which a message names even if it has no room for the line."""
        return ""

    def brief(self) -> str:
        """Its line in a message, where there is little room."""
        return self.line()

    def meaning(self) -> str:
        """A plain sentence to open the message with, if its line needs one."""
        return ""

    @classmethod
    @abstractmethod
    def headline(cls, events: Sequence[Self]) -> str:
        """The message's title: the place, the change and the number. The largest event comes first."""


@dataclass(frozen=True)
class Comparison:
    """A product's files beside those of its baseline, which is the previous forecast under today's method.

    A product's first forecast is compared with itself.

    Attributes:
        year: The year of the outlook's date.
        scale: The boundaries of the warning levels in both.
        fired: The marks that the previous comparison left.
    """

    old: Path
    new: Path
    settings: Settings
    year: int
    scale: Scale
    fired: Sequence[str] = ()

    def tables(self, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The old and the new version of a CSV file."""
        return read_csv(self.old / name), read_csv(self.new / name)


@dataclass(frozen=True)
class Findings:
    """`fired` marks what must not alert again; the next comparison gets it back. `notes` are for the report."""

    events: Sequence[Event] = ()
    digest: Sequence[Change] = ()
    fired: list[str] = field(default_factory=list)
    notes: Sequence[str] = ()


def side_by_side(old: pd.DataFrame, new: pd.DataFrame, series: list[str], year: str) -> pd.DataFrame:
    """`new`, with `old`'s columns as `old_*`. A year that is new to the decade meets the old last year.

    Args:
        series: The columns that name a series.
        year: The column of years.
    """
    last_years = old.groupby(series, dropna=False)[year].max().rename("last_year_then").reset_index()
    new = new.merge(last_years, on=series)
    new[f"old_{year}"] = new[year].clip(upper=new.pop("last_year_then"))
    old = old.rename(columns={name: f"old_{name}" for name in old if name not in series})
    return new.merge(old, on=[*series, f"old_{year}"])
