"""The rules that sources choose from. Each measures every row; `gate` makes it an expectation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from climops.core.tidy import KEY


@dataclass(frozen=True)
class Rule:
    """Rows pass where `measure` is between `low` and `high`, or is NaN. `name` heads it in Data Docs.

    `measure` sees the release sorted by series and time, with each row's `previous` value. Rows that only
    the last good release had are there too, with no `value`. `fault` is a format string over the failing
    `row`, its `period` and its `measure`. An operator may overrule a rule that is `waivable`.
    """

    name: str
    measure: Callable[[pd.DataFrame], Any]
    low: float | None
    high: float | None
    fault: str
    waivable: bool = False


def by_series(table: pd.DataFrame, values: pd.Series) -> Any:
    return values.groupby([table.series, table.variable, table.step], observed=True, sort=False)


def within(low: float, high: float, unit: str, only: str = "") -> Rule:
    """Values have a plausible size, which also catches a wrong unit. `only` is a pandas query."""
    fault = f"{{row.series}} {{row.variable}} is {{row.value:g}} in {{period}}, outside {low:g} to {high:g} {unit}"
    return Rule(f"Values, {unit}", lambda t: t.value.where(t.eval(only)) if only else t.value, low, high, fault)


def gaps_up_to(periods: int, only: str = "") -> Rule:
    def missing_before(table: pd.DataFrame) -> pd.Series:
        known = table[table.value.notna() & (table.eval(only) if only else True)]
        return by_series(known, known.period).diff() - 1

    fault = "{row.series} {row.variable} has a gap of {measure:.0f} periods before {period}"
    return Rule("Periods missing in a row", missing_before, None, periods, fault, waivable=True)


def at_least(rows: int) -> Rule:
    fault = f"it has only {{measure:.0f}} values; a whole file has at least {rows}"
    return Rule("Number of values", lambda t: t.value.count(), rows, None, fault)


def revisions_up_to(size: float, unit: str) -> Rule:
    fault = (
        f"{{period}} moved from {{row.previous:g}} to {{row.value:g}} {unit}: too much for a revision, "
        "so this may be another product"
    )
    return Rule(f"Size of revisions, {unit}", lambda t: (t.value - t.previous).abs(), None, size, fault, waivable=True)


def keeps_history(name: str = "Values withdrawn", only: str = "", share: float = 0) -> Rule:
    """No more than `share` of the last good release's values may be gone."""

    def lost(table: pd.DataFrame) -> pd.Series:
        gone = table.value.isna() & (table.eval(only) if only else True)
        return gone & (gone.mean() > share)

    fault = "its history shrank: {row.series} {row.variable} has lost {period}"
    return Rule(name, lost, None, 0, fault, waivable=True)


NO_DUPLICATES = Rule(
    "Periods repeated",
    lambda t: (t[KEY] == t[KEY].shift()).all(axis=1),
    None,
    0,
    "{row.series} {row.variable} has {period} more than once",
)
