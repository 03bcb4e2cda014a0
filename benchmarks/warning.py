"""Skill of the warning levels as issued. Usage: python -m benchmarks.warning DATA [LAST_ISSUE]

Each issue is in November: EIA reaches two years before, the Global Carbon Budget the year before, and the IMF's edition
is October's. The paper's networks are left out; they forecast only the world, and have under 1% of its weight.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import history, show
from climops.core.arrays import yearly_growth
from climops.core.editions import Editions
from climops.core.history import History
from climops.core.periods import Month
from climops.models.request import AnnualRequest
from climops.products.warning import scorecard
from climops.products.warning.spec import SPEC
from climops.skill.ensemble import Ensemble
from climops.skill.hindcast import Hindcast

FIRST_ISSUE, LAST_DESIGN_ISSUE, LAST_ISSUE = 2001, 2012, 2021
OCTOBER = 10
RESAMPLES, BLOCK_YEARS = 2000, 3
# The Global Carbon Project's own projections of the running year, in percent, from its press releases.
PROJECTED = dict(zip(range(2013, 2025), (2.1, 2.5, -0.6, 0.2, 2, 2.7, 0.6, -7, 4.9, 1, 1.1, 0.8), strict=True))


def large_emitters(past: History) -> np.ndarray:
    """Complete from 1980 and above 100 Mt in 2021. The world is one of them."""
    series = past.panels["growth"].keys.series
    size = past.panels["eia"].annual_of("co2", series, range(1980, 2022))
    return np.isfinite(size).all(axis=1) & (size[:, -1] > 100) & ~series.isin(past.groups).to_numpy()


def issued(past: History, years: range) -> Iterator[Ensemble[AnnualRequest]]:
    horizons = {Month.of(year, OCTOBER): year + 10 for year in years}
    return Hindcast(SPEC, past, SPEC.cheap_members(), keeps_score=False).ensembles(horizons)


def issued_with_one_edition(past: History, years: range) -> Iterator[Ensemble[AnnualRequest]]:
    """As in a new home: the outturns known by then and that October's forecasts, all in a single edition."""
    for year in years:
        rows = past.editions["weo"].until(Month.of(year, OCTOBER)).rows
        rows = rows[(rows.edition == Month.of(year, OCTOBER)) | (rows.year < year)]
        one = rows.drop_duplicates(["series", "year"], keep="last").assign(edition=Month.of(year, OCTOBER))
        yield from issued(replace(past, editions={"weo": Editions(one)}), range(year, year + 1))


def with_eia_alone(past: History) -> History:
    return replace(past, panels={name: past.panels[name] for name in ("eia", "growth")}, editions={})


def cases(past: History, ensembles: Iterator[Ensemble[AnnualRequest]]) -> pd.DataFrame:
    whole = SPEC.request(past, past.origin.year + 1)
    return pd.concat([scorecard.cases(each, whole, large_emitters(past)) for each in ensembles])


def interval(scored: pd.DataFrame) -> str:
    """90% of the score over counted odds, from resampling the years of issue in blocks, all series together."""
    sums = scored.groupby("issued")[["score", "counted"]].sum().to_numpy()
    starts = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums) // BLOCK_YEARS + 1, 1))
    chosen = ((starts + np.arange(BLOCK_YEARS)) % len(sums)).reshape(RESAMPLES, -1)[:, : len(sums)]
    score, counted = sums[chosen].sum(axis=1).T
    return "{:.2f}-{:.2f}".format(*np.quantile(score / counted, [0.05, 0.95])) if counted.all() else ""


def show_scores(title: str, scored: pd.DataFrame) -> None:
    def summary(rows: pd.DataFrame, group: str = "Large emitters") -> pd.DataFrame:
        return scorecard.summary(rows).query("group == @group").set_index("target").drop(columns="group")

    table = summary(scored).assign(interval=scored.groupby("target").apply(interval))
    table["design"] = summary(scored[scored.issued <= LAST_DESIGN_ISSUE]).over_counted
    if len(later := scored[scored.issued > LAST_DESIGN_ISSUE]):
        table["later"] = summary(later).over_counted
    world = summary(scored, "World")
    show(title, table.assign(world=world.over_counted, world_covered=world.covered))


def same_year(past: History) -> None:
    years = range(min(PROJECTED) - 1, max(PROJECTED) + 1)
    table = pd.DataFrame({"GCB": 100 * yearly_growth(past.panels["gcb"].annual_of("co2", ["World"], years))[0]}, years)
    ours = {each.request.origin.year: each.published.over(years).centre[0] for each in issued(past, years[1:])}
    table["climops"] = pd.Series({year: 100 * centres[years.index(year)] for year, centres in ours.items()})
    table = table.assign(projected=pd.Series(PROJECTED)).dropna()
    show("The world's growth in the year of issue, percent", table.T.round(1))
    errors = table[["climops", "projected"]].sub(table.GCB, axis=0)
    show("Errors, points", {"RMSE": (errors**2).mean() ** 0.5, "MAE": errors.abs().mean()})


def main(data: Path, last_issue: int = LAST_ISSUE) -> None:
    past, years = history(data, "warning"), range(FIRST_ISSUE, last_issue + 1)
    show_scores(f"{large_emitters(past).sum()} large emitters, every edition", cases(past, issued(past, years)))
    show_scores("One edition, as in a new home", cases(past, issued_with_one_edition(past, years)))
    show_scores("EIA alone", cases(past, issued(with_eia_alone(past), years)))
    if last_issue == LAST_ISSUE:
        same_year(past)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
