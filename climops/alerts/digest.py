"""What moved in a temperature product without warranting an alert: its largest moves, and years that became final."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from climops.alerts.events import Change
from climops.alerts.watch_events import CELSIUS, GLOBAL_VARIABLE, Outcome, amount, place
from climops.core.wording import listed, percent, year_spans

SERIES = ["series", "variable"]
ODDS_SHOWN, FINALS_NAMED = 2, 3
LEAST_MOVE = 0.02  # in odds
LOCAL_WORTH = 0.5  # among many cities, some move by chance, so one counts for less than the globe


@dataclass(frozen=True)
class Move(Change):
    """`share` is the move in odds or, for a figure, as a share of its 90% band."""

    text: str
    share: float
    variable: str

    @property
    def size(self) -> float:
        return self.share * (1 if self.variable == GLOBAL_VARIABLE else LOCAL_WORTH)

    def line(self) -> str:
        return self.text


def odds_moves(old: pd.DataFrame, new: pd.DataFrame, units: Mapping[str, str]) -> list[Move]:
    """From tables like `global_odds.csv`."""
    both = new.merge(old, on=[*SERIES, "event", "above", "first_year", "last_year"], suffixes=("", "_before"))
    both = both.assign(move=(both.odds - both.odds_before).abs())
    moves = []
    for row in both[~both.stale & (both.move >= LEAST_MOVE)].nlargest(ODDS_SHOWN, "move").itertuples():
        outcome = Outcome(row.event, None if pd.isna(row.above) else row.above, units.get(row.variable, CELSIUS))
        subject = f"{place(row.series, row.variable)}, {year_spans(range(row.first_year, row.last_year + 1))}"
        change = f"from {percent(row.odds_before)} to {percent(row.odds)}"
        moves.append(Move(f"{subject}: odds of {outcome} went {change}", row.move, row.variable))
    return moves


def figure_moves(old: pd.DataFrame, new: pd.DataFrame, units: Mapping[str, str]) -> list[Move]:
    """From tables like `global.csv`: the years that have just been observed, and the forecast that moved most."""
    was_open = old[(old.q05 < old.q95) & (old.variable != "anomaly")]
    both = new.merge(was_open, on=[*SERIES, "year"], suffixes=("", "_before"))
    both = both.assign(share=(both.q50 - both.q50_before).abs() / (both.q95_before - both.q05_before))
    finals = both[(both.kind == "observed") & both.variable.isin([GLOBAL_VARIABLE, "tmean"])]
    moves = [_final(rows.sort_values("share", ascending=False)) for _, rows in finals.groupby("year")][::-1]
    for row in both[(both.kind != "observed") & (both.share > 0)].nlargest(1, "share").itertuples():
        unit = units.get(row.variable, CELSIUS)
        change = f"from {amount(row.q50_before, unit)} to {amount(row.q50, unit)} {unit}"
        moves.append(Move(f"{place(row.series, row.variable)}, {row.year}: {change}", row.share, row.variable))
    return moves


def _final(rows: pd.DataFrame) -> Move:
    """One year's."""
    named = [
        f"{place(row.series, row.variable)} {row.q50:.2f} °C (forecast {row.q50_before:.2f})"
        for row in rows.itertuples()
    ]
    return Move(f"Final for {rows.year.iloc[0]}: {listed(named, FINALS_NAMED)}", 1, rows.variable.iloc[0])
