"""The grid's files in an outlook: every month's map, maps of means and their skill, and regional means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import ndtr

from climops.core.forecast import Forecast
from climops.core.periods import Month
from climops.core.wording import year_spans
from climops.models.cells import NORMAL_MONTHS, SampleForecast
from climops.models.request import GridRequest
from climops.products.grid import netcdf, record, regions
from climops.products.grid.bands import Band, GridEnsemble, every_band
from climops.products.grid.headline import GridHeadline
from climops.products.grid.means import Sums, Years, globe_over
from climops.products.product import ProductRun
from climops.products.shared.annual import forecast_rows, with_kinds
from climops.products.shared.odds import as_published
from climops.skill.blend import PUBLISHED
from climops.skill.hindcast import Hindcast

REGIONS_FILE, REGIONAL_SKILL_FILE, MAPS_FILE = "grid_regions.csv", "grid_regions_skill.csv", "grid_maps.nc"


class BandSummary(NamedTuple):
    """`means` are the maps of `MAPS_FILE`, each as `[latitude, longitude]`."""

    months: xr.Dataset
    means: dict[str, np.ndarray]
    regional: Sums


@dataclass(frozen=True)
class Summariser:
    """All that the workers need to sum up a band. `widenings` are by the kinds of `record`."""

    globe: Forecast
    first_open: Month
    latitude: np.ndarray
    regions: regions.Regions
    decade: range
    widenings: Mapping[str, float]

    @classmethod
    def of(cls, request: GridRequest, decade: range, cases: pd.DataFrame) -> Self:
        grid, months = request.grid, request.periods
        globe = globe_over(request.driver, Years.span(months, grid.start))
        widenings = {kind: record.widening(cases, kind) for kind in (record.REGION, *record.SPANS)}
        return cls(globe, Month(months.start), grid.latitude, regions.of_grid(grid), decade, widenings)

    def __call__(self, band: Band) -> BandSummary:
        forecast, cells = band.forecasts[PUBLISHED], band.cells
        years = Years.of(cells, forecast, self.globe)
        means = {"change": years.mean(self.decade).centre}
        for name, length in record.SPANS.items():
            mean = years.mean(self.decade[:length])
            means[name] = mean.centre
            means[f"{name}_odds"] = as_published(ndtr(mean.centre / (mean.spread(self.widenings[name]) + 1e-9)))
        first_cell = self.latitude.searchsorted(cells.keys.lat[0]) * cells.shape[1]
        regional = Sums.of(self.regions.areas[:, first_cell : first_cell + len(cells.keys)], years.anomaly)
        maps = {name: values.astype("float32").reshape(cells.shape) for name, values in means.items()}
        return BandSummary(netcdf.maps(forecast, cells), maps, regional)

    def regional_rows(self, parts: Sequence[Sums]) -> pd.DataFrame:
        """Annual means against the normal, observed and then forecast."""
        years = Years(Sums(*np.sum(parts, axis=0)).means(), self.globe, self.first_open)
        periods, spread = self.globe.periods, np.zeros(years.anomaly.shape)
        for year in range(self.first_open.year, periods.stop):
            spread[:, year - periods.start] = years.mean(range(year, year + 1)).spread(self.widenings[record.REGION])
        forecast = Forecast(periods, years.anomaly, spread, np.zeros(spread.shape)).only(np.isfinite(spread))
        keys = pd.DataFrame({"series": self.regions.names, "variable": "anomaly"})
        return with_kinds(forecast_rows(keys, forecast), self.decade)


def write(run: ProductRun, ensemble: GridEnsemble, hindcast: Hindcast[GridRequest, SampleForecast]) -> GridHeadline:
    request, cases = ensemble.request, record.together(hindcast.own_scores)
    grid, months = request.grid, request.periods
    summariser, means, regional = Summariser.of(request, run.decade, cases), [], []
    with netcdf.create(run.folder / "grid.nc", grid, {"time": len(months)}, simulated=run.simulated) as file:
        starts, ends = netcdf.times(months), netcdf.times(month + 1 for month in months)
        netcdf.add(file, "time", ["time"], starts, **netcdf.TIME, axis="T", bounds="time_bounds")
        netcdf.add(file, "time_bounds", ["time", "bound"], np.c_[starts, ends])
        for latitudes, summary in every_band(ensemble, summariser, run.settings.dask_scheduler):
            for name, values in summary.months.items():
                file[name][:, latitudes] = values.values
            means.append(summary.means)
            regional.append(summary.regional)
    run.write(REGIONS_FILE, summariser.regional_rows(regional))
    if len(cases):
        run.write(REGIONAL_SKILL_FILE, record.regional_skill(cases))
    maps = _maps_of_means(request, means, run.decade) | _maps_of_skill(request, hindcast, cases)
    xr.Dataset(maps, attrs={"comment": "Simulated"} if run.simulated else {}).to_netcdf(run.folder / MAPS_FILE)

    first_observed = request.start + int(np.isfinite(request.values).any(axis=0).argmax())
    drifted = {name: months[np.argmin(sane)] for name, sane in ensemble.plausible.items() if not np.all(sane)}
    return GridHeadline(
        months=(Month(months[0]).label, Month(months[-1]).label),
        normal=(Month(max(months.start - NORMAL_MONTHS, first_observed)).label, Month(months.start - 1).label),
        cells=int(maps["change"].count()),
        description="simulated data" if run.simulated else grid.description,
        drifted={name: Month(month).label for name, month in drifted.items()},
        holds_anomalies=grid.holds_anomalies,
    )


def _maps_of_means(
    request: GridRequest, bands: Sequence[Mapping[str, np.ndarray]], decade: range
) -> dict[str, xr.DataArray]:
    described = {"change": ("K", "decade mean less the normal")}
    for name, length in record.SPANS.items():
        years = year_spans(decade[:length])
        described[name] = ("K", f"mean temperature of {years} less the normal")
        described[f"{name}_odds"] = ("1", f"odds that the mean temperature of {years} is above the normal")
    axes = {"latitude": request.grid.latitude, "longitude": request.grid.longitude}
    return {
        name: xr.DataArray(np.vstack([band[name] for band in bands]), axes, attrs={"units": unit, "long_name": text})
        for name, (unit, text) in described.items()
    }


def _maps_of_skill(
    request: GridRequest, hindcast: Hindcast[GridRequest, SampleForecast], cases: pd.DataFrame
) -> dict[str, xr.DataArray]:
    """Skill is `1 - RMSE / the normal's RMSE`, on the sample."""
    unscored = np.full(len(request.keys), np.nan)
    own = hindcast.first_year_squares.get(PUBLISHED, unscored)
    of_normal = hindcast.first_year_squares.get(hindcast.spec.baseline, unscored)
    skills = {"skill": (1 - np.sqrt(own / np.where(of_normal > 0, of_normal, np.nan)), "months 1-12")}
    for name, length in record.SPANS.items():
        skills[f"{name}_skill"] = (record.skill_map(cases, name, len(request.keys)), f"{length}-year means")
    axes = {"sample_latitude": request.keys.lat.unique(), "sample_longitude": request.keys.lon.unique()}
    return {
        name: xr.DataArray(
            skill.reshape(request.cells.shape), axes, attrs={"long_name": f"share of the normal's RMSE removed, {text}"}
        )
        for name, (skill, text) in skills.items()
    }
