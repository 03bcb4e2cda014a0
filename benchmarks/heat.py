"""The heat indices' skill on real days. Usage: python -m benchmarks.heat ROOT [MONTH]

ROOT holds `latest` and `daily`. With a MONTH before 12, it scores the running year from the end of that month.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import scoringrules
from scipy import stats

from benchmarks.common import daily_history, show
from climops.core.forecast import EVEN_LEVELS
from climops.core.periods import MONTHS_A_YEAR, Month
from climops.models.heat_request import HeatRequest
from climops.products.heat.spec import SPEC
from climops.skill import scores
from climops.skill.hindcast import Hindcast

ORIGINS = range(1990, 2015)
OPEN_METEO = ["Istanbul", "Turin"]
RIVALS = ["trend", "normal", "textbook trend", "textbook normal"]


def textbook(request: HeatRequest, years: range) -> dict[str, np.ndarray]:
    """Quantiles as `[series, year, level]`: of a line's prediction interval, and of the last 30 years as they were."""
    quantiles = np.full((2, len(request.keys), len(years), len(EVEN_LEVELS)), np.nan)
    for row in np.flatnonzero(request.judged):
        known = pd.Series(request.recent[row], request.last[row] + np.arange(-29, 1)).dropna()
        if len(known) < 3:
            continue
        line, time = stats.linregress(known.index, known), known.index.to_numpy()
        spread = np.std(known - line.intercept - line.slope * time, ddof=2)
        leverage = 1 + 1 / len(known) + (np.array(years) - time.mean()) ** 2 / (len(known) * time.var())
        errors = np.outer(spread * np.sqrt(leverage), stats.t.ppf(EVEN_LEVELS, len(known) - 2))
        quantiles[0, row] = line.intercept + line.slope * np.array(years)[:, None] + errors
        quantiles[1, row] = np.quantile(known, EVEN_LEVELS)
    quantiles[:, request.of_index("is_sum")] = quantiles[:, request.of_index("is_sum")].clip(0)
    return dict(zip(RIVALS[2:], quantiles, strict=True))


def summary(cases: pd.DataFrame) -> pd.Series:
    """Each ratio is a geometric mean over places, and then over indices."""
    totals = cases.groupby(["variable", "series"])[["published", *RIVALS]].sum()
    totals = totals[totals.published > 0]  # a running year can be settled, and would then decide the whole mean
    ratios = -np.log(totals[RIVALS].div(totals.published, axis=0))
    figures = {"places": cases.series.nunique(), **np.exp(ratios.groupby("variable").mean().mean())}
    return pd.Series(figures | {"covered": cases.covered.mean()})


def main(root: Path, month: int) -> None:
    history = daily_history(root, "heat")
    hindcast, tables = Hindcast(SPEC, history, SPEC.members(), keeps_score=False), []
    for ensemble in hindcast.ensembles({Month.of(year, month): year + 10 for year in ORIGINS}):
        request, year = ensemble.request, ensemble.request.origin.year
        years = range(year + 1, year + 11) if month == MONTHS_A_YEAR else range(year, year + 1)
        observed, published = hindcast.observed(years), ensemble.published.over(years)
        found = {name: scores.crps(each.over(years), observed) for name, each in ensemble.forecasts.items()}
        for name, quantiles in textbook(request, years).items():
            found[name] = scoringrules.crps_ensemble(observed, quantiles, estimator="qd")
        found["covered"] = scores.cases(published, observed)["coverage"]
        labels = request.labels.iloc[np.arange(len(observed)).repeat(len(years))]
        table = labels.assign(**{name: values.ravel() for name, values in found.items()})
        tables.append(table.dropna())
    cases = pd.concat(tables)
    daily = cases[~cases.variable.str.startswith("tmean_")]
    set_aside = sorted(path.name for path in (root / "daily").glob("*.gz"))[1::2]
    is_set_aside = (daily.series.str.lower().str.replace(" ", "-") + ".csv.gz").isin(set_aside)

    title = "The published forecast's CRPS over each rival's, and its 90% bands' coverage"
    show(f"{title}, by index", cases.groupby("variable", sort=False)[list(cases)].apply(summary))
    parts = {
        "All twelve": cases,
        "The eight daily": daily,
        "... at places set aside": daily[is_set_aside],
        "... at the others": daily[~is_set_aside],
        **{f"... at {place}": daily[daily.series == place] for place in OPEN_METEO},
    }
    show("Over the indices", pd.DataFrame({name: summary(part) for name, part in parts.items() if len(part)}).T)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else MONTHS_A_YEAR)
