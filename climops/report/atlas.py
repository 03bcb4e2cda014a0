"""Maps that readers can point at, or search for a place. `scripts/atlas.js` draws them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from climops.report import coastlines
from climops.report.explorer import packed, whole_numbers

MOST_COLUMNS = 360  # a finer grid is thinned


class Layer(NamedTuple):
    """One map of `[latitude, longitude]`, as it is shown. Its colours run between `limits`, or evenly about zero."""

    title: str
    unit: str
    values: xr.DataArray
    digits: int = 2
    limits: tuple[float, float] | None = None


@dataclass(frozen=True)
class Atlas:
    """`places` has the `name`, `lat` and `lon` of those that can be searched for."""

    name: str
    layers: Sequence[Layer]
    places: pd.DataFrame

    def packed(self) -> str:
        latitude, longitude = (self.layers[0].values[axis].to_numpy() for axis in self.layers[0].values.dims)
        corners = np.array([[longitude[0], latitude[0]], [longitude[-1], latitude[-1]]])
        coasts = [
            pd.Series(line.ravel()).round(2).to_json(orient="values")
            for line in coastlines.between(*corners[:, 0])
            if ((line >= corners[0]) & (line <= corners[1])).all(axis=1).any()
        ]
        places = self.places[["name", "lat", "lon"]].round(2).to_json(orient="values")
        return packed(f"[[{','.join(map(_as_json, self.layers))}],[{','.join(coasts)}],{places}]")


def _as_json(layer: Layer) -> str:
    step = -(-max(layer.values.shape) // MOST_COLUMNS)
    shown = layer.values[::step, ::step]
    widest = max(round(float(np.nanquantile(np.abs(shown), 0.99)), layer.digits), 10.0**-layer.digits)
    latitudes, longitudes = (shown[axis].to_numpy().tolist() for axis in shown.dims)
    described = layer._asdict() | {"limits": layer.limits or (-widest, widest), "values": None}
    values = whole_numbers((pd.Series(shown.to_numpy().ravel(), dtype=float) * 10**layer.digits).round())
    return f"[{json.dumps(described | {'latitudes': latitudes, 'longitudes': longitudes})},{values}]"
