"""Scores. Each takes the forecast first and the observations second, and is NaN where either is missing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scoringrules

from climops.core.forecast import EVEN_LEVELS, Forecast
from climops.core.tiers import Scale


def crps(forecast: Forecast, observed: np.ndarray) -> np.ndarray:
    """The continuous ranked probability score, `E|X - y| - E|X - X'| / 2`."""
    if forecast.shape is None:
        return scoringrules.crps_normal(observed, forecast.centre, forecast.scale, backend="numpy")
    members = forecast.quantiles(EVEN_LEVELS)
    return scoringrules.crps_ensemble(observed, members, estimator="qd", sorted_ensemble=True, backend="numpy")


def rps(odds: np.ndarray, observed: np.ndarray, *, scale: Scale) -> np.ndarray:
    """The ranked probability score of `odds[..., level]`, as the mean over the two boundaries."""
    happened = observed[..., None] <= np.array([scale.low, scale.high])
    return np.where(np.isnan(observed), np.nan, ((odds.cumsum(axis=-1)[..., :2] - happened) ** 2).mean(axis=-1))


def cases(forecast: Forecast, observed: np.ndarray, *, scale: Scale | None = None) -> dict[str, np.ndarray]:
    """Every score of every series and period. Their means, through `summarise`, are the track record."""
    low, high = np.moveaxis(forecast.quantiles([0.05, 0.95]), -1, 0)
    error = forecast.mean - observed
    result = {
        "bias": error,
        "mae": np.abs(error),
        "mse": error**2,
        "crps": crps(forecast, observed),
        "coverage": ((low <= observed) & (observed <= high)) + 0 * error,
        "width": high - low + 0 * error,
    }
    return result | ({"rps": rps(scale.odds(forecast), observed, scale=scale)} if scale else {})


def summarise(sums: pd.DataFrame, by: Sequence[str], *, baseline: str | None = None) -> pd.DataFrame:
    """Mean scores from rows of weighted sums, with `skill`: the share of the baseline's error that is removed.

    Skill is by RPS where there are tiers, and otherwise by RMSE, on the origins that the model has.
    """
    names = [name for name in ("bias", "mae", "mse", "crps", "coverage", "width", "rps") if name in sums]
    judged = "rps" if "rps" in sums else "mse"
    same_case = ["group", "origin", "lead"]
    reference = sums[sums.model == baseline].set_index(same_case)
    per_case = (reference[judged] / reference.weight).rename("reference")
    sums = sums.join(per_case, on=same_case).assign(reference=lambda t: t.reference * t.weight)
    total = sums.groupby(list(by), sort=False)[["n", "weight", "reference", *names]].sum()
    table = total[names].div(total.weight, axis=0)
    ratio = total[judged] / total.reference.where(total.reference > 0)
    table.insert(0, "rmse", np.sqrt(table.pop("mse")))
    table.insert(0, "n", total.n)
    return table.assign(skill=1 - (ratio if judged == "rps" else np.sqrt(ratio))).reset_index()
