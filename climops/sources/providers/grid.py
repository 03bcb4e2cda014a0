"""Monthly temperature grids: ERA5 from the CDS, GISTEMP's anomalies when there is no key, or any CF NetCDF file.

The tidy table holds each month's area mean, lowest and highest cell, for validation and freshness.
"""

import functools
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import chain, repeat
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from climops.core.errors import NotConfiguredError, UnreadableError
from climops.core.files import RawFile
from climops.core.grid import Grid
from climops.core.periods import MONTHS_A_YEAR, Month, Step, months_of
from climops.core.tidy import KEY, concat, tidy, years
from climops.sources.formats import netcdf, quantities, sampling
from climops.sources.formats.sampling import Sampling
from climops.sources.source import Source
from climops.sources.transport import cds, spans
from climops.sources.transport.pull import Pull
from climops.sources.validation import rules

DATASET = "reanalysis-era5-single-levels-monthly-means"
KEYLESS_FILE = "gistemp1200_GHCNv4_ERSSTv5.nc.gz"
ERA5 = "ERA5"
CELL_AXES = ("latitude", "longitude")
VALUES_PER_READ = 2 * 10**7


def fetch(pull: Pull) -> None:
    cds.or_keyless(pull, ERA5, functools.partial(_fetch_era5, pull), functools.partial(_fetch_gistemp, pull))


def _fetch_gistemp(pull: Pull) -> None:
    """A run from a shell without the key must not cost the home its own grid, nor the part of one that has come."""
    if pull.files and KEYLESS_FILE not in pull.files:
        raise NotConfiguredError("the grid in the home is kept. To bring ERA5's up to date, set CLIMOPS_CDS_KEY")
    pull.files[KEYLESS_FILE] = pull.file(pull.settings.urls.gistemp_grid, KEYLESS_FILE)


def _fetch_era5(pull: Pull) -> None:
    dataset, degrees = cds.Dataset(pull, DATASET), pull.settings.grid_degrees

    def download(span: range) -> Path:
        request = {
            "product_type": ["monthly_averaged_reanalysis"],
            "variable": ["2m_temperature"],
            "year": sorted({str(Month(month).year) for month in span}),
            "month": sorted({f"{Month(month).number:02d}" for month in span}),
            "time": ["00:00"],
            "data_format": "netcdf",
            "download_format": "unarchived",
        }
        try:
            return dataset.retrieve(request | {"grid": [str(degrees)] * 2})
        except cds.OversizeError:
            if len(span) > 1:
                raise
            return dataset.retrieve(request)  # regridding itself can be what costs too much

    # The catalogue dates a monthly mean by its first day.
    day = dataset.newest_day()
    newest = min(Month.last_ended(day + timedelta(days=31 if day.day == 1 else 1)), Month.last_ended(pull.today))
    record = spans.Archive(pull, {"provider": ERA5, "degrees": degrees}, newest, download, read, ".nc")
    for run in record.wanted():
        for span in _rectangles(run):
            record.get(span)
    if record.files():  # only now, so that the grid before it serves while the CDS has us wait
        pull.replace(*record.files())


def _rectangles(run: range) -> list[range]:
    """A request is years times months, so part years go on their own. Newest first."""
    whole_from = min(Month.january(Month(run.start - 1).year + 1), run.stop)
    whole_to = max(Month.january(Month(run.stop).year), whole_from)
    parts = (range(whole_to, run.stop), range(whole_from, whole_to), range(run.start, whole_from))
    return [part for part in parts if part]


def monthly_maps(file: RawFile) -> Iterator[xr.DataArray]:
    """The means of the file's whole months in °C, a bounded number of months at a time."""
    with _maps_in(file) as data:
        if "degrees" in file.meta:
            data = _at_spacing(data, file.meta["degrees"])
        times = Sampling.of(data.time)
        sampling.refuse_if_coarser_than_months(data, times)
        sampling.refuse_unless_means(data, times)
        whole = times.whole_months()
        step = max(1, VALUES_PER_READ * len(set(times.months)) // data.size)
        for start in range(0, len(whole), step):
            months = whole[start : start + step]
            part = _in_celsius(data.isel(time=np.isin(times.months, months)))
            yield sampling.monthly_means(part, months).assign_attrs(is_sea=quantities.is_sea(data))


def snapshots(files: Sequence[RawFile], rows: slice, columns: slice) -> xr.DataArray | None:
    """The chosen cells step by step, if the files have two steps a month, as the grid paper samples ERA5."""
    parts = []
    for file in files:
        with _maps_in(file) as data:
            if data.time.dtype.kind != "M" or Sampling.of(data.time).most_in_a_month != 2:
                return None
            parts.append(_in_celsius(data.sortby(["latitude", "longitude"]).isel(latitude=rows, longitude=columns)))
    return xr.concat(parts, "time").sortby("time").drop_duplicates("time")


@contextmanager
def _maps_in(file: RawFile) -> Iterator[xr.DataArray]:
    """The file's mean temperature over time, latitude and longitude."""
    with netcdf.temperatures(file) as found:
        data = next((each for each in found if quantities.statistic(each) == quantities.MEAN), None)
        if data is None:
            extremes = "maxima" if quantities.statistic(found[0]) == "tmax" else "minima"
            raise UnreadableError(f"its {found[0].name} holds {extremes}, and a grid needs mean temperatures")
        if lacking := [axis for axis in CELL_AXES if axis not in data.coords]:
            raise UnreadableError(f"it has no {lacking[0]} axis; its dimensions are {', '.join(map(str, data.dims))}")
        if data.latitude.ndim and data.latitude.dims == data.longitude.dims:
            raise UnreadableError("it holds a list of places, not a grid; stations go in the cities folder")
        data = functools.reduce(netcdf.as_dimension, CELL_AXES, data)
        extra = [dim for dim in data.dims if dim not in ("time", *CELL_AXES, "expver")]
        if several := [str(dim) for dim in extra if data.sizes[dim] > 1]:
            raise UnreadableError(f"it has several values along {several[0]}; give one temperature per cell and time")
        longitude = data.longitude.astype(float)
        # A region keeps its own longitudes only if wrapping would tear it in two.
        wrapped = (longitude + 180) % 360 - 180
        is_whole = np.ptp(wrapped.values) <= np.ptp(longitude.values) + 1e-6
        yield data.squeeze(extra, drop=True).assign_coords(longitude=wrapped if is_whole else longitude)


def _in_celsius(data: xr.DataArray) -> xr.DataArray:
    return netcdf.celsius(data).transpose("time", *CELL_AXES).sortby(list(CELL_AXES))


def _at_spacing(data: xr.DataArray, degrees: float) -> xr.DataArray:
    """The CDS may ignore `grid`. Points are then picked from its finer grid."""
    spacing = abs(float(data.latitude[1] - data.latitude[0]))
    stride = degrees / spacing
    if stride < 0.99 or abs(stride - round(stride)) > 0.01:
        raise UnreadableError(f"its spacing is {spacing:g}°, but {degrees:g}° was asked for")
    return data.isel(latitude=slice(None, None, round(stride)), longitude=slice(None, None, round(stride)))


def read(file: RawFile) -> pd.DataFrame:
    tables = []
    for maps in monthly_maps(file):
        cells = ("latitude", "longitude")
        weights = np.cos(np.deg2rad(maps.latitude)).clip(0)
        summary = {"mean": maps.weighted(weights).mean(cells), "min": maps.min(cells), "max": maps.max(cells)}
        name = _name_of(maps)
        provider = file.meta.get("provider", "file")
        flags = maps.preliminary.values
        tables += [
            tidy(name, variable, Step.MONTH, _months(maps), values.values, provider, preliminary=flags)
            for variable, values in summary.items()
        ]
    if not tables and not file.meta:
        raise UnreadableError("it holds no whole month")
    return concat(tables or [tidy("", "", [], [], [], "", preliminary=False)]).assign(arrival=spans.arrival(file))


def _name_of(maps: xr.DataArray) -> str:
    lat, lon = maps.latitude.values, maps.longitude.values
    name = f"{len(lat)}x{len(lon)} cells, {lat[0]:g} to {lat[-1]:g}°N, {lon[0]:g} to {lon[-1]:g}°E"
    return name + ", anomalies" * maps.attrs["holds_anomalies"]


def combine(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Final months replace preliminary ones, and later downloads earlier ones."""
    table = concat(tables)
    if len(grids := table.series.unique()) > 1:
        if ERA5 not in set(table.provider):
            raise UnreadableError(f"the files are on different grids: {grids[0]}, and {grids[1]}")
        # A download is under way. The longest record serves until it is done.
        table = table[table.series == table.series.value_counts().idxmax()].copy()
        table["series"] = table.series.cat.remove_unused_categories()
    rank = table.pop("arrival")
    rank += ~table.preliminary * (rank.max() + 1)
    return table[rank == rank.groupby([table[name] for name in KEY], observed=True).transform("max")]


def as_grid(table: pd.DataFrame, files: Sequence[RawFile], folder: Path) -> Grid:
    """The months in `table` as one cube."""
    is_preliminary = dict(zip(table.period, table.preliminary, strict=True))
    months = Step.MONTH.covering(range(years(table).min(), years(table).max() + 1))
    every = ((file, maps) for file in sorted(files, key=spans.arrival) for maps in monthly_maps(file))
    parts = (part for part in every if _name_of(part[1]) == table.series.iloc[0])
    first_file, first = next(parts)
    latitude, longitude = first.latitude.values.astype(float), first.longitude.values
    quantity = "sea_surface_temperature" if first.attrs["is_sea"] else "air_temperature"
    quantity += "_anomaly" * first.attrs["holds_anomalies"]
    cube = _empty_cube((len(months), len(latitude), len(longitude)), folder)
    for maps in chain([first], (maps for _, maps in parts)):
        for month, flag, values in zip(_months(maps), maps.preliminary.values, maps.values, strict=True):
            if is_preliminary.get(month) == flag:
                cube[month - months.start] = values
    given = "NASA's GISTEMP" if first_file.name == KEYLESS_FILE else f"the file {first_file.name}"
    description = ERA5 if first_file.meta else given
    return Grid.sampled(cube, Month(months.start), latitude, longitude, description=description, quantity=quantity)


def _empty_cube(shape: tuple[int, int, int], folder: Path) -> np.ndarray:
    """It lies in a nameless file, because it can be gigabytes."""
    empty_map = np.full(shape[1:], np.nan, "float32").tobytes()
    with tempfile.TemporaryFile(dir=folder) as stream:
        stream.writelines(repeat(empty_map, shape[0]))
        stream.flush()
        return np.memmap(stream, "float32", "r+", shape=shape)


def _months(data: xr.DataArray) -> np.ndarray:
    times = data.indexes["time"]
    return np.asarray(months_of(times.year, times.month))


SOURCE = Source(
    name="grid",
    title="Temperature grid",
    attribution="ERA5: contains modified Copernicus Climate Change Service information. "
    "GISTEMP: NASA GISS. Other files: their makers",
    terms="ERA5 is CC BY 4.0, GISTEMP is public domain, and other files keep their own terms",
    delay_days=70,
    max_megabytes=8000,
    fetch=fetch,
    read=read,
    combine=combine,
    as_grid=as_grid,
    # A grid is one series, and its table only summarises the maps, so a fault costs the whole release.
    rules=(
        rules.within(-95, 65, "°C", rules.Scope.RELEASE),
        rules.gaps_up_to(MONTHS_A_YEAR),
        rules.no_duplicates(),
        rules.keeps_history(),
    ),
    may_drop_series=True,
    is_dispensable=True,
)
