"""The grid's files in an outlook: every month's map, maps of change and skill, and regional means."""

from functools import partial
from typing import NamedTuple

import numpy as np
import xarray as xr

from climops.core.arrays import nanmean, split_years, window
from climops.core.panel import MONTHS_TO_FILL_A_YEAR
from climops.core.periods import MONTHS_A_YEAR, Month, Step
from climops.models.cells import MONTHS_USED, NORMAL_MONTHS, Normal, SampleForecast
from climops.models.request import GridRequest
from climops.products.grid import netcdf, regions
from climops.products.grid.bands import Band, GridEnsemble, every_band
from climops.products.grid.headline import GridHeadline
from climops.products.product import ProductRun
from climops.skill.blend import PUBLISHED
from climops.skill.hindcast import Hindcast

REGIONS_FILE = "grid_regions.csv"


class BandSummary(NamedTuple):
    """`change` is the decade's mean anomaly, as `[latitude, longitude]`."""

    maps: xr.Dataset
    change: np.ndarray
    regional: regions.Sums


def write(run: ProductRun, ensemble: GridEnsemble, hindcast: Hindcast[GridRequest, SampleForecast]) -> GridHeadline:
    request = ensemble.request
    grid, months = request.grid, request.periods
    earliest = Month(months.start - MONTHS_USED + MONTHS_A_YEAR)
    years = range(max(grid.start.year, earliest.year), Month(months[-1]).year + 1)
    summarise = partial(_summarise, years=years, decade=run.decade)

    change = np.empty((len(grid.latitude), len(grid.longitude)), "float32")
    regional = []
    with netcdf.create(run.folder / "grid.nc", grid, {"time": len(months)}, simulated=run.simulated) as file:
        starts, ends = netcdf.times(months), netcdf.times(month + 1 for month in months)
        netcdf.add(file, "time", ["time"], starts, **netcdf.TIME, axis="T", bounds="time_bounds")
        netcdf.add(file, "time_bounds", ["time", "bound"], np.c_[starts, ends])
        for latitudes, summary in every_band(ensemble, summarise, run.settings.dask_scheduler):
            for name, values in summary.maps.items():
                file[name][:, latitudes] = values.values
            change[latitudes] = summary.change
            regional.append(summary.regional)
    run.write(REGIONS_FILE, regions.table(regional, years, request, run.decade))
    _change_and_skill(request, change, hindcast, simulated=run.simulated).to_netcdf(run.folder / "grid_maps.nc")

    first_observed = request.start + int(np.isfinite(request.values).any(axis=0).argmax())
    drifted = {name: months[np.argmin(sane)] for name, sane in ensemble.plausible.items() if not np.all(sane)}
    return GridHeadline(
        months=(Month(months[0]).label, Month(months[-1]).label),
        normal=(Month(max(months.start - NORMAL_MONTHS, first_observed)).label, Month(months.start - 1).label),
        cells=int(np.isfinite(change).sum()),
        description="simulated data" if run.simulated else grid.description,
        drifted={name: Month(month).label for name, month in drifted.items()},
    )


def _summarise(band: Band, years: range, decade: range) -> BandSummary:
    forecast, cells = band.forecasts[PUBLISHED], band.cells
    monthly = window(cells.values, cells.start, Step.MONTH.covering(years))
    monthly[:, -len(forecast.periods) :] = forecast.mean
    anomaly = split_years(monthly) - Normal.of(cells).mean[:, None]
    has_enough = np.isfinite(anomaly).sum(axis=2) >= MONTHS_TO_FILL_A_YEAR
    yearly = np.where(has_enough, nanmean(anomaly, axis=2), np.nan)
    change = window(yearly, years.start, decade).mean(axis=1).reshape(cells.shape)
    return BandSummary(netcdf.maps(forecast, cells), change, regions.Sums.of(cells.keys, band.active, yearly))


def _change_and_skill(
    request: GridRequest, change: np.ndarray, hindcast: Hindcast[GridRequest, SampleForecast], *, simulated: bool
) -> xr.Dataset:
    """Skill is `1 - RMSE / the normal's RMSE`, on the sample."""
    unscored = np.full(len(request.keys), np.nan)
    own = hindcast.first_year_squares.get(PUBLISHED, unscored)
    of_normal = hindcast.first_year_squares.get(hindcast.spec.baseline, unscored)
    skill = 1 - np.sqrt(own / np.where(of_normal > 0, of_normal, np.nan))
    maps = {
        "change": xr.DataArray(
            change,
            {"latitude": request.grid.latitude, "longitude": request.grid.longitude},
            attrs={"units": "K", "long_name": "decade mean less the normal"},
        ),
        "skill": xr.DataArray(
            skill.reshape(request.cells.shape),
            {"sample_latitude": request.keys.lat.unique(), "sample_longitude": request.keys.lon.unique()},
            attrs={"long_name": "share of the normal's RMSE removed, months 1-12"},
        ),
    }
    return xr.Dataset(maps, attrs={"comment": "Simulated"} if simulated else {})
