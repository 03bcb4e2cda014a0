"""Temperature out of NetCDF, in every layout that the CDS has used and in plain CF."""

import functools
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from climops.core.errors import UnreadableError
from climops.core.periods import Month
from climops.sources.formats import text

SIGNATURES = (b"CDF", b"\x89HDF")
AXES = {"time": ("valid_time", "time", "date", "t"), "latitude": ("latitude", "lat"), "longitude": ("longitude", "lon")}
AIR = ("t2m", "2t", "var_2t", "2m_temperature", "tas", "air", "tmp", "temperature", "air_temperature")
ANOMALIES = ("tempanomaly", "air_temperature_anomaly", "surface_temperature_anomaly", "tas_mean", "anom")
SEA = ("sst", "tos", "analysed_sst", "sea_surface_temperature")
FINAL_EXPVER = 1
ZERO_CELSIUS = 273.15


@contextmanager
def temperature(path: Path, names: tuple[str, ...] = AIR + SEA + ANOMALIES) -> Iterator[xr.DataArray]:
    """The file's temperature over `time, latitude, longitude`, lazily read. Pass parts of it to `celsius`."""
    with ExitStack() as stack:
        paths = [path]
        if text.starts_with(path, b"PK", text.GZIP):
            folder, paths = Path(stack.enter_context(tempfile.TemporaryDirectory())), []
            with text.members(path) as streams:
                for stream in streams:
                    paths.append(folder / f"{len(paths)}.nc")
                    with paths[-1].open("wb") as target:
                        shutil.copyfileobj(stream, target)
        datasets = [stack.enter_context(_open(member)) for member in paths]
        variables = [variable for dataset in datasets for variable in dataset.data_vars.values()]
        for name in names:
            found = [v for v in variables if name in (str(v.name).lower(), v.attrs.get("standard_name"))]
            if found:
                parts = [_with_usual_axes(variable) for variable in found]
                yield parts[0] if len(parts) == 1 else xr.concat(parts, "time").sortby("time")
                return
        held = ", ".join(str(variable.name) for variable in variables)
        raise UnreadableError(
            f"it holds {held or 'no variable'}, not {'air' if names == AIR else 'air or sea'} temperature"
        )


def _open(path: Path) -> xr.Dataset:
    if not text.starts_with(path, *SIGNATURES):
        raise UnreadableError("it is not NetCDF (a GRIB file or an error page, perhaps)")
    try:
        return xr.open_dataset(path, engine="netcdf4", decode_timedelta=False, cache=False)
    except OSError:
        raise UnreadableError("the NetCDF file is damaged or cut short") from None


def _with_usual_axes(data: xr.DataArray) -> xr.DataArray:
    for axis, aliases in AXES.items():
        known = {str(name).lower(): name for name, c in data.coords.items() if c.ndim <= 1}
        known |= {
            c.attrs["standard_name"]: n for n, c in data.coords.items() if n in data.dims and "standard_name" in c.attrs
        }
        name = next((known[alias] for alias in aliases if alias in known), None)
        if name is None:
            raise UnreadableError(f"it has no {axis} axis; its dimensions are {', '.join(map(str, data.dims))}")
        if data[name].ndim == 0:
            data = data.expand_dims(name)
        elif name not in data.dims:
            data = data.swap_dims({data[name].dims[0]: name})
        if name != axis:
            data = data.drop_vars(axis, errors="ignore").rename({name: axis})
    extra = [dim for dim in data.dims if dim not in (*AXES, "expver")]
    if several := [str(dim) for dim in extra if data.sizes[dim] > 1]:
        raise UnreadableError(f"it has several values along {several[0]}; give one temperature per cell and time")
    longitude = data.longitude.astype(float)
    # A region keeps its own longitudes only if wrapping would tear it in two.
    wrapped = (longitude + 180) % 360 - 180
    whole = np.ptp(wrapped.values) <= np.ptp(longitude.values) + 1e-6
    data = data.squeeze(extra, drop=True).assign_coords(
        time=_times(data.time), longitude=wrapped if whole else longitude
    )
    return data.sortby("time")


def _times(axis: xr.DataArray) -> pd.DatetimeIndex:
    if axis.dtype.kind == "M":
        return pd.DatetimeIndex(axis.values)
    try:
        if axis.dtype.kind == "O" and hasattr(axis.values[0], "calendar"):
            return pd.DatetimeIndex([_nearest_real_time(time) for time in axis.values])
        return pd.to_datetime(axis.values.astype(str), format="%Y%m%d")  # the 2024 converter's `date`
    except ValueError:
        raise UnreadableError("its time axis has no units that give dates") from None


def _nearest_real_time(time: Any) -> pd.Timestamp:
    """A model's calendar can have days such as 30 February."""
    last_day = Month.of(time.year, time.month).last_day.day
    return pd.Timestamp(time.year, time.month, min(time.day, last_day), time.hour)


def celsius(data: xr.DataArray) -> xr.DataArray:
    """Load the values in °C, with final data in place of preliminary and a `preliminary` flag over time."""
    unit = text.column_name(str(data.attrs.get("units", ""))).replace("degrees", "deg").replace("degree", "deg")
    unit = unit.replace("_", "").removeprefix("deg")
    if unit not in ("k", "kelvin", "c", "celsius"):
        raise UnreadableError(f"its unit is {data.attrs.get('units', 'not given')!r}; expected kelvin or °C")
    data, is_anomaly = data.load(), holds_anomalies(data)
    preliminary = np.zeros(data.sizes["time"], bool)
    if "expver" in data.dims:
        versions = [data.isel(expver=i, drop=True) for i in np.argsort(data.expver.values.astype(int))]
        has_final = FINAL_EXPVER in data.expver.values.astype(int)
        preliminary |= versions[0].isnull().all(["latitude", "longitude"]).values | (not has_final)
        data = functools.reduce(xr.DataArray.fillna, versions)
    elif "expver" in data.coords:
        preliminary |= data.expver.values.astype(int) != FINAL_EXPVER
    data = data.reset_coords(drop=True).transpose(*AXES).sortby(["latitude", "longitude"])
    data = data.assign_coords(preliminary=("time", preliminary))
    if preliminary.any():
        data = data.sortby(["time", "preliminary"])
        times = data.indexes["time"]
        data = data.isel(time=~(times.duplicated() & data.preliminary.values))
    zero = ZERO_CELSIUS if unit.startswith("k") and not is_anomaly else 0
    return (data - zero).astype("float32").assign_attrs(units="degC", holds_anomalies=is_anomaly)


def holds_anomalies(data: xr.DataArray) -> bool:
    """By what the file says of itself."""
    names = (data.name, data.attrs.get("standard_name"), data.attrs.get("long_name"))
    return any("anom" in str(name).lower() for name in names)
