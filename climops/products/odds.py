"""The odds that people ask for, from whole trajectories."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from climops.core.forecast import QUANTILES, Forecast

DRAWS = 1024
SERIES_PER_BATCH = 256
SAVED_VALUES = 2 * 10**7
COLUMNS = ["series", "variable", "event", "above", "first_year", "last_year", "odds"]


def batches(record: Forecast, draws: int) -> Iterator[tuple[slice, np.ndarray, np.ndarray, range]]:
    """Trajectories of the uncertain years, a few series at a time, with each series' highest value before them."""
    for start in range(0, len(record.centre), SERIES_PER_BATCH):
        rows = slice(start, start + SERIES_PER_BATCH)
        part = record.rows(rows)
        uncertain = np.flatnonzero((part.scale > 0).any(axis=0) & np.isfinite(part.centre).any(axis=0))
        years = record.periods[uncertain[0] :]
        highest = np.fmax.reduce(part.centre[:, : uncertain[0]], axis=1, initial=-np.inf)
        yield rows, part.over(years).trajectories(draws), highest, years


def odds_and_means(
    keys: pd.DataFrame, record: Forecast, decade: range, thresholds: Mapping[int, Sequence[float]], draws: int = DRAWS
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of odds, and the distribution of each series' decade mean.

    A record year beats every year before it, including those that are themselves only forecast.
    Odds stay between 0.001 and 0.999: the tails are not known better than that.
    `thresholds` are by row of `keys`.
    """
    found, means = [], []
    five = decade[:5]

    def add(rows: np.ndarray, event: str, above: float, spans: list[range], odds: np.ndarray) -> None:
        first, last = (np.tile([span[end] for span in spans], len(rows)) for end in (0, -1))
        labels = {name: keys[name].to_numpy()[rows].repeat(len(spans)) for name in ("series", "variable")}
        found.append(
            pd.DataFrame(
                labels | {"event": event, "above": above, "first_year": first, "last_year": last, "odds": odds.ravel()}
            )
        )

    for part, paths, highest, years in batches(record, draws):
        rows = np.arange(len(keys))[part]
        at = decade.start - years.start
        each_year = [range(year, year + 1) for year in range(max(years.start, decade.start - 1), decade.stop)]
        shown = slice(each_year[0].start - years.start, at + len(decade))
        best, is_record = highest[:, None].astype("float32"), np.empty(paths.shape, bool)
        for step in range(shown.stop):
            is_record[:, step] = paths[:, step] > best
            best = np.fmax(best, paths[:, step])
        open_years = np.where(record.rows(part).over(years).scale[:, shown] > 0, 1, np.nan)
        add(rows, "record_year", np.nan, each_year, is_record[:, shown].mean(axis=2) * open_years)
        add(rows, "any_record", np.nan, [five], is_record[:, at : at + 5].any(axis=1).mean(axis=1))
        for row in set(rows) & set(thresholds):
            path, one = paths[row - part.start], np.array([row])
            for above in thresholds[row]:
                exceeds = 1 - record.rows([row]).over(years).odds_up_to(above)
                add(one, "year_above", above, each_year, exceeds[:, shown] * open_years[row - part.start])
                add(one, "any_year_above", above, [five], (path[at : at + 5] > above).any(axis=0).mean(keepdims=True))
                add(one, "mean_above", above, [five], (path[at : at + 5].mean(axis=0) > above).mean(keepdims=True))
        decade_mean = paths[:, at : at + len(decade)].mean(axis=1)
        means.append(np.c_[decade_mean.mean(axis=1), np.quantile(decade_mean, list(QUANTILES.values()), axis=1).T])
    table = pd.DataFrame(np.concatenate(means).astype(float), columns=["mean", *QUANTILES])
    chances = pd.concat(found, ignore_index=True).dropna(subset="odds")
    return chances.assign(odds=chances.odds.round(3).clip(0.001, 0.999))[COLUMNS], table


def write_trajectories(
    path: Path, keys: pd.DataFrame, forecast: Forecast, simulated: bool, order: np.ndarray | None = None
) -> None:
    """Up to 1,024 equally likely paths for each series; fewer when there are thousands of series."""
    import xarray as xr

    draws = int(2 ** np.clip(np.log2(SAVED_VALUES / forecast.centre.size) // 1, 5, np.log2(DRAWS)))
    paths = forecast.trajectories(draws)
    if order is not None:
        paths[order] = np.sort(paths[order], axis=1)
    coords = {name: ("row", keys[name].to_numpy(object)) for name in ("series", "variable")}
    data = xr.DataArray(
        paths, dims=("row", "year", "draw"), coords=coords | {"year": list(forecast.periods)}, name="temperature"
    )
    data.attrs = {
        "units": "degC",
        "comment": "Use each place on its own: draws do not describe how places vary together."
        + (" Simulated data." if simulated else ""),
    }
    data.to_netcdf(path, encoding={"temperature": {"dtype": "int16", "scale_factor": 0.005, "_FillValue": -32768}})
