"""Equally likely paths, with their axes named, and the file that users get them in."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from climops.core.forecast import Forecast, Shocks
from climops.core.joint import Worlds

DRAWS = 1024
FEWEST_DRAWS = 32
SAVED_VALUES = 2 * 10**7
VALUES_PER_BATCH = 5 * 10**6
TEMPERATURE = "temperature"
PACKED = {"dtype": "int16", "scale_factor": 0.005, "_FillValue": -32768}  # up to 163
COMPRESSED = {"compression": "zlib", "complevel": 1, "shuffle": True, "least_significant_digit": 2}


def trajectories(keys: pd.DataFrame, forecast: Forecast, shocks: Shocks) -> xr.DataArray:
    """Over `row, year, draw`. Each row is labelled with its `series` and `variable`."""
    return _labelled(keys, forecast.periods, forecast.paths(shocks))


def joint(keys: pd.DataFrame, forecast: Forecast, worlds: Worlds, draws: int) -> xr.DataArray:
    """The same, with one draw as one world."""
    paths = np.empty((*forecast.centre.shape, draws), "float32")
    for rows in np.array_split(np.arange(len(keys)), paths.size // VALUES_PER_BATCH + 1):
        paths[rows] = forecast.rows(rows).paths(worlds.shocks(rows, forecast.periods, draws))
    return _labelled(keys, forecast.periods, paths)


def _labelled(keys: pd.DataFrame, years: range, paths: np.ndarray) -> xr.DataArray:
    labels = {name: ("row", keys[name].to_numpy(object)) for name in ("series", "variable")}
    return xr.DataArray(paths, labels | {"year": np.array(years)}, ("row", "year", "draw"), name=TEMPERATURE)


def draws_to_save(values_in_a_draw: int) -> int:
    """A power of two, and fewer than `DRAWS` only when there are thousands of series."""
    affordable = 2 ** np.floor(np.log2(SAVED_VALUES / values_in_a_draw))
    return int(np.clip(affordable, FEWEST_DRAWS, DRAWS))


def save(paths: xr.DataArray, file: Path, *, simulated: bool) -> None:
    """Paths that are not named `temperature` may have any size, and give their own `unit` by row."""
    comment = "One draw is one possible world, across rows, years and the trajectory files of one outlook."
    if simulated:
        comment += " Simulated data."
    units, encoding = ({"units": "degC"}, PACKED) if paths.name == TEMPERATURE else ({}, COMPRESSED)
    paths.assign_attrs(**units, comment=comment).to_netcdf(file, encoding={paths.name: encoding})
