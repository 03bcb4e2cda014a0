"""Some cells' past, as it is taken apart, and their future, as it is put together."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from climops.core.arrays import annual_means, by_calendar_month, nanmean, window
from climops.core.forecast import Forecast
from climops.core.grid import Cells
from climops.core.periods import MONTHS_A_YEAR, calendar_month
from climops.models.cells import MONTHS_USED, NORMAL_MONTHS, smoothed_variance
from climops.models.request import GridRequest


@dataclass(frozen=True)
class Timeline:
    """The months that are fitted, and those that are forecast. `seen` says which past months the sample has."""

    past: range
    future: range
    seen: np.ndarray

    @classmethod
    def of(cls, request: GridRequest) -> Self:
        future = request.periods
        past = range(max(request.start, future.start - MONTHS_USED), future.start)
        return cls(past, future, np.isfinite(request.observed(past)).any(axis=0))

    @property
    def months(self) -> np.ndarray:
        return np.arange(self.past.start, self.future.stop)

    def split(self, drivers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The past and the future part of `[..., month]`."""
        return drivers[..., : len(self.past)], drivers[..., len(self.past) :]

    def yearly(self, monthly: np.ndarray) -> np.ndarray:
        """`[..., year]`: the means of the past, twelve months at a time, counted back from its end."""
        return annual_means(monthly[..., len(self.past) % MONTHS_A_YEAR : len(self.past)])

    def centred(self, drivers: np.ndarray) -> np.ndarray:
        """`[driver, month]` less each calendar month's mean, as the cells are, and zero in unseen past months."""
        past, _ = self.split(drivers)
        cycle = nanmean(by_calendar_month(np.where(self.seen, past, np.nan), self.past.start), axis=1)
        return (drivers - cycle[:, calendar_month(self.months)]) * np.r_[self.seen, np.ones(len(self.future))]


class Decomposition:
    """Causes are peeled off `residual` one after another, and each adds its forecast to `anomaly`.

    Attributes:
        cycle: `[cell, calendar month]`: the seasonal means.
        residual: `[cell, past month]`: what no cause has explained yet, and zero where nothing is known.
        weather: The residual after warming and the level alone. Its variance is that of the passing error.
        yearly_noise: `[cell, 1]`: the usual size of a year's weather.
        anomaly: `[cell, future month]`.
        lasting: `[cell, future month]`: the variance of the lasting error.
    """

    def __init__(self, cells: Cells, timeline: Timeline) -> None:
        values = window(cells.values, cells.start, timeline.past)
        self.timeline = timeline
        self.known = np.isfinite(values)
        self.cycle = nanmean(by_calendar_month(values, timeline.past.start), axis=1)
        self.residual = np.nan_to_num(values - self.cycle[:, calendar_month(np.array(timeline.past))])
        self.weather = self.residual
        self.yearly_noise = (
            np.sqrt((np.diff(timeline.yearly(self.residual)) ** 2).mean(axis=1, keepdims=True) / 2) + 1e-6
        )
        self.anomaly = np.zeros((len(values), len(timeline.future)))
        self.lasting = np.zeros_like(self.anomaly)

    def explain(self, drivers: np.ndarray, effects: np.ndarray) -> None:
        """Move `effects @ drivers` from the residual to the forecast: `[cell, driver] @ [driver, month]`."""
        past, future = self.timeline.split(drivers)
        self.residual = self.residual - effects @ past * self.known
        self.anomaly += effects @ future

    def forecast(self) -> Forecast:
        recent = self.timeline.past[-NORMAL_MONTHS:]
        squares = np.where(self.known, self.weather**2, np.nan)[:, -NORMAL_MONTHS:]
        variance = smoothed_variance(nanmean(by_calendar_month(squares, recent.start), axis=1))
        variance *= 1 + MONTHS_A_YEAR / self.timeline.seen.sum()  # the cycle is itself an estimate
        season = calendar_month(np.array(self.timeline.future))
        centre = self.anomaly + self._steadied_cycle()[:, season]
        return Forecast.normal(self.timeline.future, centre, variance[:, season], self.lasting)

    def _steadied_cycle(self) -> np.ndarray:
        """Each harmonic beyond the annual one is multiplied by `power / (power + what weather alone would give)`."""
        harmonics = np.fft.rfft(self.cycle)
        years = np.nan_to_num(by_calendar_month(self.weather, self.timeline.past.start))
        by_chance = (np.abs(np.fft.rfft(years)) ** 2).mean(axis=1) / years.shape[1]
        power = np.abs(harmonics) ** 2
        kept = power / (power + by_chance + 1e-12)
        kept[:, :2] = 1
        return np.fft.irfft(harmonics * kept, MONTHS_A_YEAR)
