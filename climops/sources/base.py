"""What a source declares, and the tidy table that every reader returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from climops.core.history import Panel
from climops.core.periods import last_day

if TYPE_CHECKING:
    from climops.sources.transport.pull import Pull
    from climops.sources.validation.rules import Rule

KEY = ["series", "variable", "year", "month"]
LABELS = ("series", "variable", "provider", "unit")


@dataclass(frozen=True)
class RawFile:
    """A file exactly as delivered. `meta` says what was asked for, where the file itself does not."""

    name: str
    sha256: str
    path: Path
    meta: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Suspect:
    """Rows that are held back until the provider corrects them or the operator accepts them."""

    period: str
    rows: pd.Index
    reason: str


@dataclass(frozen=True)
class Source:
    """A provider's data set.

    `read` turns one file into a tidy table, `combine` joins the tables of one release, `rules` gate the
    release, and `suspects` finds doubtful values in the part that is visible at some date. The source is
    overdue `delay_days` after the end of the newest period of `leading` (by default, of any variable).
    `panel` gives models the visible rows as arrays; it also gets the files, and a folder with room to work in.
    """

    name: str
    title: str
    attribution: str
    terms: str
    delay_days: int
    max_megabytes: int
    fetch: Callable[["Pull"], None]
    read: Callable[[RawFile], pd.DataFrame]
    rules: Sequence["Rule"]
    combine: Callable[[list[pd.DataFrame]], pd.DataFrame]
    suspects: Callable[[pd.DataFrame], list[Suspect]] = lambda table: []
    panel: Callable[[pd.DataFrame, list[RawFile], Path], Panel] = lambda table, *_: Panel.from_table(table)
    leading: str | None = None
    may_drop_series: bool = False


def tidy(series: Any, variable: Any, year: Any, month: Any, value: Any, provider: str, **more: Any) -> pd.DataFrame:
    """One row per known value. `month` is 1-12, or 0 for a whole year."""
    columns = {"value": value, "series": series, "variable": variable, "year": year, "month": month}
    columns |= {"provider": provider, **more}
    rows = len(value)
    table = pd.DataFrame({name: _column(name, data, rows) for name, data in columns.items()})
    return table[table.value.notna()].astype({"value": float, "year": "int32", "month": "int8"})


def _column(name: str, data: Any, rows: int) -> Any:
    if name not in LABELS:
        return data if np.ndim(data) == 0 else np.asarray(data)
    if isinstance(data, str):
        return pd.Categorical.from_codes(np.zeros(rows, "int8"), [data])
    labels = pd.Categorical(data)
    return labels.rename_categories(labels.categories.astype(str))


def concat(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Join tidy tables, keeping their labels categorical: there can be millions of rows."""
    labels = [name for name in LABELS if name in tables[0]]
    joined = pd.concat([table.drop(columns=labels) for table in tables], ignore_index=True)
    for name in labels:
        joined[name] = union_categoricals([table[name] for table in tables], sort_categories=True)
    return joined


def row_ids(table: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """A number for each row that is equal, across tables, wherever `columns` are."""
    return pd.util.hash_pandas_object(table[list(columns)], index=False)


def ends(table: pd.DataFrame) -> pd.Series:
    """The month in which each row's period ends."""
    return 12 * table.year + (table.month.astype("int32") - 1) % 12


def period(row: Any) -> str:
    return f"{row.year}-{row.month:02d}" if row.month else str(row.year)


def newest_file(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """For a source that is one series: the file that reaches furthest. Vintages are never mixed."""
    return max(tables, key=lambda table: (ends(table).max(), len(table)))


def due_date(source: Source, newest: int) -> date:
    return last_day(newest) + timedelta(days=source.delay_days)
