"""Whether places' draws vary together as the places do. Usage: python -m benchmarks.together ROOT

ROOT holds `latest` and `daily`. The places are those of `daily`, and the variable is the annual mean.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import daily_history, show
from climops.core.periods import Month, decade_from
from climops.models.request import AnnualRequest
from climops.products.cities.spec import SPEC
from climops.products.cities.together import city_worlds
from climops.skill.ensemble import Ensemble
from climops.skill.hindcast import Hindcast

DRAWS, ORIGINS, MIN_COMMON_YEARS = 1024, range(1990, 2015), 20
PORTFOLIOS = {
    "Japan": "Kagoshima, Nagoya, Niigata, Osaka, Sapporo",
    "Spain": "Madrid, Malaga, San Sebastian, Valencia, Valladolid",
    "California": "Los Angeles Airport, San Diego Miramar, San Francisco Airport",
    "East Australia": "Brisbane, Coonabarabran, Laverton, Richmond NSW",
    "India": "Ahmedabad, Bengaluru, Delhi, Kochi, Kolkata",
    "Scattered": "Delhi, Houston, Osaka, Oxford, Perth, Turin",
    "Scattered too": "Alice Springs, Istanbul, Kochi, Madrid, San Francisco Airport, Sapporo",
}


def draws(ensemble: Ensemble[AnnualRequest], decade: range) -> dict[str, np.ndarray]:
    """`[year, draw]` by place."""
    request = ensemble.request
    ahead, keys = ensemble.published.over(decade).rows(request.active), request.keys[request.active]
    paths = ahead.paths(city_worlds(ensemble, decade).shocks(np.arange(len(keys)), decade, DRAWS))
    return dict(zip(keys.series[keys.variable == "tmean"], paths[keys.variable == "tmean"], strict=True))


def main(root: Path) -> None:
    past = daily_history(root, "cities")
    panel, names = past.panels["cities"], sorted(set(past.panels["cities"].keys.series))
    observed = pd.DataFrame(panel.annual_of("tmean", names, panel.years), names, panel.years)
    horizons = {Month.december(year): year + 10 for year in ORIGINS} | {past.origin: past.origin.year + 10}
    *earlier, latest = Hindcast(SPEC, past, SPEC.cheap_members(), keeps_score=False).ensembles(horizons)

    actual = observed.T.diff().corr(min_periods=MIN_COMMON_YEARS)
    pairs, rows = np.triu(np.ones(actual.shape, bool), 1) & actual.notna().to_numpy(), {}
    by_place = draws(latest, decade_from(past.origin.year + 1))
    for lead in (1, 5, 10):
        drawn, seen = np.corrcoef([by_place[name][lead - 1] for name in names])[pairs], actual.to_numpy()[pairs]
        rows[lead] = {"mean gap": np.abs(drawn - seen).mean(), "r": np.corrcoef(drawn, seen)[0, 1]}
    show(f"Draws' correlations against those of observed yearly changes, {pairs.sum()} pairs, by lead", rows)

    covered = []
    for ensemble in earlier:
        decade = decade_from(ensemble.request.origin.year + 1)
        by_place = draws(ensemble, decade)
        for name, places in PORTFOLIOS.items():
            members = places.split(", ")
            low, high = np.quantile(np.mean([by_place[each] for each in members], axis=0), [0.05, 0.95], axis=1)
            outcome = observed.loc[members].reindex(columns=decade).mean(skipna=False)
            alone = [
                observed.loc[each].reindex(decade).between(*np.quantile(by_place[each], [0.05, 0.95], axis=1))
                for each in members
            ]
            cases = {
                "portfolio": name,
                "covered": outcome.between(low, high),
                "its sites alone": np.mean(alone, axis=0),
            }
            covered.append(pd.DataFrame(cases)[outcome.notna()])
    show("90% bands of a portfolio's mean", pd.concat(covered).groupby("portfolio").mean())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
