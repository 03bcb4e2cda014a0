"""Maps as pictures, for the papers' figures."""

import base64
import io
from typing import Any

import xarray as xr
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from climops.report import coastlines


def paint(axes: Any, data: xr.DataArray, colours: str, low: float, high: float) -> Any:
    """A `[latitude, longitude]` array on `axes`. Returns the mesh."""
    lat, lon = (data[dim].values for dim in data.dims)
    mesh = axes.pcolormesh(lon, lat, data.values, cmap=colours, vmin=low, vmax=high, shading="nearest")
    (west, east), (south, north) = axes.get_xlim(), axes.get_ylim()
    axes.add_collection(LineCollection(coastlines.between(west, east), colors="#222", linewidths=0.5))
    axes.set(xlim=(west, east), ylim=(max(south, -90), min(north, 90)), aspect="equal", facecolor="#ddd")
    axes.locator_params(nbins=5)
    axes.xaxis.set_major_formatter("{x:g}°")
    axes.yaxis.set_major_formatter("{x:g}°")
    return mesh


def data_uri(figure: Figure) -> str:
    figure.savefig(stream := io.BytesIO(), format="png", dpi=110, bbox_inches="tight", metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()
