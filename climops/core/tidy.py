"""The tidy table that every reader returns, with one row for each known value.

Its columns are `series`, `variable`, `step`, `period`, `value` and `provider`. A reader may add others.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from climops.core.periods import Month, Step

SERIES = ["series", "variable"]
KEY = [*SERIES, "step", "period"]
LABELS = ("series", "variable", "provider", "unit")  # kept categorical: there can be millions of rows
NUMBERS = {"value": "float64", "step": "int8", "period": "int32"}


def tidy(series: Any, variable: Any, step: Any, period: Any, value: Any, provider: str, **more: Any) -> pd.DataFrame:
    """Each argument is a column as long as `value`, or one entry for all rows. Rows without a value are dropped."""
    columns = {"value": value, "series": series, "variable": variable, "step": step, "period": period}
    columns |= {"provider": provider, **more}
    columns = {name: _column(name, data, len(value)) for name, data in columns.items()}
    known = np.flatnonzero(pd.notna(columns["value"]))
    columns = {name: data[known] if np.ndim(data) else data for name, data in columns.items()}
    columns |= {name: np.asarray(columns[name]).astype(dtype) for name, dtype in NUMBERS.items()}
    return pd.DataFrame(columns, known, copy=False)


def _column(name: str, data: Any, rows: int) -> Any:
    if name not in LABELS:
        return data if np.ndim(data) == 0 else np.asarray(data)
    if isinstance(data, str):
        return pd.Categorical.from_codes(np.zeros(rows, "int8"), [data])
    labels = pd.Categorical(data)
    return labels.rename_categories(labels.categories.astype(str))


def concat(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Join tidy tables, keeping their labels categorical."""
    labels = [name for name in LABELS if name in tables[0]]
    joined = pd.concat([table.drop(columns=labels) for table in tables], ignore_index=True)
    for name in labels:
        joined[name] = union_categoricals([table[name] for table in tables], sort_categories=True)
    return joined


def folded(name: str) -> str:
    """Equal for two ways to type one name."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def row_ids(table: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """A number for each row that is equal, across tables, wherever `columns` are."""
    return pd.util.hash_pandas_object(table[list(columns)], index=False)


def matched(table: pd.DataFrame, before: pd.DataFrame, columns: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The value in `before` of each row of `table`, or NaN; and for each row of `before`, whether it is now lost."""
    ids, distinct = pd.factorize(np.concatenate([row_ids(before, columns), row_ids(table, columns)]))
    old_ids, new_ids = np.split(ids, [len(before)])
    previous, is_kept = np.full(len(distinct), np.nan), np.zeros(len(distinct), bool)
    previous[old_ids] = before.value
    is_kept[new_ids] = True
    return previous[new_ids], ~is_kept[old_ids]


def end_months(table: pd.DataFrame) -> pd.Series:
    """The month in which each row's period ends."""
    steps, periods = table.step.to_numpy(), table.period.to_numpy()
    months = np.empty(len(table), "int32")
    for step in Step:
        rows = steps == step
        months[rows] = step.last_month(periods[rows])
    return pd.Series(months, table.index)


def years(table: pd.DataFrame) -> pd.Series:
    """The calendar year of each row."""
    return Step.MONTH.year(end_months(table))


def row_at(table: pd.DataFrame, index: object) -> Any:
    """One row as a named tuple. Unlike `loc`, this keeps each column's type."""
    return next(table.loc[[index]].itertuples())


def period_label(row: Any) -> str:
    return Step(row.step).label(row.period)


def newest_label(table: pd.DataFrame) -> str:
    return period_label(row_at(table, end_months(table).idxmax()))


def in_period(table: pd.DataFrame, label: str) -> np.ndarray:
    """The rows of the year or month that is written as `label`. Any other text matches none."""
    if not re.fullmatch(r"\d{4}(-\d\d)?", label):
        return np.zeros(len(table), bool)
    step = Step.MONTH if "-" in label else Step.YEAR
    return ((table.step == step) & (end_months(table) == Month.ending(label))).to_numpy()


def typed_like(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """`rows` with the columns and types of the tidy `table`, as after reading them from text."""
    types = {name: "category" if name in LABELS else dtype for name, dtype in table.dtypes.items()}
    return rows.reindex(columns=table.columns).astype({name: str for name in LABELS if name in table}).astype(types)


def is_among(table: pd.DataFrame, others: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """Whether each row of `table` has the same `columns` as some row of `others`."""
    found = table.series.isin(others.series.unique()).to_numpy(copy=True)  # spares hashing millions of rows
    if found.any():
        candidates = table.loc[found, list(columns)]
        found[found] = row_ids(candidates, columns).isin(row_ids(typed_like(others, candidates), columns))
    return found
