"""Annual means of the grid paper's eleven regions. It gives no outlines, so these boxes are drawn by eye."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from climops.core.forecast import Forecast
from climops.core.periods import Month
from climops.models.request import RECENT_YEARS, GridRequest
from climops.products.shared.annual import forecast_rows, with_kinds

SCATTER_FACTOR = 1.2  # chosen by eye
WHOLE = "Whole grid"
BOXES = {  # south, north, west, east
    WHOLE: (-90, 90, -180, 180),
    "Arctic": (66, 90, -180, 180),
    "Antarctic": (-90, -66, -180, 180),
    "North America": (15, 66, -140, -55),
    "South America": (-55, 12, -82, -35),
    "Europe": (36, 66, -10, 40),
    "North Africa": (0, 36, -18, 50),
    "South Africa": (-35, 0, 8, 50),
    "Northwest Asia": (36, 66, 40, 100),
    "East Asia": (20, 55, 100, 145),
    "South Asia": (5, 36, 60, 100),
    "Oceania": (-47, 10, 100, 180),
}


def weights(cells: pd.DataFrame) -> np.ndarray:
    """`[region, cell]`: each cell's area inside each box."""
    lon = (cells.lon + 180) % 360 - 180
    inside = [cells.lat.between(south, north) & lon.between(west, east) for south, north, west, east in BOXES.values()]
    return np.array(inside) * cells.area.to_numpy()


class Sums(NamedTuple):
    """Some cells' part in the regional means, as `[region, year]`: `Σ area * anomaly`, and `Σ area`."""

    weighted: np.ndarray
    area: np.ndarray

    @classmethod
    def of(cls, cells: pd.DataFrame, active: np.ndarray, anomaly: np.ndarray) -> Self:
        area = weights(cells) * active
        return cls(area @ np.nan_to_num(anomaly), area @ np.isfinite(anomaly))


def table(parts: Sequence[Sums], years: range, request: GridRequest, decade: range) -> pd.DataFrame:
    """Annual means against the normal, for years in which over half of a region is known.

    `variance = 1.2 * the region's scatter about its trend + the lasting variance of the global forecast`.
    """
    weighted, area = np.sum(parts, axis=0)
    on_grid = area.max(axis=1) > 0
    weighted, area = weighted[on_grid], area[on_grid]
    centre = weighted / np.where(area > area.max(axis=1, keepdims=True) / 2, area, np.nan)

    is_ahead = np.array(years) >= Month(request.periods.start).year
    scatter = np.array([_scatter(past) for past in centre[:, ~is_ahead][:, -RECENT_YEARS:]])
    lasting = np.zeros(len(years))
    if request.driver:
        globe = request.driver.over(years)
        lasting = np.nan_to_num(globe.scale**2 * globe.lasting)
    forecast = Forecast.normal(years, centre, SCATTER_FACTOR * scatter[:, None], lasting)
    keys = pd.DataFrame({"series": np.array(list(BOXES))[on_grid], "variable": "anomaly"})
    return with_kinds(forecast_rows(keys, forecast.given(np.where(is_ahead, np.nan, centre))), decade)


def _scatter(values: np.ndarray) -> float:
    """The variance about a straight line."""
    known = np.flatnonzero(np.isfinite(values))
    line = np.polyval(np.polyfit(known, values[known], 1), known)
    return float(np.var(values[known] - line, ddof=2))
