"""statsforecast and PyCaret. Both need older libraries than climops, so each runs in an environment of its own."""

import pickle
import sys
import time
import warnings
from pathlib import Path

import numpy as np


def statsforecast(model: str, series: list[list[float]], steps: int) -> tuple[float, list]:
    """Seconds after a warm-up, and each series' mean and standard deviation at each step."""
    from statsforecast import models

    def one(values: list[float]) -> list:
        found = getattr(models, model)().forecast(np.array(values), steps, level=[90])
        return [
            list(map(float, each))
            for each in (found["mean"], (np.array(found["hi-90"]) - np.array(found["lo-90"])) / 3.29)
        ]

    one(series[0])
    began = time.perf_counter()
    results = [one(values) for values in series]
    return time.perf_counter() - began, results


def pycaret(model: str, values: list[float], steps: int, folds: int, grid: dict, draws: int) -> float:
    """Seconds to tune one model, after set-up."""
    import pandas as pd
    from pycaret.time_series import TSForecastingExperiment

    experiment = TSForecastingExperiment()
    data = pd.Series(values, pd.period_range("1880", periods=len(values), freq="Y"))
    experiment.setup(data, fh=steps, fold=folds, scale_target="zscore", session_id=0, n_jobs=1, verbose=False)
    start = experiment.create_model(model, cross_validation=False, verbose=False)
    began = time.perf_counter()
    experiment.tune_model(start, n_iter=draws, custom_grid=grid, optimize="RMSE", choose_better=False, verbose=False)
    return time.perf_counter() - began


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    exchange = Path(sys.argv[2])
    exchange.write_bytes(pickle.dumps(globals()[sys.argv[1]](*pickle.loads(exchange.read_bytes()))))
