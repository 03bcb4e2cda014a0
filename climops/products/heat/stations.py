"""Bringing a reanalysis cell's days to the scale of a station in it, so that a fixed threshold means the same."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from climops.core.days import DayRun
from climops.core.panel import Panel
from climops.core.periods import MONTHS_A_YEAR, Step, calendar_month
from climops.sources.providers.cities.dated import TABLE

# Chosen by eye.
FEWEST_DAYS = 80  # that both must have of every calendar month: about three years
LARGEST_OFFSET = 12  # °C between a month's medians. More is another unit or another place.
MATCHED = (0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98)


class UnfitError(Exception):
    """The message says why a station cannot be used."""


class Calibrated(NamedTuple):
    run: DayRun
    years: tuple[int, int]


def calibrated(temperatures: Panel) -> Panel:
    """Its keys gain the years of the overlap, as `station_from` and `station_to`, or else a `station_fault`."""
    keys = temperatures.keys.assign(station_from=np.nan, station_to=np.nan, station_fault="")
    daily: dict[tuple[str, str], DayRun] = {}
    for key, station in temperatures.others_days.items():
        if station.provider != TABLE or key not in temperatures.daily:
            continue
        is_row = (keys.series == station.series) & (keys.variable == station.variable)
        try:
            daily[key], keys.loc[is_row, ["station_from", "station_to"]] = to_station(temperatures.daily[key], station)
        except UnfitError as fault:
            keys.loc[is_row, "station_fault"] = str(fault)
    return replace(temperatures, keys=keys, daily={**temperatures.daily, **daily} if daily else temperatures.daily)


def to_station(cell: DayRun, station: DayRun) -> Calibrated:
    """Quantile mapping by calendar month, over the days that both have. Beyond the outer quantiles it only shifts."""
    measured, months = station.on(cell.days), Step.DAY.last_month(np.array(cell.days))
    in_both, values = np.isfinite(cell.values) & np.isfinite(measured), cell.values.copy()
    for month in range(MONTHS_A_YEAR):
        in_month = calendar_month(months) == month
        overlap = in_month & in_both
        if overlap.sum() < FEWEST_DAYS:
            raise UnfitError("it has under three years of days in common with the cell")
        of_cell, of_station = np.quantile(cell.values[overlap], MATCHED), np.quantile(measured[overlap], MATCHED)
        if abs(np.median(of_station - of_cell)) > LARGEST_OFFSET:
            raise UnfitError(f"it is over {LARGEST_OFFSET} °C from the cell; check its unit and its name")
        values[in_month] += np.interp(values[in_month], of_cell, of_station - of_cell)
    first, last = Step.MONTH.year(months[in_both][[0, -1]])
    return Calibrated(replace(cell, values=values), (first, last))
