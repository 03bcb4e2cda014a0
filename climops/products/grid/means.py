"""Means over whole years, of cells and of regions, and how sure they are."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from climops.core.arrays import nanmean, split_years, window
from climops.core.forecast import Forecast
from climops.core.grid import Cells
from climops.core.panel import MONTHS_TO_FILL_A_YEAR
from climops.core.periods import MONTHS_A_YEAR, Month, Step
from climops.models.cells import MONTHS_USED, Normal
from climops.models.request import RECENT_YEARS

# A first guess, which the hindcast rescales: each year of lead adds this share of the variance over `SLOW_YEARS`.
YEARLY_DRIFT, SLOW_YEARS = 0.15, 10


class Mean(NamedTuple):
    """Each row's mean anomaly over some years. Its variance is `of_globe + widening² * local`."""

    centre: np.ndarray
    of_globe: float
    local: np.ndarray

    def spread(self, widening: float) -> np.ndarray:
        return np.sqrt(self.of_globe + widening**2 * self.local)


class Sums(NamedTuple):
    """Some cells' part in the regional means, as `[region, year]`: `Σ area * anomaly`, and `Σ area`."""

    weighted: np.ndarray
    area: np.ndarray

    @classmethod
    def of(cls, areas: sparse.csc_array, anomaly: np.ndarray) -> Self:
        return cls(areas @ np.nan_to_num(anomaly), areas @ np.isfinite(anomaly).astype(float))

    def means(self) -> np.ndarray:
        """For the years in which over half of a region is known."""
        is_known = self.area > self.area.max(axis=1, keepdims=True) / 2
        return self.weighted / np.where(is_known, self.area, np.nan)


@dataclass(frozen=True)
class Years:
    """Annual anomalies from the normal, observed and then forecast.

    Attributes:
        anomaly: `[cell or region, year]`, over the years of `globe`.
        first_open: The first month that is forecast.
    """

    anomaly: np.ndarray
    globe: Forecast
    first_open: Month

    @staticmethod
    def span(months: range, first_month: Month) -> range:
        """The years that are kept for a forecast of `months`, on a grid that begins with `first_month`."""
        earliest = Month(months.start - MONTHS_USED + MONTHS_A_YEAR)
        return range(max(first_month.year, earliest.year), Month(months[-1]).year + 1)

    @classmethod
    def of(cls, cells: Cells, forecast: Forecast, globe: Forecast) -> Self:
        """A cell that has no forecast has no past either."""
        monthly = window(cells.values, cells.start, Step.MONTH.covering(globe.periods))
        monthly[:, -len(forecast.periods) :] = forecast.mean
        monthly[np.isnan(forecast.centre[:, 0])] = np.nan
        return cls(yearly(monthly, Normal.of(cells)), globe, Month(forecast.periods.start))

    def by_region(self, sums: Sums) -> Self:
        return replace(self, anomaly=sums.means())

    def mean(self, span: range) -> Mean:
        """The local weather is each row's yearly change less the globe's. A year's observed months have none left."""
        start, globe = self.globe.periods.start, self.globe.over(span)
        recent = range(self.first_open.year - RECENT_YEARS, self.first_open.year)
        apart = window(self.anomaly - np.nan_to_num(self.globe.centre), start, recent)
        weather, slow = (nanmean((apart[:, years:] - apart[:, :-years]) ** 2, axis=1) / 2 for years in (1, SLOW_YEARS))
        lead = ((Step.YEAR.last_month(np.array(span)) + 1 - self.first_open) / MONTHS_A_YEAR).clip(0)
        local = weather * lead.clip(max=1).mean() / len(span) + np.fmax(weather, slow) * YEARLY_DRIFT * lead.mean()

        variance, lasting = np.nan_to_num([globe.scale**2, globe.lasting])
        of_globe = np.sqrt(variance * lasting).mean() ** 2 + (variance * (1 - lasting)).mean() / len(span)
        return Mean(window(self.anomaly, start, span).mean(axis=1), of_globe, local)


def yearly(monthly: np.ndarray, normal: Normal) -> np.ndarray:
    """`[cell, year]`: the anomalies of those whole years of `[cell, month]` that lack at most two months."""
    anomaly = split_years(monthly) - normal.mean[:, None]
    return np.where(np.isfinite(anomaly).sum(axis=2) >= MONTHS_TO_FILL_A_YEAR, nanmean(anomaly, axis=2), np.nan)


def globe_over(driver: Forecast | None, years: range) -> Forecast:
    """The global forecast, or one that says nothing."""
    return driver.over(years) if driver else Forecast.normal(years, np.zeros(len(years)), 0, 0)
