"""Monthly temperature grids: ERA5 from the CDS, GISTEMP's anomalies when there is no key, or any CF NetCDF file.

The tidy table holds each month's area mean, lowest and highest cell, for validation and freshness.
"""

import tempfile
from collections.abc import Iterator, Sequence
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
from climops.sources.formats import netcdf
from climops.sources.source import Source
from climops.sources.transport import cds, spans
from climops.sources.transport.pull import Pull
from climops.sources.validation import rules

DATASET = "reanalysis-era5-single-levels-monthly-means"
KEYLESS_FILE = "gistemp1200_GHCNv4_ERSSTv5.nc.gz"
VALUES_PER_READ = 2 * 10**7


def fetch(pull: Pull) -> None:
    if pull.settings.cds_key:
        _fetch_era5(pull)
    elif pull.files.keys() <= {KEYLESS_FILE}:
        pull.replace(pull.file(pull.settings.urls.gistemp_grid, KEYLESS_FILE))
    else:  # a run from a shell without the key must not cost the home its own grid
        raise NotConfiguredError("the grid in the home is kept. To bring ERA5's up to date, set CLIMOPS_CDS_KEY")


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
    record = spans.Archive(pull, {"provider": "ERA5", "degrees": degrees}, newest, download, read, ".nc")
    try:
        for run in record.wanted():
            for span in _rectangles(run):
                record.get(span)
    finally:
        if record.files():
            pull.replace(*record.files())


def _rectangles(run: range) -> list[range]:
    """A request is years times months, so part years go on their own. Newest first."""
    whole_from = min(Month.january(Month(run.start - 1).year + 1), run.stop)
    whole_to = max(Month.january(Month(run.stop).year), whole_from)
    parts = (range(whole_to, run.stop), range(whole_from, whole_to), range(run.start, whole_from))
    return [part for part in parts if part]


def monthly_maps(file: RawFile) -> Iterator[xr.DataArray]:
    """The means of the file's whole months in °C, a bounded number of months at a time."""
    with netcdf.temperature(file.path) as data:
        if "degrees" in file.meta:
            data = _at_spacing(data, file.meta["degrees"])
        times = data.indexes["time"]
        month = _months(data)
        one_day_a_month = times.normalize().nunique() == len(set(month))
        if one_day_a_month and data.attrs.get("GRIB_stepType") == "instant" and times.hour.any():
            raise UnreadableError("it holds single hours, from at most one day a month, not monthly means")
        whole = _whole_months(times, month)
        step = max(1, VALUES_PER_READ * len(set(month)) // data.size)
        for start in range(0, len(whole), step):
            part = netcdf.celsius(data.isel(time=np.isin(month, whole[start : start + step])))
            first_days = part.time.values.astype("datetime64[M]").astype("datetime64[ns]")
            part = part.assign_coords(time=first_days)
            if times.nunique() > len(set(month)):
                flags = part.preliminary.groupby("time").any().values
                part = (
                    part.groupby("time").mean(skipna=False, keep_attrs=True).assign_coords(preliminary=("time", flags))
                )
            yield part


def snapshots(files: Sequence[RawFile], rows: slice, columns: slice) -> xr.DataArray | None:
    """The chosen cells step by step, if the files have two steps a month, as the grid paper samples ERA5."""
    parts = []
    for file in files:
        with netcdf.temperature(file.path) as data:
            if data.indexes["time"].to_period("M").value_counts().max() != 2:
                return None
            parts.append(netcdf.celsius(data.sortby(["latitude", "longitude"]).isel(latitude=rows, longitude=columns)))
    return xr.concat(parts, "time").sortby("time").drop_duplicates("time")


def _whole_months(times: pd.DatetimeIndex, month: np.ndarray) -> np.ndarray:
    """The months that have as many time steps as the file's sampling gives a whole month."""
    steps = pd.Series(times, index=month).drop_duplicates()
    count = steps.groupby(level=0).size()
    if count.max() == 1:
        return count.index.to_numpy()
    interval = steps.diff().median()
    length = pd.to_timedelta(steps.dt.days_in_month.groupby(level=0).first(), unit="D")
    expected = length // interval if interval <= pd.Timedelta(days=1) else count.mode().max()
    return count.index[count >= expected].to_numpy()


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
        lat, lon = maps.latitude.values, maps.longitude.values
        name = f"{len(lat)}x{len(lon)} cells, {lat[0]:g} to {lat[-1]:g}°N, {lon[0]:g} to {lon[-1]:g}°E"
        name += ", anomalies" * maps.attrs["holds_anomalies"]
        provider = file.meta.get("provider", "file")
        flags = maps.preliminary.values
        tables += [
            tidy(name, variable, Step.MONTH, _months(maps), values.values, provider, preliminary=flags)
            for variable, values in summary.items()
        ]
    if not tables and not file.meta:
        raise UnreadableError("it holds no whole month")
    return concat(tables or [tidy("", "", [], [], [], "", preliminary=False)]).assign(arrival=spans.arrival(file))


def combine(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Final months replace preliminary ones, and later downloads earlier ones."""
    table = concat(tables)
    if len(grids := table.series.unique()) > 1:
        raise UnreadableError(f"the files are on different grids: {grids[0]}, and {grids[1]}")
    rank = table.pop("arrival") + ~table.preliminary * 10**12
    return table[rank == rank.groupby([table[name] for name in KEY], observed=True).transform("max")]


def as_grid(table: pd.DataFrame, files: Sequence[RawFile], folder: Path) -> Grid:
    """The months in `table` as one cube."""
    is_preliminary = dict(zip(table.period, table.preliminary, strict=True))
    months = Step.MONTH.covering(range(years(table).min(), years(table).max() + 1))
    parts = (maps for file in sorted(files, key=spans.arrival) for maps in monthly_maps(file))
    first = next(parts)
    latitude, longitude = first.latitude.values.astype(float), first.longitude.values
    quantity = "sea_surface_temperature" if first.name in netcdf.SEA else "air_temperature"
    quantity += "_anomaly" * first.attrs["holds_anomalies"]
    cube = _empty_cube((len(months), len(latitude), len(longitude)), folder)
    for maps in chain([first], parts):
        for month, flag, values in zip(_months(maps), maps.preliminary.values, maps.values, strict=True):
            if is_preliminary.get(month) == flag:
                cube[month - months.start] = values
    given = "NASA's GISTEMP" if files[0].name == KEYLESS_FILE else f"the file {files[0].name}"
    description = "ERA5" if files[0].meta else given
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
