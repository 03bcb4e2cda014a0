"""A published forecast exactly as it is, for the products and jobs that build on it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from climops.core.forecast import NORMAL_SHAPE, Forecast


@dataclass(frozen=True)
class SavedForecast:
    """`series` names the forecast's rows, and `extras` are further arrays with the same rows."""

    series: list[str]
    forecast: Forecast
    extras: dict[str, np.ndarray]

    def save(self, folder: Path, product: str, *, simulated: bool) -> None:
        forecast = self.forecast
        arrays = {
            "series": np.array(self.series, str),
            "year": np.array(forecast.periods),
            "centre": forecast.centre,
            "scale": forecast.scale,
            "lasting": forecast.lasting,
            "shape": NORMAL_SHAPE if forecast.shape is None else forecast.shape,
            "simulated": np.array(simulated),
        }
        np.savez_compressed(_path(folder, product), allow_pickle=False, **arrays, **self.extras)

    @classmethod
    def load(cls, folder: Path, product: str) -> Self:
        with np.load(_path(folder, product)) as file:
            arrays = dict(file)
        years, series, _ = (arrays.pop(name).tolist() for name in ("year", "series", "simulated"))
        parts = (arrays.pop(name) for name in ("centre", "scale", "lasting", "shape"))
        return cls(series, Forecast(range(years[0], years[-1] + 1), *parts), arrays)

    def of(self, *series: str) -> Self:
        rows = [self.series.index(name) for name in series]
        return type(self)(
            list(series), self.forecast.rows(rows), {name: each[rows] for name, each in self.extras.items()}
        )


def _path(folder: Path, product: str) -> Path:
    return folder / f"{product}_forecast.npz"
