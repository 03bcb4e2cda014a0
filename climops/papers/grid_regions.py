"""The grid paper's eleven regions. It gives no outlines, so these boxes are drawn by eye."""

import numpy as np
import pandas as pd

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
