"""CF NetCDF files of gridded forecasts, written band by band."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from climops import __version__
from climops.core.forecast import Forecast
from climops.core.grid import Field
from climops.core.periods import first_day

NAMES = {"mean": "forecast mean", "q05": "5th percentile", "q95": "95th percentile"}
TIME = {"standard_name": "time", "units": "days since 1900-01-01", "calendar": "standard"}


def days(months: Sequence[int]) -> np.ndarray:
    return np.array([(first_day(month) - date(1900, 1, 1)).days for month in months], "float64")


def maps(forecast: Forecast | None, shape: tuple[int, int], columns: int) -> np.ndarray:
    """`[NAMES, month, latitude, longitude]` from a `[cell, month]` forecast of the given shape."""
    values = np.full((3, *shape), np.nan, "float32")
    if forecast:
        values[0], values[1:] = forecast.mean, np.moveaxis(forecast.quantiles([0.05, 0.95]), -1, 0)
    return values.transpose(0, 2, 1).reshape(3, shape[1], -1, columns)


def add(file: Any, name: str, dims: Sequence[str], values: Any, **attributes: str) -> None:
    values = np.asarray(values)
    for dim, size in zip(dims, values.shape, strict=True):
        if dim not in file.dimensions:
            file.createDimension(dim, size)
    variable = file.createVariable(name, str if values.dtype.kind in "UO" else values.dtype, dims)
    variable[:] = values.astype(object) if values.dtype.kind == "U" else values
    variable.setncatts(attributes)


@contextmanager
def create(path: Path, grid: Field, leading: Mapping[str, int], simulated: bool, **attributes: str) -> Iterator[Any]:
    """A file with `mean`, `q05` and `q95` over the `leading` dimensions, latitude and longitude."""
    import netCDF4

    with netCDF4.Dataset(path, "w") as file:
        file.setncatts(
            {
                "Conventions": "CF-1.8",
                "title": f"{'Simulated monthly' if simulated else 'Monthly'} temperature forecast",
                "source": f"climops {__version__}, from {'simulated data' if simulated else grid.origin}",
                "history": "Written by climops",
            }
        )
        for name, size in leading.items():
            file.createDimension(name, size)
        add(file, "latitude", ["latitude"], grid.latitude, standard_name="latitude", units="degrees_north", axis="Y")
        add(file, "longitude", ["longitude"], grid.longitude, standard_name="longitude", units="degrees_east", axis="X")
        for name, meaning in NAMES.items():
            variable = file.createVariable(
                name, "f4", (*leading, "latitude", "longitude"), fill_value=np.float32("nan")
            )
            described = {
                "long_name": f"monthly mean temperature, {meaning}",
                "units": "degC",
                "cell_methods": "time: mean",
            }
            variable.setncatts(described | {"standard_name": grid.quantity} | attributes)
        yield file
