"""Five-year means, regions and tropical seas on every cell of two global grids. Usage: python -m benchmarks.maps ROOT

ROOT holds a `--from` folder as `latest`, and the grids of `other_records` in `grids`.
"""

import shutil
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.common import history, show
from benchmarks.other_records import GRIDS
from climops.core.arrays import annual_means
from climops.core.history import History
from climops.core.periods import MONTHS_A_YEAR, Month, decade_from
from climops.models.cells import Normal
from climops.models.request import RECENT_YEARS
from climops.products.grid import record, regions
from climops.products.grid.bands import Band, GridEnsemble, every_band
from climops.products.grid.means import Sums, yearly
from climops.products.grid.outlook_files import Summariser
from climops.products.grid.spec import SPEC
from climops.skill.blend import PUBLISHED
from climops.skill.hindcast import Hindcast

ORIGINS, SPAN = range(1990, 2021), 5


class BandErrors(NamedTuple):
    """`squares` has a row for each cell. `forecast` and `outcome` are its part in the regional means."""

    squares: pd.DataFrame
    forecast: Sums
    outcome: Sums


def band_errors(band: Band, summariser: Summariser) -> BandErrors:
    cells, normal, published = band.cells, Normal.of(band.cells), band.forecasts[PUBLISHED]
    first_cell = summariser.latitude.searchsorted(cells.keys.lat[0]) * cells.shape[1]
    own = slice(first_cell, first_cell + len(cells.keys))
    past, time = annual_means(cells.values[:, -RECENT_YEARS * MONTHS_A_YEAR :]), np.arange(RECENT_YEARS) - 14.5
    trend = past.mean(axis=1) + past @ time / (time @ time) * (time[-1] + (SPAN + 1) / 2)
    came, ours = (annual_means(each)[:, :SPAN].mean(axis=1) for each in (band.outcomes, published.centre))
    first_year = slice(MONTHS_A_YEAR)
    squares = {
        "published": (ours - came) ** 2,
        "normal": (past.mean(axis=1) - came) ** 2,
        "trend": (trend - came) ** 2,
        "months": ((published.centre - band.outcomes)[:, first_year] ** 2).mean(axis=1),
        "months, normal": ((normal.mean - band.outcomes[:, first_year]) ** 2).mean(axis=1),
        "All cells": cells.keys.area,
        regions.TROPICAL_OCEANS: summariser.regions.area_of(regions.TROPICAL_OCEANS)[own],
    }
    outcome = Sums.of(summariser.regions.areas[:, own], yearly(band.outcomes, normal))
    return BandErrors(pd.DataFrame(squares), summariser(band).regional, outcome)


def hindcast(name: str, past: History) -> None:
    loop, squares, regional = Hindcast(SPEC, past, SPEC.cheap_members()), [], []
    for ensemble in loop.ensembles({Month.december(year): year + 10 for year in ORIGINS}):
        origin, cases = ensemble.request.origin.year, record.together(loop.own_scores)
        summariser = Summariser.of(ensemble.request, decade_from(origin + 1), cases[cases.year <= origin])
        work = partial(band_errors, summariser=summariser)
        parts = [part for _, part in every_band(ensemble, work, None, past.grids["grid"])]
        squares += [part.squares for part in parts]
        came = Sums(*np.sum([part.outcome for part in parts], axis=0)).means()
        outcomes = pd.DataFrame(came, summariser.regions.names, summariser.decade).stack().rename("outcome")
        rows = summariser.regional_rows([part.forecast for part in parts]).astype({"series": str})
        regional.append(rows.join(outcomes, on=["series", "year"]).dropna().assign(origin=origin))

    cells, ratios = pd.concat(squares).dropna(), {}
    for group in ("All cells", regions.TROPICAL_OCEANS):
        rmse = cells.mul(cells[group], axis=0).sum() ** 0.5
        ratios[group] = {
            "five years / normal": rmse.published / rmse.normal,
            "five years / trend": rmse.published / rmse.trend,
            "months 1-12 / normal": rmse.months / rmse["months, normal"],
        }
    show(f"{name}: ratios of RMSE, origins {ORIGINS[0]}-{ORIGINS[-1]}", pd.DataFrame(ratios).T)
    rows = pd.concat(regional)
    is_inside = rows.outcome.between(rows.q05, rows.q95)
    by_region = is_inside.groupby(rows.series).mean().sort_values()
    print(f"Regional 90% bands cover {is_inside.mean():.1%}; {by_region.between(0.85, 0.95).sum()} of {len(by_region)}")
    print("regions are within 85-95%. The ends:", by_region.iloc[[0, 1, 2, -2, -1]].round(2).to_dict())
    print("By lead:", is_inside.groupby(rows.year - rows.origin).mean().round(2).to_dict())


def beside_the_globe(past: History) -> None:
    loop = Hindcast(SPEC, past, SPEC.cheap_members())
    decade = decade_from(past.origin.year + 1)
    ensemble: GridEnsemble = loop.latest(decade[-1])
    summariser = Summariser.of(ensemble.request, decade, record.together(loop.own_scores))
    rows = summariser.regional_rows([part.regional for _, part in every_band(ensemble, summariser, None)])
    grid = rows[rows.series == regions.WHOLE].set_index("year").loc[past.origin.year - 3 :]
    globe = ensemble.request.driver.over(range(grid.index[0], decade.stop))
    (low,), (high,) = globe.outer_band()
    table = {
        "grid": grid["mean"],
        "globe": globe.centre[0],
        "its width": grid.q95 - grid.q05,
        "the globe's": high - low,
    }
    table = pd.DataFrame(table)
    show("The whole grid beside the global forecast", table.assign(gap=table.grid - table.globe).T.round(2))


def main(root: Path) -> None:
    for name, file in GRIDS.items():
        with TemporaryDirectory() as folder:
            for source in ("gistemp", "co2", "enso"):
                shutil.copytree(root / "latest" / source, Path(folder, source))
            Path(folder, "grid").mkdir()
            shutil.copy(root / "grids" / file, Path(folder, "grid"))
            past = history(Path(folder), "grid")
        hindcast(name, past)
        beside_the_globe(past)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
