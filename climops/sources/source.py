"""What a source declares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from climops.core import tidy
from climops.core.days import DayRun
from climops.core.files import RawFile
from climops.core.grid import Grid
from climops.core.periods import Month
from climops.core.source_state import HeldBack
from climops.settings import Settings
from climops.sources.transport.pull import Pull
from climops.sources.validation.rules import Rule


class Parsed(NamedTuple):
    """One file's tidy months and years, its days, the days that were `dropped`, and `notes` on how it was read."""

    table: pd.DataFrame
    days: Sequence[DayRun] = ()
    dropped: Sequence[HeldBack] = ()
    notes: Sequence[str] = ()


Read = Callable[[RawFile], Parsed]


@dataclass(frozen=True)
class Source:
    """A provider's data set.

    Attributes:
        delay_days: How long after the end of its newest period the source is overdue. None for one that is
            published once. That is a part of the method, not news, and its table reaches the product as it is.
        is_dispensable: Whether it may be switched off although a product needs it.
        fetch: Downloads what is new.
        read: Turns one file into a tidy table of months or years.
        rules: What a release must pass. Those that hold values back apply in their order.
        combine: Joins the tables of one release's files.
        read_with_days: For a source whose files can hold days: gives those too, from the same reading.
        as_grid: For a source of maps, whose table only summarises them: the grid of the table's months. It also
            gets the files, and a folder with room to work in.
        leading: The variable that freshness is judged by. By default, any.
        may_drop_series: Whether a release may lack a whole series that the one before had.
        independent_files: Whether the other files are still used when one cannot be read.
        own_files: The folder of a user's files that join every release, if the settings name one.
        has_editions: Whether it is a forecast, whose rows are filed under the month and `day` of their edition.
        second_opinion: Another source of the same series. Rules see its values as `opinion`.
        restricts_commercial_use: Whether the setting `commercial_use` switches it off.
    """

    name: str
    title: str
    attribution: str
    terms: str
    delay_days: int | None
    max_megabytes: int
    fetch: Callable[[Pull], None]
    read: Callable[[RawFile], pd.DataFrame]
    rules: Sequence[Rule]
    combine: Callable[[list[pd.DataFrame]], pd.DataFrame]
    read_with_days: Read | None = None
    as_grid: Callable[[pd.DataFrame, Sequence[RawFile], Path], Grid] | None = None
    leading: str | None = None
    may_drop_series: bool = False
    independent_files: bool = False
    own_files: Callable[[Settings], Path | None] = lambda settings: None
    has_editions: bool = False
    second_opinion: str | None = None
    restricts_commercial_use: bool = False
    is_dispensable: bool = False

    @property
    def reader(self) -> Read:
        return self.read_with_days or partial(_without_days, self.read)

    @property
    def is_fixed(self) -> bool:
        return self.delay_days is None

    def last_month(self, as_of: date) -> Month:
        """The newest month whose rows can be known on a date. An edition is, from the day when it comes out."""
        return Month.containing(as_of) if self.has_editions else Month.last_ended(as_of)

    def known_by(self, table: pd.DataFrame, as_of: date) -> pd.DataFrame:
        """Of the rows up to `last_month`, those that are."""
        if not self.has_editions:
            return table
        return table[(table.period < Month.containing(as_of)) | (table.day <= as_of.day)]

    def why_off(self, settings: Settings) -> str | None:
        if self.name in settings.without_sources:
            return "the setting without_sources switches it off"
        if settings.commercial_use and self.restricts_commercial_use:
            return "the setting commercial_use switches it off, because of its terms"
        return None

    def due_date(self, newest: Month) -> date | None:
        """The day by which there should be data after the month `newest`."""
        return None if self.delay_days is None else newest.last_day + timedelta(days=self.delay_days)


def _without_days(read: Callable[[RawFile], pd.DataFrame], file: RawFile) -> Parsed:
    return Parsed(read(file))


def newest_file(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """A `combine` for a source that is one series: the file that reaches furthest. Vintages are never mixed."""
    return max(tables, key=lambda table: (tidy.end_months(table).max(), len(table)))
