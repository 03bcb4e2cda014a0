"""The emissions-growth warning level of the world and each country."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from climops.core.forecast import Forecast
from climops.core.history import History, Panel, last_index
from climops.core.tiers import ODDS, median_level
from climops.models.base import Task
from climops.models.papers import bilstm_svm_rf
from climops.products import fuels
from climops.products.base import VALUES, Order, Product, forecast_rows, outlook_rows, write_papers
from climops.skill.blend import PUBLISHED
from climops.skill.hindcast import Hindcast, Problem
from climops.skill.issuer import Issue
from climops.sources.providers.cities.places import country_names

MIN_YEARS = 10
MAX_YEARS_BEHIND_WORLD = 2  # a series that stopped earlier belongs to a state that has broken up or merged
TINY_MEGATONNES, LARGE_MEGATONNES = 1, 100
# Growth across a change of borders measures the border, not the emissions.
BORDER_CHANGES = {"SDN": 2012, "SRB": 2008}


def prepare(history: History) -> History:
    """Add the yearly growth of CO2 emissions, the world first."""
    eia = history.panels["eia"]
    series = ["World", *sorted(set(eia.keys.series[eia.keys.variable == "co2"]) - {"World"})]
    emissions = eia.of("co2", series, eia.years)
    emissions[emissions <= 0] = np.nan
    growth = np.diff(emissions, prepend=np.nan) / np.roll(emissions, 1, axis=1)
    for name, year in BORDER_CHANGES.items():
        if name in series and year in eia.years:
            growth[series.index(name), year - eia.start] = np.nan
    panel = Panel(pd.DataFrame({"series": series, "variable": "growth"}), eia.start, growth, growth)
    return replace(history, panels={**history.panels, "growth": panel})


def task(history: History, last_year: int) -> Task | None:
    target = history.panels["growth"]
    known = np.isfinite(target.annual)
    last = target.start + last_index(known)
    active = (known.sum(axis=1) >= MIN_YEARS) & (last >= last[0] - MAX_YEARS_BEHIND_WORLD)
    if not active[0]:
        return None
    estimates = fuels.estimates(history.panels["eia"], list(target.keys.series), target.annual)
    estimates = replace(estimates, centre=np.where(active[:, None], estimates.centre, np.nan))
    estimated = target.start + np.flatnonzero(np.isfinite(estimates.centre).any(axis=0))
    periods = range(min([last[active].min() + 1, *estimated]), last_year + 1)
    values = np.where(known, target.annual, estimates.centre)
    return Task(history, target, values, target.start, active, periods, estimates=estimates)


def table(task: Task, forecast: Forecast) -> pd.DataFrame:
    scale = task.history.scale
    certain = np.eye(3)[scale.level(forecast.centre) - 1]
    odds = np.where(forecast.scale[..., None] == 0, certain, scale.odds(forecast))
    rows = forecast_rows(
        task.keys, forecast, level=median_level(odds), **dict(zip(ODDS, np.moveaxis(odds, -1, 0), strict=True))
    )
    rows[VALUES] = rows[VALUES].clip(lower=-1)  # emissions cannot fall by more than all
    return rows.drop(columns="variable")


def emissions(task: Task, forecast: Forecast, last_year: int) -> pd.DataFrame:
    """Emissions in million tonnes: observed, then compounded along each trajectory of growth."""
    years = range(task.start, last_year + 1)
    observed = task.history.panels["eia"].of("co2", task.keys.series, years)
    future = forecast.over(range(task.periods.start, years.stop))
    growth, level = future.trajectories(), np.full((len(observed), 1), np.nan)
    bands = np.repeat(observed[..., None], 3, axis=2)
    for column, year in enumerate(years):
        if year in future.periods:
            level = level * (1 + growth[:, year - future.periods.start].clip(-0.99))
            bands[:, column] = np.where(
                np.isnan(bands[:, column]), np.quantile(level, [0.05, 0.5, 0.95], axis=1).T, bands[:, column]
            )
        level = np.where(
            np.isnan(observed[:, [column]]), level if year in future.periods else np.nan, observed[:, [column]]
        )
    index = pd.MultiIndex.from_product([task.keys.series, years], names=["series", "year"])
    return pd.DataFrame(bands.reshape(-1, 3), index, ["mt_q05", "mt_q50", "mt_q95"]).round(3)


def _countries(task: Task) -> pd.DataFrame:
    size, years = _size(task), np.isfinite(task.target.annual).sum(axis=1)
    note = np.select(
        [years < MIN_YEARS, ~task.active, size < TINY_MEGATONNES],
        [
            f"No forecast: fewer than {MIN_YEARS} years of growth",
            "No forecast: the series has ended",
            f"Under {TINY_MEGATONNES} Mt a year: growth is largely rounding",
        ],
        "",
    )
    names = task.keys.series.map(country_names()).fillna(task.keys.series)
    return task.keys[["series"]].assign(name=names, megatonnes=size, years=years, note=note)


def _size(task: Task) -> np.ndarray:
    """Each series' last known emissions."""
    emitted = task.history.panels["eia"].of("co2", task.keys.series, task.target.years)
    return emitted[np.arange(len(emitted)), last_index(np.isfinite(emitted))]


def write(hindcast: Hindcast, issue: Issue, order: Order) -> dict[str, Any]:
    task, decade, scale = issue.task, order.decade, issue.task.history.scale
    rows = outlook_rows(table, issue, PUBLISHED, decade).astype({"series": str})
    rows = rows.join(emissions(task, issue.forecasts[PUBLISHED], decade[-1]), on=["series", "year"])
    order.write("warning_levels.csv", rows)
    write_papers(table, issue, order, "warning")
    order.write("warning_countries.csv", _countries(task))
    drivers = fuels.drivers(
        task.history.panels["eia"], list(task.keys.series[task.active]), task.target.annual[task.active], scale
    )
    if drivers:
        order.write("warning_drivers.csv", pd.DataFrame(drivers))
    world = rows[rows.series == "World"]
    unknown = sorted(set(order.settings.countries) - set(task.keys.series[task.active]))
    return {
        "scale": asdict(scale),
        "levels": world[world.kind == "forecast"][["year", "level", *ODDS]].to_dict("records"),
        "last_observed": world.year[world.kind == "observed"].max(),
        "estimated_from_fuels": [int(year) for year in world.year[world.kind == "estimated"] if year <= task.last[0]],
        "paper_dropped": [fuel for fuel in bilstm_svm_rf.FUELS if fuel not in bilstm_svm_rf.fuel_growth(task)],
        "countries": int(task.active.sum()) - 1,
        "notes": [f"Alerts are asked for on {code}, which has no forecast." for code in unknown],
    }


def _groups(task: Task) -> dict[str, np.ndarray]:
    size = _size(task)
    return {
        "World": (task.keys.series == "World").to_numpy(),
        f"Above {LARGE_MEGATONNES} Mt": size > LARGE_MEGATONNES,
        f"{TINY_MEGATONNES} to {LARGE_MEGATONNES} Mt": (size >= TINY_MEGATONNES) & (size <= LARGE_MEGATONNES),
    }


PRODUCT = Product(
    "Warning levels",
    Problem(
        "warning",
        task,
        first_origin=1991,
        scored_from=2000,
        baseline="climatology",
        groups=_groups,
        leads=15,
        has_tiers=True,
    ),
    needs=("eia",),
    uses=(),
    table=table,
    write=write,
    main_file="warning_levels.csv",
    verified="series == 'World'",
    prepare=prepare,
    settings=("countries",),
)
