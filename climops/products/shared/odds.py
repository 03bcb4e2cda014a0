"""The odds that people ask for, counted over whole trajectories."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from climops.alerts.watches import watched
from climops.core.arrays import last_index
from climops.core.bounded import Bounded
from climops.core.forecast import BANDS, QUANTILES, Forecast, Shocks
from climops.products.shared.trajectories import DRAWS, trajectories
from climops.settings import Settings
from climops.settings.watches import ThresholdWatch

SERIES_PER_BATCH = 256
NEAR_YEARS = 5
SUREST = 0.999  # the tails are not known better than this
COLUMNS = ["series", "variable", "event", "above", "first_year", "last_year", "odds", "record", "record_year", "stale"]
SERIES = ["series", "variable"]
STALE_YEARS = 2  # a series is stale if it has observed neither of this many years before the decade


class Odds(NamedTuple):
    """`events` has `COLUMNS`, and `decade_means` has the bands of each series' mean over the decade."""

    events: pd.DataFrame
    decade_means: pd.DataFrame


class KnownRecords(NamedTuple):
    """Each is `[series]`. `value` and `year` are those of the highest year that was observed."""

    value: np.ndarray
    year: np.ndarray
    is_stale: np.ndarray


def odds_and_means(
    keys: pd.DataFrame, record: Forecast, decade: range, thresholds: Mapping[int, Sequence[float]], draws: int = DRAWS
) -> Odds:
    """`record` runs from the first observation, and `thresholds` are by row of `keys`."""
    known = known_records(record, decade)
    events: list[pd.DataFrame] = []
    means = []
    for first_row in range(0, len(keys), SERIES_PER_BATCH):
        rows = np.arange(len(keys))[first_row : first_row + SERIES_PER_BATCH]
        batch, highest_before = open_years(record.rows(rows), decade)
        paths = trajectories(keys.iloc[rows], batch, Shocks.quasi_random(len(batch.periods), draws))
        events += _record_odds(batch, paths, highest_before, decade)
        for above in sorted({above for row in rows.tolist() for above in thresholds.get(row, ())}):
            having = np.flatnonzero([above in thresholds.get(row, ()) for row in rows.tolist()])
            events += _threshold_odds(batch.rows(having), paths[having], above, decade)
        means.append(bands(paths.sel(year=decade).values.mean(axis=1)))
    table = pd.concat(events, ignore_index=True).dropna(subset="odds")
    table = table.assign(odds=as_published(table.odds.to_numpy()))
    table = table.merge(
        keys[SERIES].assign(record=known.value, record_year=known.year, stale=known.is_stale), on=SERIES
    )
    return Odds(table[COLUMNS], pd.concat(means, ignore_index=True))


def watched_thresholds(keys: pd.DataFrame, settings: Settings) -> dict[int, list[float]]:
    """By row."""
    by_row: dict[int, list[float]] = {}
    for watch in settings.watches_of(ThresholdWatch):
        for row in keys.index[watched(keys, watch)]:
            by_row.setdefault(row, []).append(watch.above)
    return by_row


def as_published(odds: np.ndarray) -> np.ndarray:
    return odds.round(3).clip(round(1 - SUREST, 3), SUREST)


def open_years(record: Forecast, decade: range) -> tuple[Forecast, np.ndarray]:
    """The record from its first year that is uncertain or in the decade, and each series' highest value before that."""
    record, is_in_decade = _checkable(record, decade), np.array(record.periods) >= decade.start
    first = int((((record.scale > 0) & np.isfinite(record.centre)).any(axis=0) | is_in_decade).argmax())
    return record.over(record.periods[first:]), np.fmax.reduce(record.centre[:, :first], axis=1, initial=-np.inf)


def known_records(record: Forecast, decade: range) -> KnownRecords:
    observed = _observed(_checkable(record, decade))
    highest = np.nan_to_num(observed, nan=-np.inf).argmax(axis=1)
    value = observed[np.arange(len(observed)), highest]
    return KnownRecords(value, record.periods.start + highest, _is_stale(record, decade))


def _checkable(record: Forecast, decade: range) -> Forecast:
    """The years that can hold a record.

    Those since a stale series ended are only simulated, so they cannot. A year with gaps can, with what it is known
    to have reached.
    """
    is_in_decade = np.array(record.periods) >= decade.start
    record = record.only(~_is_stale(record, decade)[:, None] | (record.scale == 0) | is_in_decade)
    return (
        record.given(np.where(np.isnan(record.centre), record.low, np.nan)) if isinstance(record, Bounded) else record
    )


def _is_stale(record: Forecast, decade: range) -> np.ndarray:
    return record.periods.start + last_index(np.isfinite(_observed(record))) < decade.start - STALE_YEARS


def _observed(record: Forecast) -> np.ndarray:
    return np.where(record.scale == 0, record.centre, np.nan)


def is_record(paths: np.ndarray, highest_before: np.ndarray) -> np.ndarray:
    """`[series, year, draw]`: whether a year beats every year before it, including those that are only forecast."""
    highest = highest_before[:, None].astype(paths.dtype)
    beats = np.empty(paths.shape, bool)
    for year in range(paths.shape[1]):
        beats[:, year] = paths[:, year] > highest
        highest = np.fmax(highest, paths[:, year])
    return beats


def _record_odds(
    forecast: Forecast, paths: xr.DataArray, highest_before: np.ndarray, decade: range
) -> Iterator[pd.DataFrame]:
    paths = paths.sel(year=slice(None, decade[-1]))
    records = paths.copy(data=is_record(paths.values, highest_before))
    yield _each_year("record_year", np.nan, records.mean("draw"), forecast, decade)
    for span in (decade[:NEAR_YEARS], decade):
        yield _over_span("any_record", np.nan, records.sel(year=span).any("year").mean("draw"), span)


def _threshold_odds(forecast: Forecast, paths: xr.DataArray, above: float, decade: range) -> Iterator[pd.DataFrame]:
    exceeds = paths.isel(draw=0).copy(data=1 - forecast.odds_up_to(above))  # exact, so it need not be counted
    yield _each_year("year_above", above, exceeds, forecast, decade)
    for span in (decade[:NEAR_YEARS], decade):
        years = paths.sel(year=span)
        yield _over_span("any_year_above", above, (years > above).any("year").mean("draw"), span)
        yield _over_span("mean_above", above, (years.mean("year", skipna=False) > above).mean("draw"), span)


def _each_year(event: str, above: float, odds: xr.DataArray, forecast: Forecast, decade: range) -> pd.DataFrame:
    """Rows for the decade, and for the year before it where that is not yet observed. `odds` is `[row, year]`."""
    years = range(max(forecast.periods.start, decade.start - 1), decade.stop)
    is_open = (forecast.over(years).scale > 0) & np.isfinite(forecast.over(years).centre)
    table = odds.sel(year=years).where(is_open).to_dataframe("odds").reset_index()
    return table.assign(event=event, above=above, first_year=table.year, last_year=table.year)


def _over_span(event: str, above: float, odds: xr.DataArray, years: range) -> pd.DataFrame:
    return odds.to_dataframe("odds").assign(event=event, above=above, first_year=years[0], last_year=years[-1])


def bands(values: np.ndarray) -> pd.DataFrame:
    """`values` is `[row, draw]`."""
    quantiles = np.quantile(values, list(QUANTILES.values()), axis=1)
    return pd.DataFrame(np.c_[values.mean(axis=1), quantiles.T].astype(float), columns=BANDS)
