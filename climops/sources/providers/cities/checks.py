"""Rules for cities' temperatures."""

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.periods import Step
from climops.sources.validation.rules import MISSING_CODES, Rule, Scope

COLDEST = -80
CODES = (*MISSING_CODES, 999, 999.9, 999.99)
# A few degrees above the hottest means of a month and of a year that have been measured anywhere.
HOTTEST_MONTH = {"tmin": 40, "tmean": 45, "tmax": 55}
HOTTEST_YEAR = {"tmin": 33, "tmean": 37, "tmax": 44}
ORDER_TOLERANCE = 0.101  # rounding


def _beyond_the_possible(rows: pd.DataFrame) -> pd.DataFrame:
    of_month, of_year = (rows.variable.map(limits).astype(float) for limits in (HOTTEST_MONTH, HOTTEST_YEAR))
    hottest = of_month.where(rows.step == Step.MONTH, of_year)
    return pd.DataFrame({"measure": np.maximum(rows.value - hottest, COLDEST - rows.value), "hottest": hottest})


def _disorder(rows: pd.DataFrame) -> pd.Series:
    """How far a period's minimum, mean and maximum are out of order. Any of them may be the wrong one."""
    slot, slots = pd.factorize(tidy.row_ids(rows, ["series", "step", "period"]))
    warmest, disorder = np.full(len(slots), np.nan), np.full(len(slots), np.nan)
    for variable in ("tmin", "tmean", "tmax"):
        chosen = (rows.variable == variable).to_numpy()
        at, values = slot[chosen], rows.value.to_numpy()[chosen]
        disorder[at] = np.fmax(disorder[at], warmest[at] - values)
        warmest[at] = np.fmax(warmest[at], values)
    return pd.Series(disorder[slot], rows.index).where(rows.value.notna())


POSSIBLE_ON_EARTH = Rule(
    "Degrees beyond any place on Earth",
    _beyond_the_possible,
    None,
    0,
    f"{{row.series}} {{row.variable}} is {{row.value:g}} in {{period}}, outside {COLDEST} to {{row.hottest:g}} °C",
    Scope.VALUE_OR_SERIES,
)
IN_ORDER = Rule(
    "Disorder of minimum, mean and maximum",
    _disorder,
    None,
    ORDER_TOLERANCE,
    "{row.series} has minimum, mean and maximum out of order in {period}",
    Scope.VALUE_OR_SERIES,
)
