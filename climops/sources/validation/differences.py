"""How a release differs from the one before it, in words."""

import pandas as pd

from climops.core import tidy
from climops.core.wording import listed


def describe(table: pd.DataFrame, before: pd.DataFrame) -> str:
    like = [*(name for name in tidy.LABELS if name in table), "step", "period"]
    previous, is_lost = tidy.matched(table, before, like)
    new, moved = table[pd.isna(previous)], (table.value - previous).abs()

    parts = [f"{len(new):,} new (to {tidy.newest_label(new)})" if len(new) else "0 new"]
    revised = f"{(moved > 1e-9).sum():,} revised"
    if moved.max() > 1e-9:
        row = tidy.row_at(table.assign(previous=previous), moved.idxmax())
        revised += f" (most: {row.series} {row.variable} {tidy.period_label(row)}, {row.previous:g} to {row.value:g})"
    parts.append(revised)
    lost = before[is_lost]
    is_dropped = ~lost.series.isin(table.series.unique())
    if withdrawn := int(tidy.is_among(lost, table, like[:-2]).sum()):
        parts.append(f"{withdrawn:,} withdrawn")
    if is_dropped.any():
        parts.append(f"dropped: {listed(sorted(lost.series[is_dropped].unique()))}")
    return ", ".join(parts)
