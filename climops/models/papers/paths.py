"""The fit of a costly model that is simply its forecast, so that applying it imports nothing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from climops.core.arrays import window
from climops.core.forecast import Forecast
from climops.models.model import Fit
from climops.models.part_year import from_centre
from climops.models.per_series import DRIFT, series_names
from climops.models.request import AnnualRequest

YEARS = 62  # a record that ended 30 years ago, to 30 years ahead


@dataclass(frozen=True)
class PathFit(Fit):
    """`paths` is `[series, year]`, each from its own year in `first_years`."""

    series: np.ndarray
    paths: np.ndarray
    first_years: np.ndarray

    @classmethod
    def of_rows(cls, request: AnnualRequest, rows: list[int], paths: np.ndarray, first_year: int) -> Self:
        return cls(series_names(request)[rows], np.asarray(paths, "float32"), np.full(len(rows), first_year))

    @classmethod
    def of_first_series(cls, request: AnnualRequest, path: np.ndarray) -> Self:
        """`path` starts in the year after the series' last."""
        return cls.of_rows(request, [0], path[None], request.last[0] + 1)


def predict(request: AnnualRequest, fit: PathFit) -> Forecast:
    centre = np.full(request.leads.shape, np.nan)
    stored = {name: position for position, name in enumerate(fit.series)}
    for row, name in enumerate(series_names(request)):
        if name in stored:
            centre[row] = window(fit.paths[stored[name]], int(fit.first_years[stored[name]]), request.periods)
    return from_centre(request, centre, DRIFT)
