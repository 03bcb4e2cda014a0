"""One city's days, made from its hours if need be, without the codes and typos that a month's mean would hide."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.periods import Step, days_of
from climops.core.source_state import HeldBack
from climops.sources.formats import sampling
from climops.sources.formats.sampling import HOURS_A_DAY
from climops.sources.providers.cities.checks import CODES
from climops.sources.validation.screen import SERIES_COUNT, SERIES_SHARE

VARIABLES = ("tmean", "tmin", "tmax")
COLDEST_DAY, HOTTEST_DAY = -90, 60  # beyond what has been measured on Earth
SPIKE = 25  # °C from both neighbours, which is the limit in NOAA's checks of GHCN-Daily
NEARBY = 15  # values on each side
STATION_SHARE_OF_HOURS = 0.9  # a station misses some; a reanalysis should not

Columns = dict[str, np.ndarray]


class Record(NamedTuple):
    """`times` are in order. `values` has `lat`, `lon` and some of `VARIABLES`."""

    city: str
    times: np.ndarray
    values: Columns


def checked(record: Record, dropped: list[HeldBack], *, are_readings: bool, is_station: bool) -> Record:
    """With one row a day. Values that cannot be right become missing, and are named in `dropped`."""
    days = days_of(record.times)
    for variable in VARIABLES:
        if variable in record.values:
            dropped += _drop_wrong_values(record, variable, days)
    is_repeat = np.diff(days) == 0
    is_new_time = np.diff(record.times) > np.timedelta64(0, "s")
    if len(days) > 1 and (is_repeat & is_new_time).mean() > 1 / 3:
        return _from_hours(record, STATION_SHARE_OF_HOURS if is_station else 1)
    if is_repeat.any():
        day = Step.DAY.label(int(days[is_repeat.argmax()]))
        raise UnreadableError(f"{record.city} has {day} more than once; expected one row a day")
    if are_readings and (hours := np.unique(_hours(record.times))).all():
        raise UnreadableError(
            f"{record.city} has one reading a day, at {sampling.clock(hours)}, which is not the day's mean. If they "
            "are means, name the column tmean"
        )
    return record


def is_impossible(values: np.ndarray) -> np.ndarray:
    return (values < COLDEST_DAY) | (values > HOTTEST_DAY)


def _drop_wrong_values(record: Record, variable: str, days: np.ndarray) -> list[HeldBack]:
    values = record.values[variable]
    is_wrong = is_impossible(values)
    is_code = np.isin(values, CODES) if is_wrong.any() else is_wrong  # every code is an impossible value
    values[is_code] = np.nan
    is_wrong = is_wrong & ~is_code
    if is_wrong.mean() >= SERIES_SHARE and len(np.unique(values[is_wrong])) >= SERIES_COUNT:
        return []  # another unit. Its winters would pass for summers, so the rules must see all of it
    is_wrong |= _spikes(np.where(is_wrong, np.nan, values), days)
    if not is_wrong.any():
        return []
    first, count = is_wrong.argmax(), int(is_wrong.sum())
    day, more = Step.DAY.label(int(days[first])), f" (and {count - 1:,} more)" * (count > 1)
    reason = f"Dropped: {record.city} {variable} is {values[first]:g} °C on {day}, which cannot be right{more}."
    values[is_wrong] = np.nan
    return [HeldBack(period=day, series=record.city, reason=reason, waivable=False)]


def _spikes(values: np.ndarray, days: np.ndarray) -> np.ndarray:
    change = np.where(np.diff(days) <= 1, np.diff(values), np.nan)
    rise, fall = np.r_[np.nan, change], np.r_[-change, np.nan]
    is_spike = (np.minimum(rise, fall) >= SPIKE) | (np.maximum(rise, fall) <= -SPIKE)
    for at in np.flatnonzero(is_spike):  # a sound day between two typos looks like one
        usual = np.nanmedian(values[max(0, at - NEARBY) : at + NEARBY + 1])
        is_spike[at] = abs(values[at] - usual) > SPIKE / 2
    return is_spike


def _hours(times: np.ndarray) -> np.ndarray:
    return times.astype("datetime64[h]").astype("int64") % HOURS_A_DAY


def _from_hours(record: Record, share_needed: float) -> Record:
    """The mean of each day that has its usual hours. Only hourly readings also give a minimum and a maximum."""
    hourly = pd.DataFrame(record.values).groupby(record.times.astype("datetime64[h]").astype("datetime64[s]")).mean()
    hours = _hours(hourly.index.to_numpy())
    counts = np.bincount(hours)
    usual = np.flatnonzero(counts >= counts.max() / 2)
    if not sampling.covers_the_day(usual):
        raise UnreadableError(
            f"{record.city} has readings at {sampling.clock(usual)} only, whose mean is not the day's"
        )
    hourly = hourly[np.isin(hours, usual)]
    if len(usual) == HOURS_A_DAY and "tmean" in hourly:
        hourly = hourly.assign(tmin=hourly.get("tmin", hourly.tmean), tmax=hourly.get("tmax", hourly.tmean))
    by_day = hourly.groupby(hourly.index.normalize())
    days = by_day.agg({name: {"tmin": "min", "tmax": "max"}.get(name, "mean") for name in hourly})
    variables = [name for name in VARIABLES if name in days]
    days[variables] = days[variables].where(by_day[variables].count() >= share_needed * len(usual))
    return Record(record.city, days.index.to_numpy(), {name: days[name].to_numpy(copy=True) for name in days})
