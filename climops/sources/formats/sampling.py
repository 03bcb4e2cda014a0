"""How a NetCDF variable samples time, in its own calendar, and whether that gives means of months."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from climops.core.errors import UnreadableError
from climops.core.periods import MONTHS_A_YEAR, Step, months_of
from climops.sources.formats import quantities

HOURS_A_DAY = 24
MONTH_HOURS = 730
ROUNDING_HOURS = 0.1  # times are often stored as fractions of a day


@dataclass(frozen=True)
class Sampling:
    """`steps` has a row for each time: its `month`, that month's length in `days`, and the `hours` since it began."""

    steps: pd.DataFrame

    @classmethod
    def of(cls, time: xr.DataArray) -> Self:
        parts = time.dt
        hours = (parts.day - 1) * HOURS_A_DAY + parts.hour + parts.minute / 60
        columns = {"month": months_of(parts.year, parts.month), "days": parts.days_in_month, "hours": hours}
        return cls(pd.DataFrame({name: column.values for name, column in columns.items()}))

    @property
    def months(self) -> np.ndarray:
        return self.steps.month.to_numpy()

    @property
    def most_in_a_month(self) -> int:
        return int(self._by_month.size().max())

    @property
    def months_apart(self) -> int:
        """Between the nearest two that it has."""
        gaps = np.diff(np.unique(self.months))
        return int(gaps.min()) if len(gaps) else 1

    @property
    def times_of_day(self) -> np.ndarray:
        return np.unique(self.steps.hours.round(1) % HOURS_A_DAY)

    @property
    def is_one_day_a_month(self) -> bool:
        return bool((self._by_month.max() - self._by_month.min() < HOURS_A_DAY).all())

    def whole_months(self) -> np.ndarray:
        """The months that have as many steps as this sampling gives a whole one."""
        count = self._by_month.size()
        interval = self._by_month.diff().median()
        is_daily_or_finer = interval <= HOURS_A_DAY + ROUNDING_HOURS and count.max() > 2
        if self.is_one_day_a_month:
            expected = count.max()
        elif is_daily_or_finer:
            expected = self.steps.groupby("month").days.first() * round(HOURS_A_DAY / interval)
        else:
            expected = count.mode().max()
        return count.index[count >= expected].to_numpy()

    @property
    def _by_month(self) -> pd.api.typing.SeriesGroupBy:
        return self.steps.drop_duplicates().groupby("month").hours  # final and preliminary data can share a time


def covers_the_day(times_of_day: np.ndarray) -> bool:
    """Whether readings at these hours are evenly spread, so that their mean is the day's."""
    gaps = np.diff(times_of_day, append=times_of_day[0] + HOURS_A_DAY)
    return len(times_of_day) > 1 and np.ptp(gaps) <= 2 * ROUNDING_HOURS


def clock(hours: np.ndarray) -> str:
    return ", ".join(f"{int(hour):02d}:{round(hour % 1 * 60):02d}" for hour in hours[:8])


def monthly_means(data: xr.DataArray, months: np.ndarray) -> xr.DataArray:
    """Of data from `netcdf.celsius`, dated by their first days. A month is preliminary if any of its steps is."""
    month = Sampling.of(data.time).months
    is_wanted = np.isin(month, months)
    first_days = Step.DAY.starting(month[is_wanted]).astype("datetime64[D]").astype("datetime64[s]")
    data = (data if is_wanted.all() else data.isel(time=is_wanted)).assign_coords(time=first_days)
    if data.indexes["time"].is_unique:
        return data
    flags = data.preliminary.groupby("time").any().values
    return data.groupby("time").mean(skipna=False, keep_attrs=True).assign_coords(preliminary=("time", flags))


def refuse_if_coarser_than_months(data: xr.DataArray, sampling: Sampling) -> None:
    """Bounds give the length of a step. Without them it is the distance to the next, unless the file says monthly."""
    if hours := data.attrs.get("step_hours"):
        months = round(hours / MONTH_HOURS)
    elif quantities.is_monthly(data):
        months = 1
    else:
        is_called_annual = re.search(r"(?i)annual|yearly", str(data.attrs.get("long_name", "")))
        months = MONTHS_A_YEAR if is_called_annual and len(set(sampling.months)) == 1 else sampling.months_apart
    if months > 1:
        held = "annual means" if months == MONTHS_A_YEAR else f"one step every {months} months"
        raise UnreadableError(f"it holds {held}, and monthly means or finer steps are needed")


def refuse_unless_means(data: xr.DataArray, sampling: Sampling) -> None:
    """Refuse readings that miss part of the day or month. `data` is from `netcdf.temperatures`."""
    attributes, hours = data.attrs, sampling.times_of_day
    methods, file_name = str(attributes.get("cell_methods", "")), attributes["file_name"].lower()
    step_type = str(attributes.get("GRIB_stepType", ""))
    is_by_hour_of_day = "mnth" in file_name  # the CDS's monthly means of each hour
    is_averaged = bool(attributes.get("step_hours") or re.search(r"time: *(mean|m..imum)", methods))
    is_point = bool(re.search(r"time: *point", methods))
    is_instant = (step_type == "instant" or is_point) and not is_averaged and not is_by_hour_of_day

    if sampling.most_in_a_month == 1:
        if (is_instant or is_by_hour_of_day) and (hours.any() or is_point):
            raise UnreadableError(f"it holds single hours, at {clock(hours)} once a month, not monthly means")
    elif sampling.is_one_day_a_month:
        is_lone_day = len(set(sampling.months)) == 1 and not is_by_hour_of_day and not step_type.startswith("avg")
        if is_instant or is_lone_day:
            raise UnreadableError("it holds single hours, from at most one day a month, not monthly means")
        _refuse_part_days(hours)
    elif len(hours) > 1:
        if not is_averaged:
            _refuse_part_days(hours)
    elif sampling.most_in_a_month > 2 and not is_averaged:  # two a month is how the grid paper samples ERA5
        # The CDS stamps its daily means at midnight, and marks them as instants too.
        is_reading = is_point or "steptype-instant" in file_name or (hours.any() and (is_instant or data.name == "t2m"))
        if is_reading:
            _refuse_part_days(hours)


def _refuse_part_days(hours: np.ndarray) -> None:
    if not covers_the_day(hours):
        raise UnreadableError(
            f"it holds readings at {clock(hours)} only, whose mean is not the day's; "
            "give daily or monthly means, or hours that are spread evenly over the day"
        )
