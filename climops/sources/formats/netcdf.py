"""Temperatures out of NetCDF, in every layout that the CDS has used and in plain CF."""

import functools
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.wording import listed
from climops.sources.formats import packing, quantities, units

SIGNATURES = (b"CDF", b"\x89HDF")
# For files without the attributes that CF knows its axes by.
AXES = {"time": ("valid_time", "time", "date", "t"), "latitude": ("latitude", "lat"), "longitude": ("longitude", "lon")}
FINAL_EXPVER = 1


def is_netcdf(path: Path) -> bool:
    with packing.members(path) as members:
        return any(stream.read(4).startswith(SIGNATURES) for _, stream in members)


@contextmanager
def temperatures(file: RawFile) -> Iterator[list[xr.DataArray]]:
    """Each temperature in the file, the likeliest first, lazily read. Pass parts of one to `celsius`.

    Each has the axis `time`, at the middle of its bounds, and `latitude` and `longitude` if the file gives them. Its
    attributes gain `file_name` and, if there are bounds, `step_hours`.
    """
    with ExitStack() as stack:
        parts: dict[str, list[xr.DataArray]] = {}
        others = []
        for name, path in stack.enter_context(_unpacked(file)):
            dataset = stack.enter_context(_open(path))
            for variable in dataset.data_vars.values():
                if quantities.is_temperature(variable):
                    found = _with_usual_axes(variable, dataset).assign_attrs(file_name=name)
                    parts.setdefault(str(variable.name), []).append(found)
                else:
                    others.append(str(variable.name))
        if not parts:
            raise UnreadableError(f"it holds {listed(others) or 'no variable'}, not air temperature near the ground")
        joined = [each[0] if len(each) == 1 else xr.concat(each, "time").sortby("time") for each in parts.values()]
        yield sorted(joined, key=quantities.rank)


@contextmanager
def _unpacked(file: RawFile) -> Iterator[list[tuple[str, Path]]]:
    """The name of each NetCDF file, and where it is."""
    own_name = Path(file.name).name
    if not packing.starts_with(file.path, packing.ZIP, packing.GZIP):
        yield [(own_name, file.path)]
        return
    with tempfile.TemporaryDirectory() as folder:
        found = []
        with packing.members(file.path) as members:
            for number, (name, stream) in enumerate(members):
                path = Path(folder) / f"{number}.nc"
                with path.open("wb") as target:
                    shutil.copyfileobj(stream, target)
                found.append((name or own_name, path))
        yield [each for each in found if packing.starts_with(each[1], *SIGNATURES)] or found


def _open(path: Path) -> xr.Dataset:
    if not packing.starts_with(path, *SIGNATURES):
        raise UnreadableError("it is not NetCDF (a GRIB file or an error page, perhaps)")
    try:
        return xr.open_dataset(path, engine="netcdf4", decode_timedelta=False, cache=False)
    except OSError:
        raise UnreadableError("the NetCDF file is damaged or cut short") from None
    except ValueError, OverflowError:
        raise UnreadableError("its time axis has no units that give dates, such as days since 1950-01-01") from None


def _with_usual_axes(data: xr.DataArray, dataset: xr.Dataset) -> xr.DataArray:
    import cf_xarray  # noqa: F401  (it adds `.cf`)

    if any({"sample_dimension", "instance_dimension"} & each.attrs.keys() for each in dataset.variables.values()):
        raise UnreadableError("its stations are in a ragged array; give them one shared time axis, or a file each")
    # A station's name and position are often plain variables.
    labels = {name: each for name, each in dataset.data_vars.items() if each.ndim <= 1 and name != data.name}
    data = data.assign_coords({name: each for name, each in labels.items() if set(each.dims) <= set(data.dims)})
    by_cf = data.cf.coordinates
    for axis, aliases in AXES.items():
        lowered = {str(name).lower(): name for name in data.coords}
        names = [*(lowered[alias] for alias in aliases if alias in lowered), *by_cf.get(axis, [])]
        name = next((name for name in names if data[name].ndim <= 1), None)
        if name is None and axis == "time":
            raise UnreadableError(f"it has no time axis; its dimensions are {', '.join(map(str, data.dims))}")
        if axis == "time":
            data = _centred(as_dimension(data, str(name)), str(name), dataset)
        if name not in (None, axis):
            data = data.drop_vars(axis, errors="ignore").rename({name: axis})
    if not data.size:
        raise UnreadableError("it holds no values")
    return data.sortby("time")


def as_dimension(data: xr.DataArray, name: str) -> xr.DataArray:
    if data[name].ndim == 0:
        return data.expand_dims(name)
    return data if name in data.dims else data.swap_dims({data[name].dims[0]: name})


def _centred(data: xr.DataArray, axis: str, dataset: xr.Dataset) -> xr.DataArray:
    """A mean may be stamped at either end of its period, so only the bounds say which one it is."""
    time = dataset[axis]
    if "climatology" in time.attrs:
        raise UnreadableError("it holds a climatology, which is a mean over many years, not a record")
    if dataset.cf.bounds.get(axis):
        start, end = dataset.cf.get_bounds(axis).values.reshape(-1, 2).T
        length = pd.to_timedelta(end - start)
        if not length.hasnans:
            hours = length.median() / pd.Timedelta(hours=1)
            return data.assign_coords({axis: start + (end - start) / 2}).assign_attrs(step_hours=hours)
    if time.dtype.kind == "M" or isinstance(data.indexes.get(axis), xr.CFTimeIndex):
        if time.isnull().any():
            raise UnreadableError("its time axis has gaps")
        return data
    try:  # the 2024 converter's `date`
        return data.assign_coords({axis: pd.to_datetime(data[axis].values.astype(str), format="%Y%m%d")})
    except ValueError:
        raise UnreadableError("its time axis has no units that give dates, such as days since 1950-01-01") from None


def celsius(data: xr.DataArray) -> xr.DataArray:
    """Load the values in °C, with final data in place of preliminary and a `preliminary` flag over time."""
    unit, is_anomaly = units.named(str(data.attrs.get("units", ""))), quantities.is_anomaly(data)
    if unit is None:
        given = data.attrs.get("units", "not given")
        raise UnreadableError(f"its unit is {given!r}; set the attribute units to K, degC or degF")
    data = data.load()
    preliminary = np.zeros(data.sizes["time"], bool)
    if "expver" in data.dims:
        versions = [data.isel(expver=i, drop=True) for i in np.argsort(data.expver.values.astype(int))]
        has_final = FINAL_EXPVER in data.expver.values.astype(int)
        preliminary |= versions[0].isnull().all(set(versions[0].dims) - {"time"}).values | (not has_final)
        data = functools.reduce(xr.DataArray.fillna, versions)
    elif "expver" in data.coords:
        preliminary |= data.expver.values.astype(int) != FINAL_EXPVER
    data = data.reset_coords(drop=True).assign_coords(preliminary=("time", preliminary))
    if preliminary.any():
        data = data.sortby(["time", "preliminary"])
        data = data.isel(time=~(data.indexes["time"].duplicated() & data.preliminary.values))
    degree = round(unit.celsius(1) - unit.celsius(0), 9)
    data = data * degree if is_anomaly else unit.celsius(data)  # a difference has no zero to move
    return data.astype("float32").drop_attrs().assign_attrs(units="degC", holds_anomalies=is_anomaly)
