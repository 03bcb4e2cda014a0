"""Costly models that fit each series on its own."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from climops.core.forecast import Forecast
from climops.core.progress import bar
from climops.models.model import CostlyModel, Fit, FitsByOrigin, TrainingTerms
from climops.models.part_year import from_centre
from climops.models.request import AnnualRequest

YEARS_USED = 100
DRIFT = 0.3  # of a costly model's first guess at its spread; see `from_centre`


@dataclass(frozen=True)
class SeriesParameters(Fit):
    """Each series' parameters, by its name from `series_names`."""

    by_series: Mapping[str, np.ndarray]

    def to_arrays(self) -> dict[str, np.ndarray]:
        return dict(self.by_series)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(arrays)


def series_names(request: AnnualRequest) -> np.ndarray:
    return (request.keys.series + "/" + request.keys.variable).to_numpy(str)


def unbroken(request: AnnualRequest, row: int, years: int = YEARS_USED) -> np.ndarray:
    """A series' latest years, with gaps bridged by straight lines."""
    return pd.Series(request.values[row]).interpolate(limit_area="inside").dropna().to_numpy()[-years:]


def quietly() -> warnings.catch_warnings:
    """Without statsmodels' remarks on convergence, which a search draws by the hundred."""
    import statsmodels.tools.sm_exceptions  # noqa: F401  (on import it puts its own filters first)

    return warnings.catch_warnings(action="ignore")


def per_series(
    name: str,
    summary: str,
    fit_one: Callable[[np.ndarray], np.ndarray],
    apply_one: Callable[[np.ndarray, np.ndarray, int], np.ndarray],
    **declared: Any,
) -> CostlyModel[AnnualRequest, SeriesParameters]:
    """`fit_one(values)` gives parameters, and `apply_one(values, parameters, steps)` the next values."""

    def fit_all(request: AnnualRequest) -> SeriesParameters:
        names, rows = series_names(request), np.flatnonzero(request.active).tolist()
        return SeriesParameters({names[row]: fit_one(unbroken(request, row)) for row in rows})

    def train(requests: list[AnnualRequest], terms: TrainingTerms) -> FitsByOrigin[SeriesParameters]:
        with quietly():
            return {request.origin: fit_all(request) for request in bar(requests, f"Training {name}")}

    def predict(request: AnnualRequest, fit: SeriesParameters) -> Forecast:
        centre = np.full(request.leads.shape, np.nan)
        for row, series in enumerate(series_names(request)):
            if request.active[row] and series in fit.by_series:
                with quietly():
                    path = apply_one(unbroken(request, row), fit.by_series[series], int(request.leads[row].max()))
                centre[row] = path[request.leads[row].clip(1) - 1]
        return from_centre(request, centre, DRIFT)

    return CostlyModel(name, summary, predict, train, SeriesParameters, **declared)
