"""Single values that are doubtful, in a release that is otherwise sound."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.periods import MONTHS_A_YEAR, Step
from climops.sources.validation.rules import by_series

SUSPECT_SPREADS = 7
HABIT_YEARS = 30
MIN_CHANGES = 15
NEWEST_MONTHS = 3


@dataclass(frozen=True)
class Suspect:
    """Rows that are held back until the provider corrects them or the operator accepts them."""

    period: str
    rows: pd.Index
    reason: str


def newest_outliers(table: pd.DataFrame) -> list[Suspect]:
    """A series' newest values, where the change on the year before is far beyond its habit."""
    ends = tidy.end_months(table)
    age = by_series(table, ends).transform("max") - ends
    recent = table[age < MONTHS_A_YEAR * HABIT_YEARS]
    is_year = recent.step == Step.YEAR
    year_before = recent.assign(period=recent.period - np.where(is_year, 1, MONTHS_A_YEAR).astype("int32"))
    before = pd.Index(tidy.row_ids(recent, tidy.KEY)).get_indexer(tidy.row_ids(year_before, tidy.KEY))
    change = (recent.value - recent.value.to_numpy()[before]).where(before >= 0)
    departure = (change - by_series(recent, change).transform("median")).abs()
    # One wild value inflates the mean departure, so each is judged against the others.
    count = by_series(recent, change).transform("count")
    spread = (by_series(recent, departure).transform("sum") - departure) / (count - 1) * np.sqrt(np.pi / 2)
    newest = age[recent.index] < np.where(is_year, MONTHS_A_YEAR, NEWEST_MONTHS)
    odd = recent[newest & (count >= MIN_CHANGES) & (spread > 1e-6) & (departure > SUSPECT_SPREADS * spread)]
    return [
        Suspect(
            tidy.period_label(row),
            pd.Index([row.Index]),
            f"{row.series} {row.variable} for {tidy.period_label(row)} was held back: {row.value:g} differs by "
            f"{change[row.Index]:+.2f} from a year earlier, far beyond that series' usual changes.",
        )
        for row in odd.itertuples()
    ]
