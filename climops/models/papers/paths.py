"""Costly models whose fit is simply their forecast, so that applying one imports nothing."""

import numpy as np

from climops.core.forecast import Forecast, window
from climops.models.base import Fit, Task
from climops.models.part_year import from_centre

YEARS = 62  # a record that ended 30 years ago, to 30 years ahead


def series_names(task: Task) -> np.ndarray:
    return (task.keys.series + "/" + task.keys.variable).to_numpy(str)


def as_fit(task: Task, rows: np.ndarray, paths: np.ndarray, first_years: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "series": series_names(task)[rows],
        "paths": np.asarray(paths, "float32"),
        "first_years": np.asarray(first_years),
    }


def predict(task: Task, fit: Fit) -> Forecast:
    centre, stored = np.full(task.leads.shape, np.nan), {name: i for i, name in enumerate(fit["series"])}
    for row, name in enumerate(series_names(task)):
        if (at := stored.get(name)) is not None:
            centre[row] = window(fit["paths"][[at]], int(fit["first_years"][at]), task.periods)
    return from_centre(task, centre, drift=0.3)
