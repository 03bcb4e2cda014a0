"""Screening: which values and series of a release are held back, so that the rest can be used."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.acceptance import Acceptance
from climops.core.source_state import EVERY_PERIOD, HeldBack
from climops.sources.validation.holds import HELD_COLUMNS, Holds
from climops.sources.validation.rules import Rule, Scope

# A series is wrong as a whole when this share of its values fail one rule, and at least this many. Chosen by eye.
SERIES_SHARE, SERIES_COUNT = 0.05, 6


@dataclass
class Screening:
    """The outcome.

    Attributes:
        reports: The holds in words.
        whole_series: For each series that is held back entirely, its fault and whether that is waivable.
        extremes: Each rule's lowest and highest measure in each series, for the Great Expectations suite.
    """

    holds: Holds = field(default_factory=Holds)
    reports: list[HeldBack] = field(default_factory=list)
    whole_series: list[tuple[str, bool]] = field(default_factory=list)
    extremes: dict[str, np.ndarray] = field(default_factory=dict)


def beside(table: pd.DataFrame, last_good: pd.DataFrame | None, *, may_drop_series: bool) -> pd.DataFrame:
    """The rows as rules see them. Only like is compared with like: one provider, and one unit."""
    rows = table.assign(previous=np.nan, withdrawn=False)
    if last_good is not None:
        like = [name for name in tidy.LABELS if name in table]
        rows["previous"], is_lost = tidy.matched(table, last_good, [*like, "step", "period"])
        lost = last_good[is_lost]
        is_withdrawn = tidy.is_among(lost, table, like)
        if not may_drop_series:
            is_withdrawn |= ~tidy.is_among(lost, table, tidy.SERIES)
        lost = lost[is_withdrawn]
        if len(lost):
            rows = tidy.concat([rows, lost.assign(previous=lost.value, value=np.nan, withdrawn=True)])
    return rows.sort_values(tidy.KEY, ignore_index=True)


def with_opinion(rows: pd.DataFrame, other: pd.DataFrame | None) -> pd.DataFrame:
    """Add another source's value for each row, if there is one."""
    return rows if other is None else rows.assign(opinion=tidy.matched(rows, other, tidy.KEY)[0])


def extremes(series: pd.Series, measure: pd.Series) -> np.ndarray:
    return measure.groupby(series).agg(["min", "max"]).to_numpy().ravel()


def screen(
    rules: Sequence[Rule], rows: pd.DataFrame, last_good: pd.DataFrame | None, acceptances: Sequence[Acceptance]
) -> Screening:
    """Apply the rules below the scope of a release, in their order, to rows from `beside`."""
    result = Screening()
    if rows.empty:
        return result
    given, rows = rows, rows.assign(accepted=_accepted(rows, acceptances), previous=_previous(rows, acceptances))
    series = rows.groupby(tidy.SERIES, observed=True, sort=False).ngroup()
    is_held, is_waivable = pd.Series(False, rows.index), pd.Series(True, rows.index)
    in_whole_series, at_fault = pd.Series(False, rows.index), pd.Series(False, rows.index)
    for rule in rules:
        if rule.scope is Scope.RELEASE:
            continue
        found = rule.apply(rows)
        found["measure"] = found.measure.mask(is_held | (rows.accepted & rule.waivable))
        result.extremes[rule.name] = extremes(series, found.measure)
        fails = rule.fails(found)
        if not fails.any():
            continue
        is_whole = series.isin(_condemned(rule, series, fails))
        failing = rows[fails].join(found[fails]).assign(is_whole=is_whole[fails])
        _report(rule, failing, result)
        newly_held = fails | is_whole
        is_held |= newly_held
        at_fault |= fails
        in_whole_series |= is_whole
        is_waivable &= rule.waivable | ~newly_held
        rows["value"] = rows.value.mask(newly_held)
    if is_held.any():
        held = given[is_held].assign(waivable=is_waivable, in_whole_series=in_whole_series, at_fault=at_fault)
        result.holds = Holds(held[HELD_COLUMNS], _stand_ins(held, last_good))
    return result


def _accepted(rows: pd.DataFrame, acceptances: Sequence[Acceptance]) -> np.ndarray:
    accepted = np.zeros(len(rows), bool)
    for acceptance in acceptances:
        if acceptance.values is None:
            accepted |= tidy.in_period(rows, acceptance.what)
        elif acceptance.values:
            accepted |= tidy.is_among(rows, pd.DataFrame(acceptance.values), [*tidy.KEY, "value"])
    return accepted


def _previous(rows: pd.DataFrame, acceptances: Sequence[Acceptance]) -> pd.Series:
    """A provider may take back a value that was accepted. Its return to what that replaced is no revision."""
    previous = rows.previous.copy()
    for acceptance in acceptances:
        if not acceptance.values:
            continue
        last_good = rows.assign(value=rows.previous)
        revised = rows[tidy.is_among(last_good, pd.DataFrame(acceptance.values), [*tidy.KEY, "value"])]
        replaced = {each[:-1]: each.value for each in acceptance.replaced}
        keys = revised[tidy.KEY].itertuples(index=False, name=None)
        before = pd.Series([replaced.get(key) for key in keys], revised.index, float)
        is_further = (revised.value - before).abs() > (revised.value - revised.previous).abs()
        previous[revised.index] = before.mask(is_further, revised.previous)
    return previous


def _condemned(rule: Rule, series: pd.Series, fails: pd.Series) -> pd.Index:
    """The series that are held back whole."""
    failures = series[fails].value_counts()
    if rule.scope is Scope.VALUE_OR_SERIES:
        length = series.value_counts()[failures.index]
        return failures.index[failures >= np.minimum(np.maximum(SERIES_SHARE * length, SERIES_COUNT), length)]
    return failures.index if rule.scope is Scope.SERIES else failures.index[:0]


def _report(rule: Rule, failing: pd.DataFrame, result: Screening) -> None:
    for _, group in failing.groupby(["step", "period"] if rule.by_period else tidy.SERIES, observed=True):
        first = next(group.itertuples())
        period = tidy.period_label(first)
        if rule.by_period:
            result.reports.append(HeldBack(period=period, reason=f"{rule.describe(first)}.", waivable=rule.waivable))
            continue
        fault = rule.describe(first, len(group))
        if first.is_whole:
            result.whole_series.append((fault, rule.waivable))
        verdict = "A whole series was held back" if first.is_whole else "Held back"
        period = EVERY_PERIOD if first.is_whole or len(group) > 1 else period
        reason = f"{verdict}: {fault}."
        result.reports.append(HeldBack(period=period, series=first.series, reason=reason, waivable=rule.waivable))


def _stand_ins(held: pd.DataFrame, last_good: pd.DataFrame | None) -> pd.DataFrame:
    """The last good values, but never one that is itself what is now held back."""
    if last_good is None:
        return pd.DataFrame()
    wanted = tidy.is_among(last_good, held[held.previous.notna()], tidy.KEY)
    wanted |= tidy.is_among(last_good, held[held.in_whole_series], tidy.SERIES)
    # A whole series is held for the sake of some values. If those are new, its old ones are still good.
    is_same = tidy.is_among(last_good, held[held.at_fault], [*tidy.KEY, "value"])
    return last_good[wanted & ~is_same].sort_values(tidy.KEY)
