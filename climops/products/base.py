"""What a product declares, and the pieces that the annual products share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from climops.core.csv_files import write_csv
from climops.core.forecast import QUANTILES, Forecast
from climops.core.history import History, Panel, last_index
from climops.models import MODELS
from climops.models.base import Task
from climops.settings import Settings
from climops.skill.hindcast import Hindcast, Problem
from climops.skill.issuer import Issue

MIN_YEARS = 20
MAX_AGE_YEARS = 30
VALUES = ["mean", *QUANTILES]


@dataclass(frozen=True)
class Order:
    """One product to make: for which decade, under which settings, into which folder."""

    decade: range
    settings: Settings
    folder: Path
    simulated: bool

    def write(self, name: str, table: pd.DataFrame) -> None:
        write_csv(table.assign(data="simulated") if self.simulated else table, self.folder / name)


@dataclass(frozen=True)
class Product:
    """A problem for the models, and how its answer is written down.

    Attributes:
        needs: The sources without which it cannot be made.
        uses: The sources that some of its models would like.
        prepare: Derives the target from the sources, once for all origins. It must not look ahead.
        table: A forecast as rows, for the outlook and for hindcasts. The grid has maps instead.
        write: Writes its files and returns its headline figures.
        main_file: Its table of years.
        verified: A query for the rows of that table that count in the real-time track record.
        years_beyond: How far past the decade it needs a forecast.
        settings: The settings that change its results.
    """

    title: str
    problem: Problem
    needs: tuple[str, ...]
    uses: tuple[str, ...]
    table: Callable[[Task, Forecast], pd.DataFrame] | None
    write: Callable[[Hindcast, Issue, Order], dict[str, Any]]
    main_file: str
    verified: str = "year > 0"
    prepare: Callable[[History], History] = lambda history: history
    years_beyond: Callable[[Settings], int] = lambda settings: 0
    settings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.problem.name

    @property
    def sources(self) -> tuple[str, ...]:
        return self.needs + self.uses


def temperature_task(history: History, target: Panel, last_year: int) -> Task | None:
    """Twenty years earn a forecast, unless they ended over thirty years ago."""
    values = target.filled.copy()
    if target.monthly is not None and values.size:
        # A series' newest year may be still running, however many months it has.
        newest = last_index(np.isfinite(values))
        rows = np.flatnonzero(np.isnan(target.annual[np.arange(len(values)), newest]) & (newest >= 0))
        rows = rows[np.isnan(target.monthly[rows, newest[rows], -1])]
        values[rows, newest[rows]] = np.nan
    known = np.isfinite(values)
    last = target.start + last_index(known)
    active = (known.sum(axis=1) >= MIN_YEARS) & (last >= history.cut // 12 - MAX_AGE_YEARS)
    if not active.any():
        return None
    return Task(history, target, values, target.start, active, range(last[active].min() + 1, last_year + 1))


def forecast_rows(keys: pd.DataFrame, forecast: Forecast, **more: np.ndarray) -> pd.DataFrame:
    """A row for each series and year that has a forecast. `more` are further `[series, year]` columns."""
    row, column = np.nonzero(np.isfinite(forecast.centre))
    quantiles = forecast.quantiles(list(QUANTILES.values()))[row, column]
    columns = {name: pd.Categorical(keys[name])[row] for name in ("series", "variable")}
    columns |= {"year": forecast.periods.start + column, "kind": "forecast"}
    columns |= {name: values[row, column] for name, values in more.items()}
    return pd.DataFrame(columns | {"mean": forecast.mean[row, column]} | dict(zip(QUANTILES, quantiles.T, strict=True)))


def whole_record(issue: Issue, forecast: Forecast, last_year: int) -> Forecast:
    """From the first observation to `last_year`: certain where observed, and forecast after that."""
    years = range(issue.task.target.start, last_year + 1)
    return forecast.over(years).given(issue.task.observed(years))


def outlook_rows(
    table: Callable[[Task, Forecast], pd.DataFrame], issue: Issue, model: str, decade: range
) -> pd.DataFrame:
    """A model's rows to the end of the decade, after the observed years, each marked with its `kind`."""
    record = whole_record(issue, issue.forecasts[model], decade[-1])
    rows = table(issue.task, record)
    kind = np.where(rows.year >= decade.start, "forecast", "estimated")
    return rows.assign(kind=np.where(rows.q05 == rows.q95, "observed", kind))


def write_papers(
    table: Callable[[Task, Forecast], pd.DataFrame], issue: Issue, order: Order, product: str, rows: str = "year > 0"
) -> None:
    """Each paper's own answer for the decade, if it has one."""
    answers = [
        table(issue.task, forecast.over(order.decade)).query(rows).assign(model=name)
        for name, forecast in issue.forecasts.items()
        if name in MODELS and MODELS[name].paper
    ]
    if answers:
        order.write(f"{product}_papers.csv", pd.concat(answers))
