"""A grid's skill. Usage: python -m benchmarks.grid HOME FIRST LAST

HOME holds the grid, and has been retrained if the networks are to be scored.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import show
from climops.core.arrays import split_years
from climops.core.periods import Month, Step
from climops.jobs import provenance
from climops.jobs.hindcast import hindcast
from climops.models.cells import Normal
from climops.products.global_mean import spec as global_mean
from climops.products.grid.spec import SPEC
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

    made_from = provenance.for_today(home, settings, "grid")
    past, fits = provenance.load_history(home, settings, made_from), provenance.load_fits(home, made_from)
    for name, by_origin in fits.items():
        for origin, fit in by_origin.items():
            print(f"{name} at {origin.label}: {len(fit.log)} epochs, {'finished' if fit.finished else 'unfinished'}")
    years = range(made_from.first_year, made_from.first_year + 20)
    ensemble = Hindcast(SPEC, past, SPEC.members(), fits).latest(years[-1])
    request = ensemble.request

    def area_mean(by_cell: np.ndarray) -> np.ndarray:
        return np.average(by_cell[request.active], 0, request.area[request.active])

    mean = split_years(area_mean(ensemble.published.over(Step.MONTH.covering(years)).centre))
    # Put on GISTEMP's scale through the last ten whole years that both have observed.
    first_open = Month(request.periods.start).year
    shared = range(first_open - 10, first_open)
    normal = area_mean(Normal.of(request.cells).mean)
    lately = split_years(area_mean(request.observed(Step.MONTH.covering(shared))))
    globe = global_mean.SPEC.request(past, years[-1])
    anomaly = (mean - normal).mean(axis=1) - np.nanmean(lately - normal) + globe.observed(shared).mean()
    (low,), (high,) = request.driver.over(years).outer_band()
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
