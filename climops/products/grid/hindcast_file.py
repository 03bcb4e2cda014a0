"""A hindcast of every cell, as NetCDF over `model, origin, lead, latitude, longitude`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from climops.core.arrays import window
from climops.core.periods import Month, Step
from climops.models.cells import SampleForecast
from climops.models.request import GridRequest
from climops.products.grid import netcdf
from climops.products.grid.bands import Band, every_band
from climops.products.grid.spec import ALL_CELLS
from climops.products.shared.blended import HindcastRun
from climops.skill import scores
from climops.skill.blend import PUBLISHED

type GridRun = HindcastRun[GridRequest, SampleForecast]


class BandScores(NamedTuple):
    sums: pd.DataFrame
    maps: dict[str, xr.Dataset]  # by model


def write(run: GridRun) -> Iterator[pd.DataFrame]:
    origins, later = sorted(run.horizons), run.hindcast.history.grids["grid"]
    with _file(run) as file:
        for ensemble, months in run.ensembles():
            origin = ensemble.request.origin
            score = partial(_score, origin=origin, months=months, mapped=run.models if run.path else ())
            for latitudes, band in every_band(ensemble, score, run.settings.dask_scheduler, later):
                yield band.sums
                for model, maps in band.maps.items():
                    for name, values in maps.items():
                        file[name][run.models.index(model), origins.index(origin), :, latitudes] = values.values


def _score(band: Band, origin: Month, months: range, mapped: Sequence[str]) -> BandScores:
    outcomes = window(band.outcomes, band.forecasts[PUBLISHED].periods.start, months)
    forecasts = {name: forecast.over(months) for name, forecast in band.forecasts.items()}
    groups = {ALL_CELLS: band.cells.keys.area.to_numpy() * band.active}
    sums = scores.weighted_sums(forecasts, outcomes, origin=origin, step=Step.MONTH, groups=groups)
    return BandScores(sums, {name: netcdf.maps(forecasts[name], band.cells) for name in mapped if name in forecasts})


@contextmanager
def _file(run: GridRun) -> Iterator[Any]:
    """With its axes filled in, or None if no file is wanted. What is never written reads as NaN."""
    if run.path is None:
        yield None
        return
    origins = sorted(run.horizons)
    leads = np.arange(1, Month.december(run.horizons[origins[0]]) - origins[0] + 1, dtype="int32")
    sizes = {"model": len(run.models), "origin": len(origins), "lead": len(leads)}
    grid = run.hindcast.history.grids["grid"]
    with netcdf.create(run.path, grid, sizes, simulated=run.simulated, coordinates="time") as file:
        years = np.array([origin.year for origin in origins], "int32")
        netcdf.add(file, "model", ["model"], run.models)
        netcdf.add(file, "origin", ["origin"], years, long_name="origin year")
        netcdf.add(file, "lead", ["lead"], leads, long_name="months after the origin")
        netcdf.add(
            file, "time", ["origin", "lead"], [netcdf.times(origin + leads) for origin in origins], **netcdf.TIME
        )
        yield file
