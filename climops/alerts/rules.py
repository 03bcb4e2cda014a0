"""Alert rules: pure comparisons of an outlook's tables with those of the one before."""

from collections.abc import Collection, Iterable

import pandas as pd

from climops.core.tiers import ODDS
from climops.settings import Watch

MARGINAL = 0.10  # a rise whose odds moved less than this
REARM = 0.10  # a watch that has fired waits until its odds fall this far below its threshold


def _beside(new: pd.DataFrame, old: pd.DataFrame, series: list[str], year: str) -> pd.DataFrame:
    """`new` with `old`'s columns as `old_*`. A year new to the decade meets the old last year."""
    old = old.assign(was=old[year])
    last = old.groupby(series, dropna=False)[year].max().rename("last").reset_index()
    new = new.merge(last, on=series)
    new["was"] = new[[year, "last"]].min(axis=1)
    named = old.rename(columns={name: f"old_{name}" for name in old if name not in (*series, "was")})
    return new.drop(columns="last").merge(named, on=[*series, "was"])


def level_changes(old: pd.DataFrame, new: pd.DataFrame, series: Collection[str]) -> pd.DataFrame:
    """Each year of the named series, with `odds` and `old_odds` of reaching at least its new level."""
    both = _beside(new[new.series.isin(series)], old, ["series"], "year")
    for prefix in ("", "old_"):
        low, _, high = (both[prefix + name] for name in ODDS)
        both[prefix + "odds"] = high.where(both.level == 3, 1 - low)
    return both.assign(marginal=(both.odds - both.old_odds).round(9) < MARGINAL)


def rises(changes: pd.DataFrame) -> pd.DataFrame:
    return changes[changes.level > changes.old_level]


def jumps(changes: pd.DataFrame, watches: Iterable[Watch]) -> pd.DataFrame:
    """Years whose level stood still while the odds of level 3 rose sharply."""
    least = min((watch.odds for watch in watches if watch.event == "level3_jump"), default=2)
    still = (changes.level == changes.old_level) & (changes.kind != "observed")
    return changes[still & ((changes.p_high - changes.old_p_high).round(9) >= least)]


def watched(table: pd.DataFrame, watch: Watch) -> pd.Series:
    """The rows of a global or city table that a watch is about."""
    if not watch.city:
        return table.variable == "warming"
    return (table.variable == watch.variable) & ((table.series == watch.city) | (watch.city == "*"))


def crossings(
    old: pd.DataFrame, new: pd.DataFrame, watches: Iterable[Watch], fired: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The odds that have just passed a watch's threshold, and the marks of all that now count as fired."""
    both = _beside(new, old, ["series", "variable", "event", "above"], "first_year")
    crossed, marks = pd.Series(False, both.index), []
    for watch in watches:
        rows = both[(both.event == watch.event) & watched(both, watch)]
        rows = rows if watch.above is None else rows[(rows.above - watch.above).abs() < 1e-5]
        rows = rows[rows.odds > watch.odds - REARM]
        mark = (
            rows.series + f"|{watch.variable}|{watch.event}|{watch.above}|{watch.odds}|" + rows.first_year.astype(str)
        )
        over, before = rows.odds > watch.odds, mark.isin(fired) | (rows.old_odds > watch.odds)
        crossed[rows.index[over & ~before]] = True
        marks += list(mark[over | before])
    return both[crossed], sorted(set(marks))


def new_records(old: pd.DataFrame, new: pd.DataFrame, watches: Iterable[Watch]) -> pd.DataFrame:
    """Newly observed years that are warmer than every year before them."""
    keys, wanted = ["series", "variable"], pd.Series(False, new.index)
    for watch in watches:
        if watch.event == "new_record":
            wanted |= watched(new, watch)
    rows = new[wanted & (new.kind == "observed")]
    rows = rows.assign(beaten=rows.groupby(keys)["mean"].cummax().groupby([rows.series, rows.variable]).shift())
    rows = rows.join(old[old.kind == "observed"].groupby(keys).year.max().rename("seen"), on=keys)
    return rows[(rows.year > rows.seen) & (rows["mean"] > rows.beaten)]
