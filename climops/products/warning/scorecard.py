"""The warning levels' own track record: years by how they stand to the date of issue, spans, and tonnes."""

import numpy as np
import pandas as pd
import scoringrules
from numpy.lib.stride_tricks import sliding_window_view

from climops.core.forecast import OUTER_BAND
from climops.core.periods import decade_from
from climops.models.request import AnnualRequest
from climops.products.warning.paths import Paths, quantiles, spans_of
from climops.skill.ensemble import Ensemble
from climops.skill.scores import rps

FILE = "warning_scorecard.csv"
YEARS = {"Last year": [-1], "This year": [0], "Next year": [1], "Later years": range(2, 10)}  # from the year of issue
SPANS = ("First five years", "Last five years", "All ten years")
TONNES = {"Tonnes, fifth year": 4, "Tonnes, tenth year": 9}
TARGETS = [*YEARS, *SPANS, *TONNES]


def cases(ensemble: Ensemble[AnnualRequest], whole: AnnualRequest, rows: np.ndarray) -> pd.DataFrame:
    """A row for each target, of each series where `rows` is true, whose outcome `whole` has.

    A level's `score` is the ranked probability score, and `counted` is that of counting the series' past years or
    spans. For tonnes it is the interval score of the 90% band, in logs.
    """
    request, scale = ensemble.request, ensemble.request.history.scale
    rows, decade = rows & request.active, decade_from(request.origin.year)
    years = range(decade[0] - 1, decade.stop)
    paths = Paths.of(request, ensemble.published, decade[-1], rows)
    past, outcomes = request.target.annual[rows], whole.observed(years)[rows]
    found: list[dict[str, np.ndarray]] = []

    def add(target: str, outcome: np.ndarray, bands: np.ndarray, score: np.ndarray, counted: np.ndarray) -> None:
        """`bands` is `[series, quantile]`, for 5%, 50% and 95%."""
        low, middle, high = bands.T
        columns = {"series": np.array(paths.series), "target": np.full(len(low), target), "score": score}
        columns |= {"counted": counted, "covered": (low <= outcome) & (outcome <= high), "too_high": middle > outcome}
        found.append({name: values[np.isfinite(outcome + middle)] for name, values in columns.items()})

    def add_level(target: str, outcome: np.ndarray, bands: np.ndarray, odds: np.ndarray, before: np.ndarray) -> None:
        score, counted = (rps(np.nan_to_num(each), outcome, scale=scale) for each in (odds, scale.counted_odds(before)))
        add(target, outcome, bands, score, counted)

    levels = [OUTER_BAND[0], 0.5, OUTER_BAND[1]]
    yearly = ensemble.published.over(years).rows(rows)
    yearly_bands, yearly_odds = yearly.quantiles(levels), scale.odds(yearly)
    for target, offsets in YEARS.items():
        for at in (years.index(decade[0] + offset) for offset in offsets):
            add_level(target, outcomes[:, at], yearly_bands[:, at], yearly_odds[:, at], past)
    for target, span in zip(SPANS, spans_of(decade), strict=True):
        draws, outcome = paths.mean_growth(span), whole.observed(span)[rows].mean(axis=1)
        before = sliding_window_view(past, len(span), axis=1).mean(axis=-1)
        add_level(target, outcome, quantiles(draws, levels), scale.counted_odds(draws), before)
    emitted = whole.history.panels["eia"].annual_of("co2", paths.series, decade)
    for target, offset in TONNES.items():
        outcome = np.log(np.where(emitted[:, offset] > 0, emitted[:, offset], np.nan))
        bands = np.log(quantiles(paths.tonnes[:, paths.years.index(decade[offset])], levels))
        score = scoringrules.interval_score(outcome, bands[:, 0], bands[:, -1], 2 * OUTER_BAND[0])
        add(target, outcome, bands, np.atleast_1d(score), np.full(len(outcome), np.nan))  # one series gives a scalar
    table = pd.DataFrame({name: np.concatenate([columns[name] for columns in found]) for name in found[0]})
    return table.assign(issued=decade[0])


def summary(scored: pd.DataFrame) -> pd.DataFrame:
    """Means of `cases` for the world, and for all their series. `over_counted` is below 1 where there is skill."""
    groups = {"World": scored[scored.series == "World"], "Large emitters": scored}
    both = pd.concat(groups, names=["group"]).astype({"target": pd.CategoricalDtype(TARGETS)})
    by_target = both.groupby(["group", "target"], observed=True)
    means = by_target[["score", "counted", "covered", "too_high"]].mean()
    means.insert(0, "n", by_target.size())
    return means.assign(over_counted=means.score / means.counted.where(means.counted > 0)).reset_index()
