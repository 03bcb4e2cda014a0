"""The global mean, as GISTEMP's anomaly and as warming since 1850-1900."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from climops.core.forecast import Forecast
from climops.models.base import Task
from climops.models.papers import bilstm
from climops.products import odds
from climops.products.base import (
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

# The WMO's tie: 1981-2010 lies 0.69 °C above 1850-1900.
TIE_YEARS, TIE_WARMING = range(1981, 2011), 0.69
TIE_ANOMALY = 0.42  # GISTEMP's mean of those years, for origins at which they are not over
THRESHOLDS = (1.5, 2.0)
YEARS_BEYOND = 20  # a 20-year mean is dated by its tenth year
DRAWS = 8192


def offset(task: Task) -> float:
    """Warming since 1850-1900, less the anomaly."""
    tie = task.observed(TIE_YEARS).mean()
    return TIE_WARMING - (float(tie) if np.isfinite(tie) else TIE_ANOMALY)


def table(task: Task, forecast: Forecast) -> pd.DataFrame:
    rows = forecast_rows(task.keys, forecast)
    warming = rows.assign(variable="warming", **{name: rows[name] + offset(task) for name in VALUES})
    return pd.concat([rows, warming], ignore_index=True)


def write(hindcast: Hindcast, issue: Issue, order: Order) -> dict[str, Any]:
    task, decade = issue.task, order.decade
    rows = outlook_rows(table, issue, PUBLISHED, decade)
    order.write("global.csv", rows)
    write_papers(table, issue, order, "global", "variable == 'warming'")
    anomaly = whole_record(issue, issue.forecasts[PUBLISHED], task.periods[-1])
    warming, keys = (replace(anomaly, centre=anomaly.centre + offset(task)), task.keys.assign(variable="warming"))
    watched = [watch.above for watch in order.settings.all_watches if watch.above is not None and not watch.city]
    chances, mean = odds.odds_and_means(keys, warming, decade, {0: sorted({*THRESHOLDS, *watched})}, DRAWS)
    order.write("global_odds.csv", chances)
    unobserved = warming.over(range(task.periods.start, decade.stop))
    odds.write_trajectories(order.folder / "global_trajectories.nc", keys, unobserved, order.simulated)
    observed = rows[(rows.variable == "warming") & (rows.kind == "observed")].set_index("year")["mean"]
    stored = hindcast.fits.get(bilstm.MODEL.name, {})
    fit = stored[max(stored)] if stored else None
    century = (
        {"century": {"year": fit["first_years"][0] + 99, "warming": fit["paths"][0, 99] + offset(task)}} if fit else {}
    )
    return century | {
        "offset": offset(task),
        "first_year": rows[(rows.variable == "warming") & (rows.year == decade.start)][VALUES].iloc[0].to_dict(),
        "record_odds": list(chances.odds[(chances.event == "record_year") & (chances.first_year >= decade.start)]),
        "decade_mean": mean.iloc[0].to_dict(),
        "record": {"year": observed.idxmax(), "warming": observed.max()},
        "crossings": _crossings(warming),
    }


def _crossings(warming: Forecast) -> list[dict[str, Any]]:
    """When the 20-year mean first passes each threshold, dated by its tenth year. None is after `known_to`."""
    paths = pd.DataFrame(warming.trajectories(DRAWS // 2)[0], index=warming.periods)
    means = paths.rolling(20).mean().shift(-10).dropna()
    result = []
    for above in THRESHOLDS:
        year = (means > above).idxmax().where((means > above).any(), 9999)
        found = {
            name: int(year.quantile(level, "nearest")) for name, level in (("q05", 0.05), ("q50", 0.5), ("q95", 0.95))
        }
        years = {name: value if value < 9999 else None for name, value in found.items()}
        result.append({"above": above, "known_to": int(means.index[-1]), **years})
    return result


PROBLEM = Problem(
    "global",
    task=lambda history, last_year: temperature_task(history, history.panels["gistemp"], last_year),
    first_origin=1974,
    scored_from=1984,
    baseline="trend",
    groups=lambda task: {"World": task.active},
)
PRODUCT = Product(
    "Global mean",
    PROBLEM,
    needs=("gistemp",),
    uses=("co2", "enso", "prodes"),
    table=table,
    write=write,
    main_file="global.csv",
    verified="variable == 'anomaly'",
    years_beyond=lambda settings: YEARS_BEYOND,
    settings=("eruptions", "deforestation_growth", "watches", "default_watches"),
)
