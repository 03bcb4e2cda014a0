"""A monthly grid: every cell on disk, and an evenly thinned sample of cells in memory."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from climops.core.periods import Month

SAMPLE_CELLS = 700


@dataclass(frozen=True)
class Cells:
    """Some cells of a grid, latitude by latitude.

    Attributes:
        keys: A row for each cell, with its `lat`, `lon` and relative `area`.
        values: `[cell, month]`, from the month `start`.
        shape: The numbers of latitudes and longitudes.
    """

    keys: pd.DataFrame
    values: np.ndarray
    start: Month
    shape: tuple[int, int]


@dataclass(frozen=True)
class Grid:
    """Weights, patterns and networks are learnt on the `sample`, and then applied to bands of latitudes.

    Attributes:
        cube: `[month, latitude, longitude]` in °C, from the month `start`.
        description: Where the data comes from, in words.
        quantity: The CF standard name of what it measures.
    """

    cube: np.ndarray
    start: Month
    latitude: np.ndarray
    longitude: np.ndarray
    sample: Cells
    description: str = ""
    quantity: str = "air_temperature"

    @classmethod
    def sampled(cls, cube: np.ndarray, start: Month, latitude: np.ndarray, longitude: np.ndarray, **about: str) -> Self:
        rows, columns = thinning(len(latitude), len(longitude))
        sample = _cells(cube[:, rows, columns], start, latitude[rows], longitude[columns])
        return cls(cube, start, latitude, longitude, sample, **about)

    @property
    def wraps(self) -> bool:
        """Whether the longitudes go all the way round."""
        return len(self.longitude) > 1 and np.ptp(self.longitude) + 1.5 * np.diff(self.longitude).max() > 360

    @property
    def holds_anomalies(self) -> bool:
        return self.quantity.endswith("_anomaly")

    @property
    def has_land(self) -> bool:
        return not self.quantity.startswith("sea_")

    def until(self, origin: Month) -> Self:
        """Only the months up to `origin`."""
        count = max(0, origin + 1 - self.start)
        return replace(self, cube=self.cube[:count], sample=replace(self.sample, values=self.sample.values[:, :count]))

    def band(self, latitudes: slice, months: range) -> Cells:
        """Every cell of some latitudes, for those of `months` that the grid has."""
        first = max(months.start, self.start)
        maps = self.cube[first - self.start : months.stop - self.start, latitudes]
        return _cells(maps, Month(first), self.latitude[latitudes], self.longitude)


def thinning(rows: int, columns: int) -> tuple[slice, slice]:
    """The finest even thinning of latitudes and longitudes that leaves at most `SAMPLE_CELLS`, centred."""
    step = 1
    while math.ceil(rows / step) * math.ceil(columns / step) > SAMPLE_CELLS:
        step += 1
    return slice((rows - 1) % step // 2, None, step), slice((columns - 1) % step // 2, None, step)


def _cells(maps: np.ndarray, start: Month, latitude: np.ndarray, longitude: np.ndarray) -> Cells:
    lat, lon = (axis.ravel() for axis in np.meshgrid(latitude, longitude, indexing="ij"))
    keys = pd.DataFrame({"lat": lat, "lon": lon, "area": np.cos(np.deg2rad(lat)).clip(1e-6)})
    values = np.ascontiguousarray(maps.reshape(len(maps), len(keys)).T, float)
    return Cells(keys, values, start, (len(latitude), len(longitude)))
