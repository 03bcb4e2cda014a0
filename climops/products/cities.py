"""Each city's annual mean of daily mean, minimum and maximum temperature."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from climops.core.forecast import Forecast
from climops.core.history import History, last_index, nanmean
from climops.models.base import Task
from climops.products import global_mean, odds
from climops.products.base import (
    MAX_AGE_YEARS,
    MIN_YEARS,
    VALUES,
    Order,
    Product,
    forecast_rows,
    outlook_rows,
    temperature_task,
    whole_record,
    write_papers,
)
from climops.skill.blend import PUBLISHED
from climops.skill.hindcast import Hindcast, Problem
from climops.skill.issuer import Issue

NORMAL_YEARS, NORMAL_NEEDS = range(1991, 2021), 24
COLD_TO_WARM = ["tmin", "tmean", "tmax"]


def _rows_by_variable(keys: pd.DataFrame) -> pd.DataFrame:
    return keys.reset_index().pivot(index="series", columns="variable", values="index").reindex(columns=COLD_TO_WARM)


def prepare(history: History) -> History:
    """A city with minima and maxima but no mean gets their midpoint, as weather services do."""
    panel = history.panels["cities"]
    rows = _rows_by_variable(panel.keys)
    low, high = rows[rows.tmean.isna()][["tmin", "tmax"]].dropna().astype(int).to_numpy().T
    keys = pd.concat(
        [panel.keys.assign(midpoint=False), panel.keys.iloc[low].assign(variable="tmean", midpoint=True)],
        ignore_index=True,
    )
    order = keys.sort_values(["series", "variable"]).index

    def extended(values: np.ndarray) -> np.ndarray:
        return np.concatenate([values, (values[low] + values[high]) / 2])[order] if len(low) else values

    monthly = None if panel.monthly is None else extended(panel.monthly)
    panel = replace(
        panel,
        keys=keys.loc[order].reset_index(drop=True),
        annual=extended(panel.annual),
        filled=extended(panel.filled),
        monthly=monthly,
    )
    return replace(history, panels={**history.panels, "cities": panel})


def _triples(task: Task) -> np.ndarray:
    """`[city, 3]`: the rows of minimum, mean and maximum, where all three are forecast."""
    return _rows_by_variable(task.keys[task.active]).dropna().astype(int).to_numpy()


def _ordered(task: Task, forecast: Forecast) -> Forecast:
    """Keep minimum, mean and maximum from crossing, out to four spreads either way."""
    triples = _triples(task)
    centre, scale = forecast.centre.copy(), forecast.scale.copy()
    low, high = (centre[triples] + side * 4 * scale[triples] for side in (-1, 1))
    crossed = ((np.diff(low, axis=1) < 0) | (np.diff(high, axis=1) < 0)).any(axis=1, keepdims=True)
    crossed &= (np.isfinite(low) & (scale[triples] > 0)).all(axis=1, keepdims=True)
    low, high = np.sort(low, axis=1), np.sort(high, axis=1)
    centre[triples] = np.where(crossed, (high + low) / 2, centre[triples])
    scale[triples] = np.where(crossed, (high - low) / 8, scale[triples])
    return replace(forecast, centre=centre, scale=scale)


def table(task: Task, forecast: Forecast) -> pd.DataFrame:
    forecast = _ordered(task, forecast)
    return forecast_rows(task.keys, forecast).assign(
        change=(forecast.mean - _normal(task)[:, None])[np.isfinite(forecast.centre)]
    )


def _normal(task: Task) -> np.ndarray:
    years = task.observed(NORMAL_YEARS)
    return np.where(np.isfinite(years).sum(axis=1) >= NORMAL_NEEDS, nanmean(years, 1), np.nan)


def write(hindcast: Hindcast, issue: Issue, order: Order) -> dict[str, Any]:
    task, decade = issue.task, order.decade
    order.write("cities.csv", outlook_rows(table, issue, PUBLISHED, decade))
    write_papers(table, issue, order, "cities")
    record = _ordered(task, whole_record(issue, issue.forecasts[PUBLISHED], decade[-1]))
    keys = task.keys[task.active].reset_index(drop=True)
    thresholds: dict[int, set[float]] = {}
    for watch in order.settings.all_watches:
        if watch.city and watch.above is not None:
            for row in keys.index[
                (keys.variable == watch.variable) & ((keys.series == watch.city) | (watch.city == "*"))
            ]:
                thresholds.setdefault(row, set()).add(watch.above)
    chances, means = odds.odds_and_means(
        keys, record.rows(task.active), decade, {row: sorted(each) for row, each in thresholds.items()}
    )
    order.write("cities_odds.csv", chances)
    triples = (np.cumsum(task.active) - 1)[_triples(task)]
    odds.write_trajectories(
        order.folder / "cities_trajectories.nc", keys, record.rows(task.active).over(decade), order.simulated, triples
    )

    known = np.isfinite(task.values)
    summary = task.keys[["series", "variable"]].join(means.set_axis(np.flatnonzero(task.active))[VALUES])
    summary = summary.assign(normal=_normal(task), change=lambda t: t["mean"] - t.normal, years=known.sum(axis=1))
    summary["last_year"] = pd.Series(task.start + last_index(known)).where(summary.years > 0).astype("Int64")
    summary = summary.join(task.keys[["provider", "lat", "lon"]])
    summary["note"] = np.select(
        [summary.years < MIN_YEARS, ~task.active, task.keys.midpoint],
        [
            f"No forecast: fewer than {MIN_YEARS} years of data",
            f"No forecast: the record ended over {MAX_AGE_YEARS} years ago",
            "The midpoint of minimum and maximum",
        ],
        "",
    )
    order.write("cities_decade.csv", summary)
    without = summary[~summary.series.isin(keys.series)].drop_duplicates("series")
    unknown = {watch.city for watch in order.settings.watches} - {None, "*", *keys.series}
    return {
        "count": keys.series.nunique(),
        "notes": [f"{row.series}: {row.note}." for row in without.head(20).itertuples()]
        + [f"A watch names {city!r}, which is not among the forecast cities." for city in sorted(map(str, unknown))],
    }


def _groups(task: Task) -> dict[str, np.ndarray]:
    providers = task.keys.provider.unique()
    by_provider = (
        {str(name): (task.keys.provider == name).to_numpy() for name in providers} if len(providers) > 1 else {}
    )
    return {"All cities": task.active} | by_provider


PRODUCT = Product(
    "Cities",
    Problem(
        "cities",
        task=lambda history, last_year: temperature_task(history, history.panels["cities"], last_year),
        first_origin=1980,
        scored_from=1990,
        baseline="trend",
        groups=_groups,
        driver=global_mean.PROBLEM,
    ),
    needs=("cities", "gistemp"),
    uses=global_mean.PRODUCT.uses,
    table=table,
    write=write,
    main_file="cities.csv",
    prepare=prepare,
    settings=global_mean.PRODUCT.settings,
)
