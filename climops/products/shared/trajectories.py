"""Equally likely paths, with their axes named, and the file that users get them in."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from climops.core.forecast import Forecast, Shocks

DRAWS = 1024
FEWEST_DRAWS = 32
SAVED_VALUES = 2 * 10**7
PACKING = {"dtype": "int16", "scale_factor": 0.005, "_FillValue": -32768}


def trajectories(keys: pd.DataFrame, forecast: Forecast, shocks: Shocks) -> xr.DataArray:
    """Over `row, year, draw`. Each row is labelled with its `series` and `variable`."""
    labels = {name: ("row", keys[name].to_numpy(object)) for name in ("series", "variable")}
    coords = labels | {"year": np.array(forecast.periods)}
    return xr.DataArray(forecast.paths(shocks), coords, ("row", "year", "draw"), name="temperature")


def draws_to_save(forecast: Forecast) -> int:
    """A power of two, and fewer than `DRAWS` only when there are thousands of series."""
    affordable = 2 ** np.floor(np.log2(SAVED_VALUES / forecast.centre.size))
    return int(np.clip(affordable, FEWEST_DRAWS, DRAWS))


def save(paths: xr.DataArray, file: Path, *, simulated: bool) -> None:
    comment = "One draw is one possible world, across rows, years and the trajectory files of one outlook."
    if simulated:
        comment += " Simulated data."
    paths.assign_attrs(units="degC", comment=comment).to_netcdf(file, encoding={"temperature": PACKING})
