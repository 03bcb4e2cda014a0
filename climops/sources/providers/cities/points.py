"""Cities in NetCDF: one point, or stations along a dimension."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import xarray as xr

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import MONTHS_A_YEAR, Step
from climops.sources.formats import netcdf, quantities, sampling
from climops.sources.formats.sampling import Sampling
from climops.sources.providers.cities.dated import Dated

PLACE_NAMES = r"(?i)name|^(station|site|city|location)$"
ERA5_NAME = "t2m"
SHORTEST_YEAR_HOURS = 360 * sampling.HOURS_A_DAY
UNREAL_CALENDARS = ("360_day", "all_leap", "366_day")  # they have days that no year has
SAME_EVERYWHERE = ("time", "expver")


def dated_rows(file: RawFile, default_name: str) -> Iterator[tuple[Dated, bool]]:
    """A part for each of the mean, minimum and maximum, and whether it is ERA5's."""
    with netcdf.temperatures(file) as found:
        air = [data for data in found if not quantities.is_sea(data)]
        absolute = [data for data in air if not quantities.is_anomaly(data)]
        if not air:
            raise UnreadableError(f"it holds {found[0].name}, not air temperature")
        if not absolute:
            raise UnreadableError("it holds anomalies, and a city needs temperatures")
        by_variable = {quantities.statistic(data): data for data in reversed(absolute)}
        for variable, data in by_variable.items():
            yield _dated(_by_station(data), variable, default_name), absolute[0].name == ERA5_NAME


def _by_station(data: xr.DataArray) -> xr.DataArray:
    """With the places along its first dimension, and no other besides time."""
    several = [str(name) for name in data.dims if name not in SAME_EVERYWHERE and data.sizes[name] > 1]
    if len(several) > 1 or {"latitude", "longitude"} & set(several):
        raise UnreadableError("it is a grid, not a series for each city; grids go in the grid folder")
    data = data.squeeze([name for name in data.dims if name not in (*SAME_EVERYWHERE, *several)])
    position = [data[name] for name in ("latitude", "longitude") if name in data.coords]
    if any("time" in each.dims for each in position):
        raise UnreadableError("its position is given for each time; give one fixed series for each place")
    if not several:
        return data.expand_dims("one_place")
    labels = _names_in(data, several[0])
    if not any(each.ndim for each in position) and (position or labels is None):
        raise UnreadableError(f"it has several values along {several[0]}; give one temperature for each place and time")
    return data.transpose(several[0], ...)


def _dated(data: xr.DataArray, variable: str, default_name: str) -> Dated:
    places, step = _places(data, default_name), _step_of(data, variable)
    values = netcdf.celsius(data).transpose(data.dims[0], "time").astype(float)
    time = values.indexes["time"]
    if step is None and getattr(time, "calendar", "") in UNREAL_CALENDARS:
        values, step = sampling.monthly_means(values, Sampling.of(values.time).whole_months()), Step.MONTH
    elif step is Step.MONTH:
        values = sampling.monthly_means(values, np.unique(Sampling.of(values.time).months))
    elif isinstance(time, xr.CFTimeIndex):
        values = values.convert_calendar("proleptic_gregorian", use_cftime=False, align_on="date")
    rows = places.loc[places.index.repeat(values.sizes["time"])].reset_index(drop=True)
    rows = rows.assign(date=np.tile(values.time.values, len(places)), **{variable: values.values.ravel()})
    return Dated(rows, step, notes=[f"{data.name} is read as {variable} in {data.attrs.get('units')}."])


def _step_of(data: xr.DataArray, variable: str) -> Step | None:
    """None for days, or finer steps."""
    times = Sampling.of(data.time)
    if times.most_in_a_month > 1 and times.is_one_day_a_month and len(set(times.months)) == 1:
        return None  # a lone day makes no month, which is no fault in a download
    sampling.refuse_unless_means(data, times)
    if not times.is_one_day_a_month:
        return None
    if variable != quantities.MEAN and quantities.is_a_record(data):
        raise UnreadableError(f"{data.name} is each period's most extreme day, not the mean of its days' extremes")
    if data.attrs.get("step_hours", 0) >= SHORTEST_YEAR_HOURS:
        return Step.YEAR
    if times.months_apart == MONTHS_A_YEAR and not quantities.is_monthly(data):
        return Step.YEAR
    sampling.refuse_if_coarser_than_months(data, times)
    return Step.MONTH


def _places(data: xr.DataArray, default_name: str) -> pd.DataFrame:
    dimension = str(data.dims[0])
    where = {"lat": data.coords.get("latitude", np.nan), "lon": data.coords.get("longitude", np.nan)}
    places = pd.DataFrame({name: np.broadcast_to(each, data.sizes[dimension]) for name, each in where.items()})
    if (labels := _names_in(data, dimension)) is not None:
        written = (each.decode(errors="replace") if isinstance(each, bytes) else each for each in labels.values.flat)
        return places.assign(city=[" ".join(str(name).split()) or default_name for name in written])
    if len(places) == 1:
        return places.assign(city=default_name)
    return places.assign(city=[f"{default_name} ({lat:g}, {lon:g})" for lat, lon in places.to_numpy()])


def _names_in(data: xr.DataArray, dimension: str) -> xr.DataArray | None:
    labels = [each for each in data.coords.values() if set(each.dims) <= {dimension} and each.name != "expver"]
    labels = [each for each in labels if each.size == data.sizes[dimension]]
    in_words = [each for each in labels if each.dtype.kind in "OSU"]
    ids = [each for each in labels if each.attrs.get("cf_role") == "timeseries_id"]
    called_names = [each for each in in_words if re.search(PLACE_NAMES, str(each.name))]
    one_for_each = [each for each in in_words if each.ndim]  # a lone word could be anything, such as a scenario
    return next(iter([*called_names, *ids, *one_for_each]), None)
