"""GDP growth as it is known at an origin. One edition of the IMF's outlook is enough."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from climops.core.arrays import last_known
from climops.core.periods import MONTHS_A_YEAR, Step
from climops.models.ours.pooled.habit import Habit, robust_filter
from climops.models.request import AnnualRequest

# Chosen by eye. The IMF's forecasts run high, by more the further ahead they look.
OPTIMISM, OPTIMISM_A_YEAR, YEARS_FORECAST = 0.004, 0.002, 5
AS_GOOD_AS_KNOWN = 2  # months before a year's end; October's figure does as well as the outturn
MIN_YEARS = 3
GROUP_COVER = 0.9  # the share of a group's emissions whose GDP has to be known


@dataclass(frozen=True)
class Economy:
    """Each array is `[series, year]`, from the request's first year to its last period.

    Attributes:
        growth: As a fraction, less the usual optimism. The IMF's last forecast stands for the years after it.
        doubt: 0 for a year that is as good as known, rising to 1 for one that is a year further off.
    """

    growth: np.ndarray
    doubt: np.ndarray
    habits: Habit

    @classmethod
    def of(cls, request: AnnualRequest) -> Self:
        """`growth = the IMF's - doubt * (0.004 + 0.002 * years ahead)`, up to five years ahead."""
        years = range(request.start, max(request.periods.stop, request.target.years.stop))
        given, edition = _given(request, years)
        months_ahead = Step.YEAR.last_month(np.array(years)) - edition - AS_GOOD_AS_KNOWN
        years_ahead = (months_ahead / MONTHS_A_YEAR).clip(0, YEARS_FORECAST)
        doubt = years_ahead.clip(max=1)
        growth = given - doubt * (OPTIMISM + OPTIMISM_A_YEAR * years_ahead)
        return cls(growth, doubt, robust_filter(growth))

    def covers(self, series: np.ndarray, year: np.ndarray, lead: np.ndarray) -> np.ndarray:
        """Whether GDP can inform a forecast from each year, given by its position."""
        return np.isfinite(self.growth[series, year + lead]) & (self.habits.years[series, year] >= MIN_YEARS)


def _given(request: AnnualRequest, years: range) -> tuple[np.ndarray, np.ndarray]:
    """The newest figure for each series and year, and the month of its edition."""
    editions = request.history.editions.get("weo")
    if editions is None:
        unknown = np.full((len(request.keys), len(years)), np.nan)
        return unknown, unknown
    percent, edition = editions.newest(request.keys.series, years)
    is_forecast = np.array(years) > Step.MONTH.year(edition)
    is_abandoned = is_forecast & (edition < editions.rows.edition.max() - MONTHS_A_YEAR)  # as Syria's was
    growth = np.where(is_abandoned, np.nan, percent / 100)
    carried = pd.DataFrame(np.where(is_forecast, growth, np.nan)).ffill(axis=1).to_numpy()
    growth = np.where(np.isnan(growth), carried, growth)
    edition = pd.DataFrame(edition).ffill(axis=1).to_numpy(copy=True)
    _fill_in_groups(request, growth, edition)
    return growth, edition


def _fill_in_groups(request: AnnualRequest, growth: np.ndarray, edition: np.ndarray) -> None:
    """A group grows as its members do, weighted by their last known emissions."""
    series = pd.Index(request.keys.series)
    size = last_known(request.history.panels["eia"].annual_of("co2", request.keys.series, request.target.years))
    for name, members in request.history.groups.items():
        row, rows = series.get_loc(name), series.get_indexer(members)
        shares = np.nan_to_num(size[rows] / np.nansum(size[rows]).clip(1e-9))
        cover = shares @ np.isfinite(growth[rows])
        growth[row] = shares @ np.nan_to_num(growth[rows]) / np.where(cover >= GROUP_COVER, cover, np.nan)
        edition[row] = np.fmax.reduce(edition[rows])
