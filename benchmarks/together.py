"""Whether places' draws vary together as the places do. Usage: python -m benchmarks.together ROOT

ROOT holds `latest` and `daily`. The places are those of `daily`, and the variable is the annual mean.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import holds
from benchmarks.common import history, show
from climops.core.panel import Panel
from climops.core.periods import Month, decade_from
from climops.models.request import AnnualRequest
from climops.products import PRODUCTS
from climops.products.cities.spec import SPEC
from climops.products.cities.together import joint_shocks
from climops.skill.ensemble import Ensemble
from climops.skill.hindcast import Hindcast

DRAWS, ORIGINS, MIN_COMMON_YEARS = 1024, range(1990, 2015), 20
PORTFOLIOS = {
    "Japan": "Kagoshima, Nagoya, Niigata, Osaka, Sapporo",
    "Spain": "Madrid, Malaga, San Sebastian, Valencia, Valladolid",
    "Scattered": "Delhi, Houston, Osaka, Oxford, Perth, Turin",
}


def draws(ensemble: Ensemble[AnnualRequest], decade: range) -> dict[str, np.ndarray]:
    """`[year, draw]` by place."""
    request = ensemble.request
    ahead = ensemble.published.over(decade).rows(request.active)
    paths, keys = ahead.paths(joint_shocks(request, ahead, DRAWS)), request.keys[request.active]
    return dict(zip(keys.series[keys.variable == "tmean"], paths[keys.variable == "tmean"], strict=True))


def main(root: Path) -> None:
    past = history(root / "latest", "cities")
    daily = Panel.from_table(holds.table_of("cities", holds.files(root, "daily/*.gz")))
    past = PRODUCTS["cities"].prepare(replace(past, panels={**past.panels, "cities": daily}))
    panel, names = past.panels["cities"], sorted(set(daily.keys.series))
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
            covered += [(name, inside) for inside in outcome.between(low, high)[outcome.notna()]]
    show("90% bands of a portfolio's mean", pd.DataFrame(covered).groupby(0)[1].agg(cases="size", covered="mean"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
