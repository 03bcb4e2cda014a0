"""statsforecast, PyCaret and xclim. Each needs other libraries than climops, so it has an environment of its own."""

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


def xclim(first_day: str, days: dict[str, np.ndarray], hot: np.ndarray) -> tuple[float, dict]:
    """Seconds after a warm-up, and each index as `[place, year]`. `days` are `[place, day]`, and `hot` is `[place]`."""
    import pandas as pd
    import xarray as xr
    from xclim import indices

    time_axis = {"time": pd.date_range(first_day, periods=days["tmax"].shape[1])}
    tmin, tmean, tmax = (
        xr.DataArray(days[name], time_axis, ("place", "time"), attrs={"units": "degC"})
        for name in ("tmin", "tmean", "tmax")
    )
    beyond_hot = (tmax - xr.DataArray(hot, dims="place")).assign_attrs(units="degC")

    is_whole_season = tmean.notnull().resample(time="QS-DEC").all()  # climops fills a gap from its own month

    def every_index() -> dict:
        seasons = indices.tg_mean(tmean, freq="QS-DEC").where(is_whole_season)
        return {
            "hot_days": indices.tx_days_above(beyond_hot, "0 degC"),
            "days_above_30": indices.tx_days_above(tmax, "30 degC"),
            "days_above_35": indices.tx_days_above(tmax, "35 degC"),
            "hottest_day": indices.tx_max(tmax),
            "tropical_nights": indices.tn_days_above(tmin, "20 degC"),
            "frost_days": indices.frost_days(tmin),
            "cooling_degree_days": indices.cooling_degree_days(tmean, "18 degC"),
            "heating_degree_days": indices.heating_degree_days(tmean, "18 degC"),
            **{f"tmean_{name}": seasons[:, i:-1:4] for i, name in enumerate(("djf", "mam", "jja", "son"))},
        }

    every_index()
    began = time.perf_counter()
    found = {name: each.transpose("place", "time").to_numpy() for name, each in every_index().items()}
    return time.perf_counter() - began, found


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    exchange = Path(sys.argv[2])
    exchange.write_bytes(pickle.dumps(globals()[sys.argv[1]](*pickle.loads(exchange.read_bytes()))))
