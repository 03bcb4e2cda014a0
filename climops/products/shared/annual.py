"""A blended product whose answer is a table of series and years."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from climops.core.arrays import last_index
from climops.core.csv_files import labelled, read_csv, write_csv
from climops.core.forecast import QUANTILES, Forecast
from climops.core.history import History
from climops.core.outlook import Headline
from climops.core.panel import Panel
from climops.core.periods import Month
from climops.models.request import AnnualRequest
from climops.products.product import ProductRun
from climops.products.shared.blended import BlendedProduct, HindcastRun
from climops.skill.ensemble import Ensemble

MIN_YEARS = 20
MAX_AGE_YEARS = 30


class AnnualProduct[HeadlineT: Headline, AnnualT: AnnualRequest = AnnualRequest](
    BlendedProduct[HeadlineT, AnnualT, Forecast]
):
    """Its outlook and its hindcasts have the same columns, which `table` decides."""

    def table(self, request: AnnualRequest, forecast: Forecast) -> pd.DataFrame:
        """A forecast as rows."""
        return forecast_rows(request.keys, forecast)

    def outlook_rows(self, ensemble: Ensemble[AnnualT], decade: range) -> pd.DataFrame:
        """The observed years, and then the published forecast to the end of the decade."""
        return with_kinds(self.table(ensemble.request, whole_record(ensemble, decade[-1])), decade)

    def write_papers(self, run: ProductRun, ensemble: Ensemble[AnnualT], variable: str | None = None) -> None:
        """Each paper's own answer for the decade, if it has one."""
        answers = [
            self.table(ensemble.request, ensemble.forecasts[name].over(run.decade)).assign(model=name)
            for name in ensemble.raw
            if self.models[name].paper
        ]
        if answers:
            rows = pd.concat(answers)
            run.write(f"{self.name}_papers.csv", rows[rows.variable == variable] if variable else rows)

    def hindcast_rows(self, ensemble: Ensemble[AnnualT], model: str, years: range) -> dict[str, pd.DataFrame]:
        """One model's rows from one origin, by what their file's name adds to the one that was asked for."""
        return {"": self.table(ensemble.request, ensemble.forecasts[model].over(years))}

    def write_hindcast(self, run: HindcastRun[AnnualT]) -> Iterator[pd.DataFrame]:
        for ensemble, years in run.ensembles():
            forecasts = {name: forecast.over(years) for name, forecast in ensemble.forecasts.items()}
            yield run.hindcast.score(ensemble.request, forecasts)
            if run.path:
                self._append_origin(run, run.path, ensemble, years)

    def _append_origin(self, run: HindcastRun[AnnualT], path: Path, ensemble: Ensemble[AnnualT], years: range) -> None:
        by_suffix: dict[str, list[pd.DataFrame]] = {}
        for model in [name for name in run.models if name in ensemble.forecasts]:
            for suffix, rows in self.hindcast_rows(ensemble, model, years).items():
                by_suffix.setdefault(suffix, []).append(rows.assign(model=model))
        for suffix, tables in by_suffix.items():
            rows = labelled(_with_origin(pd.concat(tables), ensemble.request.origin), simulated=run.simulated)
            with path.with_stem(path.stem + suffix).open("a", encoding="utf-8") as stream:
                write_csv(rows, stream, header=not stream.tell())

    def yearly(self, folder: Path) -> pd.DataFrame:
        return read_csv(folder / self.main_file)

    def verified_rows(self, folder: Path) -> pd.DataFrame:
        return read_csv(folder / self.main_file)


def _with_origin(rows: pd.DataFrame, origin: Month) -> pd.DataFrame:
    rows = rows.assign(origin=origin.year, origin_month=origin.number)
    return rows.assign(lead=rows.year - origin.year) if "year" in rows else rows


def annual_request(history: History, target: Panel, last_year: int) -> AnnualRequest | None:
    values = _without_running_years(target)
    active = has_earned_a_forecast(values, target.start, history.origin)
    return AnnualRequest.for_panel(history, target, values, active, last_year) if active.any() else None


def has_earned_a_forecast(values: np.ndarray, start: int, origin: Month) -> np.ndarray:
    """`[series]`: twenty years do, unless they ended over thirty years ago."""
    known = np.isfinite(values)
    return (known.sum(axis=1) >= MIN_YEARS) & (start + last_index(known) >= origin.year - MAX_AGE_YEARS)


def _without_running_years(target: Panel) -> np.ndarray:
    """`filled`, but a series' newest year is still running until its December is in, however many months it has."""
    values = target.filled.copy()
    if target.monthly is not None and values.size:
        rows = np.flatnonzero(np.isfinite(values).any(axis=1))
        newest = last_index(np.isfinite(values[rows]))
        running = np.isnan(target.annual[rows, newest]) & np.isnan(target.monthly[rows, newest, -1])
        values[rows[running], newest[running]] = np.nan
    return values


def whole_record[AnnualT: AnnualRequest](ensemble: Ensemble[AnnualT], last_year: int) -> Forecast:
    """From the first observation to `last_year`: certain where observed, and the published forecast after that."""
    years = range(ensemble.request.start, last_year + 1)
    return ensemble.published.over(years).given(ensemble.request.observed(years))


def forecast_rows(keys: pd.DataFrame, forecast: Forecast, **more: np.ndarray) -> pd.DataFrame:
    """A row for each series and year that has a forecast. `more` are further columns, as `[series, year]`."""
    series, year = np.nonzero(np.isfinite(forecast.centre))
    quantiles = forecast.quantiles(list(QUANTILES.values()))[series, year]
    columns = {name: pd.Categorical(keys[name])[series] for name in ("series", "variable")}
    columns |= {"year": forecast.periods.start + year, "kind": "forecast"}
    columns |= {name: values[series, year] for name, values in (more | {"mean": forecast.mean}).items()}
    return pd.DataFrame(columns | dict(zip(QUANTILES, quantiles.T, strict=True)))


def with_kinds(rows: pd.DataFrame, decade: range) -> pd.DataFrame:
    """A row with no spread is observed. Any other is estimated if it is before the decade, and else a forecast."""
    conditions = [rows.q05 == rows.q95, rows.year < decade.start]
    return rows.assign(kind=np.select(conditions, ["observed", "estimated"], "forecast"))
