"""Monthly temperature maps, from the first unobserved month to the end of the decade."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from climops.core.forecast import Forecast, window
from climops.core.grid import Field
from climops.core.history import History, last_index, nanmean
from climops.core.periods import label
from climops.models.base import Task
from climops.models.ours import seasonal
from climops.products import global_mean, grid_file
from climops.products import grid_regions as regions
from climops.products.base import MAX_AGE_YEARS, Order, Product, forecast_rows
from climops.products.grid_cells import every_cell, long_enough
from climops.skill.blend import PUBLISHED
from climops.skill.hindcast import Hindcast, Problem
from climops.skill.issuer import Issue

# A rollout has lost physical sense once its map is this many spreads from the normal, in the root mean square,
# or its area mean is this far from the normal plus global warming, in °C. Chosen by eye.
WILD_SPREADS, WILD_MEAN_C = 4, 2.5


def task(history: History, last_year: int) -> Task | None:
    grid = history.panels["grid"]
    assert isinstance(grid, Field) and grid.monthly is not None
    values = grid.monthly.reshape(len(grid.keys), -1)
    values = values[:, : last_index(np.isfinite(values).any(axis=0)[None])[0] + 1]
    start, end = 12 * grid.start, 12 * grid.start + values.shape[1]
    if (
        not values.size
        or end // 12 < history.cut // 12 - MAX_AGE_YEARS
        or not (active := long_enough(values, start)).any()
    ):
        return None
    band = np.ptp(np.sin(np.deg2rad(grid.latitude))) / 2
    sample = seasonal.Sample({"share of globe": grid.wraps * band * np.average(active, weights=grid.keys.area)})
    return Task(history, grid, values, start, active, range(end, 12 * (last_year + 1)), months=1, context=sample)


def plausible(task: Task, name: str, forecast: Forecast) -> np.ndarray:
    """The months before a model's rollout first drifts from physical sense, judged on the sample."""

    def learn() -> np.ndarray:
        normal, area = seasonal.around(task).rows(task.active), task.keys.area[task.active]
        departure, warming = np.nan_to_num(forecast.centre[task.active] - normal.centre, nan=1e3), 0
        if task.driver:
            lately = range(task.periods.start // 12 - min(30, task.values.shape[1] // 12), task.periods.start // 12)
            warming = task.driver.centre[0, np.array(task.periods) // 12 - task.driver.periods.start] - nanmean(
                task.driver.over(lately).centre, 1
            )
        off = np.average(departure, axis=0, weights=area)
        spreads = np.sqrt(
            np.average((departure - off) ** 2 / (normal.scale**2 + np.square(warming)), axis=0, weights=area)
        )
        return np.minimum.accumulate((spreads < WILD_SPREADS) & (np.abs(off - warming) < WILD_MEAN_C + np.abs(warming)))

    return task.context.lesson(f"plausible {name}", learn)


def write(hindcast: Hindcast, issue: Issue, order: Order) -> dict[str, Any]:
    sample, decade, grid = issue.task, order.decade, issue.task.target
    assert isinstance(grid, Field)
    months, columns = sample.periods, len(grid.longitude)
    years = range(max(sample.start // 12, months.start // 12 - seasonal.YEARS_USED + 1), months[-1] // 12 + 1)
    whole = range(12 * years.start, 12 * years.stop)

    def digest(task: Task, found: Issue | None, outcomes: np.ndarray) -> tuple[np.ndarray, ...]:
        maps = grid_file.maps(found.forecasts[PUBLISHED] if found else None, outcomes.shape, columns)
        normal = seasonal.normals(task)[0]
        path = window(task.values, task.start, whole)
        path[:, -len(months) :] = maps[0].reshape(len(months), -1).T
        anomaly = path.reshape(len(path), -1, 12) - normal[:, None]
        yearly = np.where(np.isfinite(anomaly).sum(axis=2) >= 10, nanmean(anomaly, 2), np.nan)
        area, known = regions.weights(task.keys) * task.active, np.isfinite(yearly)
        change = window(yearly, years.start, decade).mean(axis=1).reshape(-1, columns)
        return maps, change, np.array([area @ np.nan_to_num(yearly), area @ known])

    change, sums = (np.empty((len(grid.latitude), columns), "float32"), np.zeros((2, len(regions.BOXES), len(years))))
    with grid_file.create(order.folder / "grid.nc", grid, {"time": len(months)}, order.simulated) as file:
        grid_file.add(file, "time", ["time"], grid_file.days(months), **grid_file.TIME, axis="T", bounds="time_bounds")
        grid_file.add(
            file,
            "time_bounds",
            ["time", "bound"],
            np.c_[grid_file.days(months), grid_file.days([m + 1 for m in months])],
        )
        for band, (maps, change[band], part) in every_cell(hindcast, issue, digest, order.settings.dask_scheduler):
            for name, values in zip(grid_file.NAMES, maps, strict=True):
                file[name][:, band] = values
            sums += part
    order.write("grid_regions.csv", _regional(sample, sums, years, decade))

    with np.errstate(invalid="ignore", divide="ignore"):
        skill = 1 - np.sqrt(hindcast.first_year_errors[0] / hindcast.first_year_errors[1]) * np.ones(len(grid.keys))
    coords = {
        "latitude": grid.latitude,
        "longitude": grid.longitude,
        "sample_latitude": grid.keys.lat.unique(),
        "sample_longitude": grid.keys.lon.unique(),
    }
    xr.Dataset(
        {
            "change": (("latitude", "longitude"), change, {"units": "K", "long_name": "decade mean less the normal"}),
            "skill": (
                ("sample_latitude", "sample_longitude"),
                skill.reshape(grid.sample_shape),
                {"long_name": "share of the normal's RMSE removed, months 1-12"},
            ),
        },
        coords,
        {"comment": "Simulated"} if order.simulated else {},
    ).to_netcdf(order.folder / "grid_maps.nc")
    drifted = {name: sane for name in issue.weights if not (sane := sample.context.lessons[f"plausible {name}"]).all()}
    return {
        "months": [label(months[0]), label(months[-1])],
        "normal": [
            label(max(months.start - 360, sample.start + int(np.isfinite(sample.values).any(axis=0).argmax()))),
            label(months.start - 1),
        ],
        "cells": int(np.isfinite(change).sum()),
        "origin": "simulated data" if order.simulated else grid.origin,
        "drifted": {name: label(months[sane.argmin()]) for name, sane in drifted.items()},
    }


def _regional(task: Task, sums: np.ndarray, years: range, decade: range) -> pd.DataFrame:
    """Annual means against the normal. Bands are each region's scatter about its trend, plus the global band."""
    present = sums[1].max(axis=1) > 0
    total, area = sums[:, present]
    centre = total / np.where(area > area.max(axis=1, keepdims=True) / 2, area, np.nan)
    ahead = np.array(years) >= task.periods.start // 12
    past = centre[:, ~ahead][:, -30:]
    scatter = np.array(
        [
            np.var(y - np.polyval(np.polyfit(x, y, 1), x), ddof=2)
            for row in past
            for x in [np.flatnonzero(np.isfinite(row))]
            for y in [row[x]]
        ]
    )
    globe = task.driver.over(years) if task.driver else Forecast.normal(years, np.zeros(len(years)), 0, 0)
    forecast = Forecast.normal(years, centre, 1.2 * scatter[:, None], np.nan_to_num(globe.scale**2 * globe.lasting))
    keys = pd.DataFrame({"series": np.array(list(regions.BOXES))[present], "variable": "anomaly"})
    rows = forecast_rows(keys, replace(forecast, scale=forecast.scale * ahead))
    return rows.assign(
        kind=np.select([rows.q05 == rows.q95, rows.year < decade.start], ["observed", "estimated"], "forecast")
    )


PRODUCT = Product(
    "Grid",
    Problem(
        "grid",
        task,
        first_origin=1990,
        scored_from=2000,
        baseline="climatology",
        groups=lambda task: {"All cells, by area": task.keys.area.to_numpy() * task.active},
        bands=(1, 3, 12, 60),
        driver=global_mean.PROBLEM,
        plausible=plausible,
    ),
    needs=("grid", "gistemp"),
    uses=("co2", "enso"),
    table=None,
    write=write,
    main_file="grid_regions.csv",
    years_beyond=lambda settings: settings.grid_years - 10,
    settings=("eruptions", "grid_years"),
)
