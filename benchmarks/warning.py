"""Skill and reliability of the warning levels. Usage: python -m benchmarks.warning DATA"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.common import history, show
from climops.core.csv_files import read_csv
from climops.core.periods import Month
from climops.core.tiers import ODDS, Scale
from climops.jobs.hindcast import hindcast
from climops.products.warning import fuels
from climops.settings import Settings
from climops.skill.scores import rps


def main(data: Path) -> None:
    past, scale = history(data, "warning"), Scale()
    panel = past.panels["growth"]
    growth = pd.DataFrame(panel.annual, panel.keys.series, panel.years)
    size = past.panels["eia"].annual_of("co2", panel.keys.series, range(1980, 2022))
    large = growth.index[np.isfinite(size).all(axis=1) & (size[:, -1] > 100)]
    with TemporaryDirectory() as folder:
        hindcast(Settings(), "warning", folder=data, origins=range(2000, 2021), leads=15, out=Path(folder) / "out.csv")
        rows = read_csv(Path(folder) / "out.csv")
    rows = (
        rows[rows.series.isin(large)]
        .join(growth.stack().rename("observed"), on=["series", "year"])
        .dropna(subset="observed")
    )
    counted = rows[rows.model == "published"].assign(model="counted years")
    counted[ODDS] = [
        np.bincount(scale.level(growth.loc[name, 1981:origin]), minlength=4)[1:] / (origin - 1980)
        for name, origin in zip(counted.series, counted.origin, strict=True)
    ]
    single = rows[rows.model == "bilstm-svm-rf"].assign(model="bilstm-svm-rf, level alone")
    single[ODDS] = np.eye(3)[single.level - 1]
    rows = pd.concat([rows, counted, single], ignore_index=True)
    rows["rps"] = rps(rows[ODDS].to_numpy(), rows.observed.to_numpy(), scale=scale)
    for title, part in (
        ("World", rows[rows.series == "World"]),
        (f"{len(large)} series above 100 Mt", rows[~rows.model.str.startswith("bilstm")]),
    ):
        leads = pd.cut(part.lead, [0, 1, 5, 10, 15])
        table = part.pivot_table("rps", "model", leads, observed=True).assign(
            all_to_10=part[part.lead <= 10].groupby("model").rps.mean()
        )
        show(f"{title}: RPS, origins 2000-2020", table)
        own = part[(part.model == "published") & (part.lead <= 10)]
        print("90% bands cover", own.observed.between(own.q05, own.q95).mean().round(3))
    own = rows[(rows.model == "published") & (rows.lead <= 10)]
    events = pd.DataFrame(
        {
            "odds": np.r_[1 - own.p_low, own.p_high],
            "happened": np.r_[own.observed > scale.low, own.observed > scale.high],
        }
    )
    bins = events.groupby(pd.cut(events.odds, [0, 0.2, 0.4, 0.6, 0.8, 1]), observed=True)
    show("Reliability of the odds of passing either boundary", bins.mean().assign(cases=bins.size()))

    misses = []
    for year in range(2000, 2022):
        then = past.until(Month.december(year)).panels
        hidden = then["growth"].annual[:1].copy()
        hidden[0, -1] = np.nan
        estimate = fuels.estimates(then["eia"], ["World"], hidden)
        low, middle, high = estimate.quantiles([0.05, 0.5, 0.95])[0, -1]
        misses.append((middle - growth.loc["World", year], low <= growth.loc["World", year] <= high))
    error, inside = np.array(misses).T
    print(f"\nWorld growth from fuel use, 2000-2021: RMSE {np.mean(error**2) ** 0.5:.4f}, coverage {inside.mean():.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
