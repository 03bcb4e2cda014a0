"""CF NetCDF files of gridded forecasts, written band by band."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from climops import __version__
from climops.core.forecast import Forecast
from climops.core.grid import Cells, Grid
from climops.core.periods import Month

MEANINGS = {"mean": "forecast mean", "q05": "5th percentile", "q95": "95th percentile"}
EPOCH = date(1900, 1, 1)
TIME = {"standard_name": "time", "units": f"days since {EPOCH}", "calendar": "standard"}


def times(months: Iterable[int]) -> np.ndarray:
    """The start of each month, in the units of `TIME`."""
    return np.array([(Month(month).first_day - EPOCH).days for month in months], "float64")


def maps(forecast: Forecast, cells: Cells) -> xr.Dataset:
    """The variables of `MEANINGS`, over `month, latitude, longitude`."""
    low, high = forecast.outer_band()
    by_cell = {"mean": forecast.mean, "q05": low, "q95": high}
    axes = ("month", "latitude", "longitude")
    return xr.Dataset(
        {name: (axes, each.astype("float32").T.reshape(-1, *cells.shape)) for name, each in by_cell.items()}
    )


def add(file: Any, name: str, dims: Sequence[str], values: Any, **attributes: str) -> None:
    values = np.asarray(values)
    for dim, size in zip(dims, values.shape, strict=True):
        if dim not in file.dimensions:
            file.createDimension(dim, size)
    variable = file.createVariable(name, str if values.dtype.kind in "UO" else values.dtype, dims)
    variable[:] = values.astype(object) if values.dtype.kind == "U" else values
    variable.setncatts(attributes)


@contextmanager
def create(path: Path, grid: Grid, leading: Mapping[str, int], *, simulated: bool, **attributes: str) -> Iterator[Any]:
    """A file with the variables of `MEANINGS`, over the `leading` dimensions, latitude and longitude."""
    import netCDF4

    quantity = "temperature anomaly" if grid.holds_anomalies else "temperature"
    with netCDF4.Dataset(path, "w") as file:
        file.setncatts(
            {
                "Conventions": "CF-1.8",
                "title": f"{'Simulated monthly' if simulated else 'Monthly'} {quantity} forecast",
                "source": f"climops {__version__}, from {'simulated data' if simulated else grid.description}",
                "history": "Written by climops",
            }
        )
        for name, size in leading.items():
            file.createDimension(name, size)
        add(file, "latitude", ["latitude"], grid.latitude, standard_name="latitude", units="degrees_north", axis="Y")
        add(file, "longitude", ["longitude"], grid.longitude, standard_name="longitude", units="degrees_east", axis="X")
        dims = (*leading, "latitude", "longitude")
        for name, meaning in MEANINGS.items():
            variable = file.createVariable(name, "f4", dims, fill_value=np.float32("nan"))
            described = {
                "long_name": f"monthly mean {quantity}, {meaning}",
                "units": "K" if grid.holds_anomalies else "degC",
                "cell_methods": "time: mean",
                "standard_name": grid.quantity,
            }
            variable.setncatts(described | attributes)
        yield file
