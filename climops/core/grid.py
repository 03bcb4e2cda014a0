"""A monthly grid: an evenly thinned sample of cells in memory, and every cell on disk."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from climops.core.history import Panel

SAMPLE_CELLS = 700


@dataclass(frozen=True)
class Field(Panel):
    """As a panel it is the sample, row by row. Weights, patterns and networks are learnt on that.

    `cube` is `[month, latitude, longitude]` from January of `start`. It is not cut by `until`, so only
    `cells` reads it.
    """

    cube: np.ndarray = field(default_factory=lambda: np.empty((0, 0, 0)))
    latitude: np.ndarray = field(default_factory=lambda: np.empty(0))
    longitude: np.ndarray = field(default_factory=lambda: np.empty(0))
    origin: str = ""
    quantity: str = "air_temperature"

    @classmethod
    def from_cube(cls, cube: np.ndarray, start: int, latitude: np.ndarray, longitude: np.ndarray, **about: str) -> Self:
        rows, columns = thinned(len(latitude), len(longitude))
        monthly = np.array(cube[:, rows, columns], float).reshape(len(cube), -1).T.reshape(-1, len(cube) // 12, 12)
        keys = cell_keys(latitude[rows], longitude[columns])
        keys = keys.assign(series=keys.index.astype(str), variable="tmean")
        annual = monthly.mean(axis=2)
        return cls(keys, start, annual, annual, monthly, cube, latitude, longitude, **about)

    @property
    def sample_shape(self) -> tuple[int, int]:
        return self.keys.lat.nunique(), self.keys.lon.nunique()

    @property
    def wraps(self) -> bool:
        """Whether the longitudes go all the way round."""
        return len(self.longitude) > 1 and np.ptp(self.longitude) + 1.5 * np.diff(self.longitude).max() > 360

    def cells(self, rows: slice, cut: int, months: int) -> tuple[pd.DataFrame, np.ndarray, int]:
        """Some latitudes' keys, their last `months` up to `cut` as `[cell, month]`, and the first of those."""
        stop = min(cut + 1 - 12 * self.start, len(self.cube))
        first = max(0, stop - months)
        values = np.ascontiguousarray(self.cube[first:stop, rows].reshape(stop - first, -1).T, float)
        return cell_keys(self.latitude[rows], self.longitude), values, 12 * self.start + first


def thinned(rows: int, columns: int) -> tuple[slice, slice]:
    step = next(n for n in range(1, rows + columns) if math.ceil(rows / n) * math.ceil(columns / n) <= SAMPLE_CELLS)
    return slice((rows - 1) % step // 2, None, step), slice((columns - 1) % step // 2, None, step)


def cell_keys(latitude: np.ndarray, longitude: np.ndarray) -> pd.DataFrame:
    lat, lon = (axis.ravel() for axis in np.meshgrid(latitude, longitude, indexing="ij"))
    return pd.DataFrame({"lat": lat, "lon": lon, "area": np.cos(np.deg2rad(lat)).clip(1e-6)})
