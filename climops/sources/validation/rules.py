"""The rules that sources choose from. Each measures every row, and says how much a failure costs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np
import pandas as pd

from climops.core import tidy

MISSING_CODES = (-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -99999, 9999, 9999.9, 99999, 999999)


class Scope(Enum):
    """What is kept out when a row fails."""

    VALUE = auto()
    VALUE_OR_SERIES = auto()  # the series if many of its values fail, as they do in a wrong unit
    SERIES = auto()
    RELEASE = auto()


@dataclass(frozen=True)
class Rule:
    """Rows pass where `measure` is between `low` and `high`, or is NaN. `name` heads it in Data Docs.

    Attributes:
        measure: Gets the release sorted by series and time, with each row's last good value as `previous`, and
            whether the operator has `accepted` it. A row has no `value` if it has been withdrawn, or if an earlier
            rule holds it back. It returns a column, or a table with the column `measure` and others for `fault`.
        fault: A format string over the failing `row`, its `period` and its `measure`.
        waivable: Whether an operator may overrule it.
        by_period: Whether its holds are reported period by period, not series by series.
        is_about_length: Whether a sound record fails it just by being short, or by being one part of a release.
    """

    name: str
    measure: Callable[[pd.DataFrame], Any]
    low: float | None
    high: float | None
    fault: str
    scope: Scope = Scope.RELEASE
    waivable: bool = False
    by_period: bool = False
    is_about_length: bool = False

    def apply(self, rows: pd.DataFrame) -> pd.DataFrame:
        """`measure`, and whatever else the rule found, for each row."""
        found = self.measure(rows)
        if isinstance(found, pd.DataFrame):
            return found.reindex(rows.index)
        return pd.DataFrame({"measure": pd.Series(found, rows.index, float)})

    def fails(self, found: pd.DataFrame) -> pd.Series:
        return found.measure.notna() & (found.measure.clip(self.low, self.high) != found.measure)

    def describe(self, row: Any, count: int = 1) -> str:
        """The fault of a row that has the columns of `apply` too. It is the first of `count`."""
        fault = self.fault.format(row=row, period=tidy.period_label(row), measure=row.measure)
        return f"{fault} (and {count - 1:,} more)" if count > 1 else fault


def by_series(table: pd.DataFrame, values: pd.Series) -> Any:
    return values.groupby([table.series, table.variable, table.step], observed=True, sort=False)


def within(low: float, high: float, unit: str, scope: Scope = Scope.VALUE_OR_SERIES, only: str = "") -> Rule:
    """Values have a plausible size, which also catches a wrong unit. `only` is a pandas query."""
    fault = f"{{row.series}} {{row.variable}} is {{row.value:g}} in {{period}}, outside {low:g} to {high:g} {unit}"
    return Rule(f"Values, {unit}", lambda rows: rows.value.where(_chosen(rows, only)), low, high, fault, scope)


def gaps_up_to(periods: int, scope: Scope = Scope.RELEASE, only: str = "") -> Rule:
    def missing_before(rows: pd.DataFrame) -> pd.Series:
        known = rows.loc[~rows.withdrawn & _chosen(rows, only), tidy.KEY]
        return by_series(known, known.period).diff() - 1

    fault = "{row.series} {row.variable} has a gap of {measure:.0f} periods before {period}"
    return Rule("Periods missing in a row", missing_before, None, periods, fault, scope, waivable=True)


def at_least(count: int) -> Rule:
    fault = f"it has only {{measure:.0f}} values; a whole file has at least {count}"
    return Rule("Number of values", lambda rows: rows.value.count(), count, None, fault, is_about_length=True)


def revisions_up_to(size: float, unit: str) -> Rule:
    fault = (
        f"{{row.series}} {{row.variable}} for {{period}} moved from {{row.previous:g}} to {{row.value:g}} {unit}, "
        "which is too much for a revision"
    )

    def revision(rows: pd.DataFrame) -> pd.Series:
        return (rows.value - rows.previous).abs()

    return Rule(f"Size of revisions, {unit}", revision, None, size, fault, Scope.VALUE_OR_SERIES, waivable=True)


def keeps_history(
    scope: Scope = Scope.RELEASE, name: str = "Values withdrawn", only: str = "", share: float = 0
) -> Rule:
    """No more than `share` of the last good values may be gone."""

    def withdrawn(rows: pd.DataFrame) -> pd.Series:
        gone = rows.withdrawn & _chosen(rows, only)
        return gone & (gone.mean() > share)

    fault = "its history shrank: {row.series} {row.variable} has lost {period}"
    return Rule(name, withdrawn, None, 0, fault, scope, waivable=True)


def no_duplicates(scope: Scope = Scope.RELEASE) -> Rule:
    def repeats(rows: pd.DataFrame) -> pd.Series:
        return (rows[tidy.KEY] == rows[tidy.KEY].shift()).all(axis=1)

    return Rule("Periods repeated", repeats, None, 0, "{row.series} {row.variable} has {period} more than once", scope)


def no_missing_codes(codes: Sequence[float]) -> Rule:
    fault = "{row.series} {row.variable} is {row.value:g} in {period}, which is a code for a missing value"
    return Rule("Codes for a missing value", lambda rows: rows.value.isin(codes), None, 0, fault, Scope.VALUE)


NO_MISSING_CODES = no_missing_codes(MISSING_CODES)


def _chosen(rows: pd.DataFrame, query: str) -> pd.Series | np.ndarray:
    return rows.eval(query) if query else np.ones(len(rows), bool)
