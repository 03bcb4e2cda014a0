"""A grid's skill. Usage: python -m benchmarks.grid HOME FIRST LAST

HOME holds the grid, and has been retrained if the networks are to be scored.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import show
from climops.core.periods import december
from climops.jobs.hindcast import hindcast, recipe_now
from climops.models.ours import seasonal
from climops.products import global_mean, grid
from climops.settings import Settings
from climops.skill.hindcast import Hindcast
from climops.skill.scores import summarise
from climops.store.home import Home


def main(path: Path, origins: range) -> None:
    settings, home = Settings(home=path), Home(path)
    sums = hindcast(settings, "grid", origins=origins)
    table = summarise(
        sums.assign(years=np.where(sums.lead == 1, "1", "2-10")), ["years", "model"], baseline="climatology"
    )
    show(
        "Every cell, area-weighted",
        table.assign(ratio=1 - table.pop("skill")).set_index(["years", "model"]).sort_index(),
    )

    recipe, problem = recipe_now(home, settings, "grid"), grid.PRODUCT.problem
    past, fits = recipe.history(home, settings), recipe.stored_fits(home)
    for name, each in fits.items():
        print(
            name,
            {
                cut // 12: (len(fit["log"]), "unfinished" if fit["unfinished"] else "finished")
                for cut, fit in each.items()
            },
        )
    last = recipe.first_year + 19
    issue = next(Hindcast(problem, past, problem.models(), fits=fits).issues({past.cut: last}))
    task, years = issue.task, range(recipe.first_year, last + 1)
    months = range(12 * years.start, december(last) + 1)
    area = task.keys.area[task.active]
    mean = np.average(issue.forecasts["published"].over(months).centre[task.active], 0, area).reshape(-1, 12)
    # Put on GISTEMP's scale through the last ten whole years that both have observed.
    shared = range(task.periods.start // 12 - 10, task.periods.start // 12)
    normal = np.average(seasonal.normals(task)[0][task.active], 0, area)
    lately = np.average(task.observed(range(12 * shared.start, 12 * shared.stop))[task.active], 0, area).reshape(-1, 12)
    globe = global_mean.PROBLEM.task(past, last)
    anomaly = (mean - normal).mean(axis=1) - np.nanmean(lately - normal) + globe.observed(shared).mean()
    low, high = task.driver.over(years).quantiles([0.05, 0.95])[0].T
    show(
        "Twenty years",
        pd.DataFrame({"q05": low, "grid": anomaly, "q95": high, "seasons": np.ptp(mean, axis=1)}, years).iloc[
            [0, 4, 9, 14, 19]
        ],
    )
    print(
        "Inside the global band in",
        ((low < anomaly) & (anomaly < high)).sum(),
        "of 20 years; observed seasons",
        np.ptp(normal).round(2),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), range(int(sys.argv[2]), int(sys.argv[3]) + 1))
