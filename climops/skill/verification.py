"""The real-time track record: what was published, against the years observed since."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Outcome(NamedTuple):
    years: list[int]
    n: int
    bias: float
    rmse: float
    coverage: float


def verify(then: pd.DataFrame, now: pd.DataFrame, *, line_up: bool = False) -> Outcome | None:
    """Score the rows that were forecasts `then` and are observations `now`. None if there are none.

    `bias = mean(forecast - observed)`, `rmse = √mean((forecast - observed)²)`, and `coverage` is of the 90% band.

    Args:
        line_up: First move each series of `now` by its mean difference from `then`, in the years that both observed.
    """
    keys = [key for key in ("series", "variable", "year") if key in now]
    observed = now[now.kind == "observed"].set_index(keys)["mean"].rename("observed")
    if line_up:
        both = then[then.kind == "observed"].join(observed, on=keys, how="inner")
        shift = (both["mean"] - both.observed).groupby([both[key] for key in keys[:-1]]).mean()
        observed = (observed + shift.reindex(observed.index.droplevel("year")).to_numpy()).dropna()
    rows = then[then.kind == "forecast"].join(observed, on=keys, how="inner")
    if rows.empty:
        return None
    error = rows["mean"] - rows.observed
    covered = rows.observed.between(rows.q05, rows.q95)
    return Outcome(sorted(set(rows.year)), len(rows), error.mean(), np.sqrt((error**2).mean()), covered.mean())
