"""Scores. Each takes the forecast first and the observations second, and is NaN where either is missing."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import scoringrules

from climops.core.forecast import EVEN_LEVELS, Forecast
from climops.core.periods import Month, Step
from climops.core.tiers import Scale

NAMES = ("bias", "mae", "mse", "crps", "coverage", "width", "rps")
CASE = ["group", "origin", "lead"]
FAR = 1e15  # spreads


def crps(forecast: Forecast, observed: np.ndarray) -> np.ndarray:
    """The continuous ranked probability score, `E|X - y| - E|X - X'| / 2`."""
    if forecast.shape is None:
        return scoringrules.crps_normal(observed, forecast.centre, forecast.scale)
    if forecast.shape.shape[:2] == (1, 1) and type(forecast) is Forecast:
        # With one shape for all, the score is a straight line between any two of its quantiles.
        members = forecast.standard_quantiles(EVEN_LEVELS)[0, 0]
        knots = np.r_[-FAR, members, FAR]
        table = _of_members(knots, np.tile(members, (len(knots), 1)))
        scale = np.maximum(forecast.scale, 1e-9)
        return scale * np.interp((observed - forecast.centre) / scale, knots, table)
    return _of_members(observed, forecast.quantiles(EVEN_LEVELS))


def _of_members(observed: np.ndarray, members: np.ndarray) -> np.ndarray:
    return scoringrules.crps_ensemble(observed, members, estimator="qd", sorted_ensemble=True)


def rps(odds: np.ndarray, observed: np.ndarray, *, scale: Scale) -> np.ndarray:
    """The ranked probability score of `odds[..., level]`: the mean over the boundaries of `(P(below) - below)²`."""
    boundaries = odds.shape[-1] - 1
    total = scoringrules.rps_score(scale.level(observed), odds.clip(0, 1))
    return np.where(np.isnan(observed), np.nan, total / boundaries)


def cases(forecast: Forecast, observed: np.ndarray, *, scale: Scale | None = None) -> dict[str, np.ndarray]:
    """Every score, as `[series, period]`. `coverage` and `width` are of the 90% band."""
    low, high = forecast.outer_band()
    error = forecast.mean - observed
    is_missing = np.isnan(error)
    scores = {
        "bias": error,
        "mae": np.abs(error),
        "mse": error**2,
        "crps": crps(forecast, observed),
        "coverage": np.where(is_missing, np.nan, (low <= observed) & (observed <= high)),
        "width": np.where(is_missing, np.nan, high - low),
    }
    if scale:
        scores["rps"] = rps(scale.odds(forecast), observed, scale=scale)
    return scores


def weighted_sums(
    forecasts: Mapping[str, Forecast],
    observed: np.ndarray,
    *,
    origin: Month,
    step: Step,
    groups: Mapping[str, np.ndarray],
    scale: Scale | None = None,
) -> pd.DataFrame:
    """One origin's scores, summed by model, group and lead in years. Sums can be added up across origins.

    `groups` gives each series' weight in each group. The column `n` counts cases, and `weight` adds up their weights.
    """
    weights = np.array(list(groups.values()), float)  # [group, series]
    periods = next(iter(forecasts.values())).periods
    leads, first_of_lead = np.unique(step.year(np.array(periods)) - origin.year, return_index=True)
    by_model = []
    for forecast in forecasts.values():
        scores = cases(forecast, observed, scale=scale)
        scored = np.isfinite(scores["mse"])
        sums = {"n": (weights > 0) @ scored.astype(float), "weight": weights @ scored}
        sums |= {name: weights @ np.where(scored, values, 0) for name, values in scores.items()}
        by_period = np.stack(list(sums.values()), axis=-1)  # [group, period, sum]
        by_model.append(np.add.reduceat(by_period, first_of_lead, axis=1))
    index = pd.MultiIndex.from_product([forecasts, groups, [origin.year], leads], names=["model", *CASE])
    table = pd.DataFrame(np.reshape(by_model, (len(index), -1)), index, list(sums)).reset_index()
    return table[table.n > 0].astype({"n": int})


def summarise(sums: pd.DataFrame, by: Sequence[str], *, baseline: str | None = None) -> pd.DataFrame:
    """Mean scores from rows of `weighted_sums`, with `skill = 1 - error / the baseline's error`.

    The error is the RPS where there are tiers, and otherwise the RMSE. The baseline's is taken on the origins and
    leads that the model has.
    """
    names = [name for name in NAMES if name in sums]
    judged_by = "rps" if "rps" in sums else "mse"
    of_baseline = sums[sums.model == baseline].set_index(CASE)
    sums = sums.join((of_baseline[judged_by] / of_baseline.weight).rename("reference"), on=CASE)
    sums = sums.assign(reference=sums.reference * sums.weight)
    total = sums.groupby(list(by), sort=False)[["n", "weight", "reference", *names]].sum()

    ratio = total[judged_by] / total.reference.where(total.reference > 0)
    skill = 1 - (ratio if judged_by == "rps" else np.sqrt(ratio))
    means = total[names].div(total.weight, axis=0)
    means.insert(0, "rmse", np.sqrt(means.pop("mse")))
    means.insert(0, "n", total.n)
    return means.assign(skill=skill).reset_index()
