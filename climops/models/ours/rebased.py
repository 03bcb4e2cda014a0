"""Heat indices from past years' weather, moved to the warmth that the cities' own forecast expects.

    day = the same day of a past year + slope[month] * (level - that year's level)

A *level* is an annual mean without its year's weather. Each past year, at each of a few levels that stand for the
forecast's lasting error, gives one equally likely value of the index. Days that have been observed stay as they are.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from climops.core.arrays import interpolated, split_years
from climops.core.forecast import Forecast, normal_scores
from climops.core.indices import Index
from climops.core.panel import Panel
from climops.core.periods import Step
from climops.core.readings import COMMON_YEAR, Readings, measure, slot_lengths
from climops.models.heat_request import HeatRequest
from climops.models.model import CheapModel

# Chosen on half of the real daily series, where skill hardly depends on them.
YEARS_USED = 40
SMOOTHING_YEARS = 12  # the spread of the Gaussian weights of a level's local line
SEASONAL_SPREAD = 0.2  # how far a month's slope is expected to lie from the year's, which is 1

FEWEST_YEARS = 10
LEVEL_STEP = 0.3  # °C between the levels at which an index is worked out; it is interpolated in between
SHAPE_POINTS = 33
_EVEN_SCORES = ndtri((np.arange(7) + 0.5) / 7)
LASTING_ERRORS = _EVEN_SCORES / _EVEN_SCORES.std()


@dataclass(frozen=True)
class Rebased(Forecast):
    """A forecast that has taken in the observed days of a year that has begun."""


@dataclass(frozen=True)
class Weather:
    """Past years, each moved to a level of 0 °C.

    Attributes:
        readings: `[series, past year, slot]`, with no gaps.
        usual: `[series, calendar month]`: their mean.
        slopes: `[series, calendar month]`: how far each month moves with the level. They average 1.
        slot_months: `[slot]`.
    """

    readings: np.ndarray
    usual: np.ndarray
    slopes: np.ndarray
    slot_months: np.ndarray

    @classmethod
    def of(cls, index: Index, temperatures: Panel, is_usable: np.ndarray) -> Self:
        """From the newest years that are usable, `[series, year]`. A short record repeats its years."""
        newest_first = np.argsort(np.where(is_usable, -np.arange(is_usable.shape[1]), 1), axis=1)
        count = is_usable.sum(axis=1, keepdims=True).clip(max=YEARS_USED)
        years = np.take_along_axis(newest_first, np.arange(YEARS_USED) * count // YEARS_USED, axis=1)
        chosen = np.arange(len(years))[:, None], years

        readings = Readings.of(index, temperatures, temperatures.years)
        months, values = _months(temperatures, temperatures.years)[chosen], readings.values[chosen]
        values = np.where(np.isnan(values), months[..., readings.months].astype(values.dtype), values)
        levels = _smoothed(months.mean(axis=2), years)
        slopes = seasonal_slopes(months, levels)
        warmth = levels[..., None] * slopes[:, None]  # [series, past year, calendar month]
        values -= warmth.astype(values.dtype)[..., readings.months]
        return cls(values, (months - warmth).mean(axis=1), slopes, readings.months)

    def rows(self, rows: np.ndarray) -> Self:
        return replace(self, readings=self.readings[rows], usual=self.usual[rows], slopes=self.slopes[rows])

    def at(self, levels: np.ndarray) -> np.ndarray:
        """The readings at each series' level."""
        return self.readings + (self.slopes * levels[:, None]).astype(self.readings.dtype)[:, None, self.slot_months]

    def level_for(self, annual_means: np.ndarray, known_months: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The level at which the months that are still open bring each year to its mean, and the share of those.

        `annual_means` is `[series, year]`, and `known_months` is `[series, year, calendar month]`.
        """
        is_open = np.isnan(known_months)
        at_zero = np.where(is_open, self.usual[:, None], known_months).mean(axis=2)
        share = (is_open * self.slopes[:, None]).mean(axis=2)
        has_open = share > 0
        share[~has_open] = 1
        return np.where(has_open, (annual_means - at_zero) / share, annual_means), share


def predict(request: HeatRequest) -> Forecast | None:
    return request.driver and moved(request, request.driver.over(request.periods), LEVEL_STEP)


def moved(request: HeatRequest, annual: Forecast, level_step: float) -> Forecast:
    """`annual` is the forecast of the annual means."""
    centre, scale, lasting = (np.full(request.leads.shape, np.nan) for _ in range(3))
    shape = np.zeros((*request.leads.shape, SHAPE_POINTS), "float32")
    for index, rows, temperatures in request.batches():
        is_usable = np.isfinite(request.values[rows]) & np.isfinite(_months(temperatures, temperatures.years)).all(
            axis=2
        )
        has_enough = is_usable.sum(axis=1) >= FEWEST_YEARS
        if not has_enough.any():
            continue
        rows, temperatures = rows[has_enough], temperatures.rows(has_enough)
        keys = request.keys.iloc[rows]
        weather = Weather.of(index, temperatures, is_usable[has_enough])
        means = annual.rows(keys.temperature_row.to_numpy()).only(request.leads[rows] > 0)
        members = _members(index, keys.threshold.to_numpy(), weather, temperatures, means, level_step)
        part = _distribution(request.periods, members)
        centre[rows], scale[rows], lasting[rows], shape[rows] = part.centre, part.scale, part.lasting, part.shape
    return Rebased(request.periods, centre, scale, lasting, shape)


def _members(
    index: Index, thresholds: np.ndarray, weather: Weather, temperatures: Panel, means: Forecast, level_step: float
) -> np.ndarray:
    """`[series, year, past year, lasting error]`: the equally likely values. `means` forecasts the annual mean."""
    known, known_months = Readings.of(index, temperatures, means.periods), _months(temperatures, means.periods)
    level, open_share = weather.level_for(means.centre, known_months)
    lasting_spread = means.scale * np.sqrt(means.lasting) / open_share
    levels = level[..., None] + lasting_spread[..., None] * LASTING_ERRORS  # [series, year, lasting error]
    is_wanted = np.isfinite(levels).all(axis=2)
    has_begun = is_wanted & (np.isfinite(known.values).any(axis=2) | np.isfinite(known_months).any(axis=2))

    of_whole_years = np.where((is_wanted & ~has_begun)[..., None], levels, np.nan)
    members = _whole_years(index, thresholds, weather, of_whole_years, level_step)
    if index.is_sum:
        members *= (known.lengths.sum(axis=1) / 365)[:, None, None]
    for year in np.flatnonzero(has_begun.any(axis=0)):
        rows = np.flatnonzero(has_begun[:, year])
        own, is_open = weather.rows(rows), known.is_open[rows, year, None]
        for error in range(len(LASTING_ERRORS)):
            values = np.where(is_open, own.at(levels[rows, year, error]), known.values[rows, year, None])
            members[rows, year, :, error] = measure(index, values, thresholds[rows], known.lengths[year])
    return members


def _whole_years(
    index: Index, thresholds: np.ndarray, weather: Weather, levels: np.ndarray, level_step: float
) -> np.ndarray:
    """The members for years of 365 days of which nothing is known. All years share one table of levels."""
    (lengths,) = slot_lengths(index, range(COMMON_YEAR, COMMON_YEAR + 1))
    weather = replace(
        weather, readings=weather.readings[..., lengths > 0], slot_months=weather.slot_months[lengths > 0]
    )
    steps = levels.reshape(len(levels), 1, -1) / level_step
    lowest = np.floor(np.fmin.reduce(steps, axis=2, keepdims=True))
    step_count = int(np.fmax.reduce(steps - lowest, axis=None, initial=0)) + 2
    table = [
        measure(index, weather.at(level_step * (lowest.ravel() + step)), thresholds, lengths[lengths > 0])
        for step in range(step_count)
    ]
    members = interpolated(np.stack(table, axis=-1), steps - lowest)  # [series, past year, year and error]
    return members.reshape(len(levels), YEARS_USED, *levels.shape[1:]).swapaxes(1, 2)


def _distribution(years: range, members: np.ndarray) -> Forecast:
    ordered = np.sort(members.reshape(*members.shape[:2], -1), axis=2)
    count, scores = ordered.shape[2], normal_scores(SHAPE_POINTS)
    quantiles = interpolated(ordered, (ndtr(scores) * count - 0.5)[None, None])
    median, spread = quantiles[..., SHAPE_POINTS // 2], ordered.std(axis=2) + 1e-6
    # The members end at about three spreads. Beyond them the tails go on as a normal distribution's would.
    last_score = ndtri(1 - 0.5 / count)
    tails = scores - scores.clip(-last_score, last_score)
    shape = np.nan_to_num((quantiles - median[..., None]) / spread[..., None]) + tails
    return Forecast(years, median, spread, members.mean(axis=2).var(axis=2) / spread**2, shape)


def _months(temperatures: Panel, years: range) -> np.ndarray:
    """`[series, year, calendar month]`."""
    return split_years(temperatures.months(Step.MONTH.covering(years)))


def _smoothed(means: np.ndarray, years: np.ndarray) -> np.ndarray:
    """At each year, the value of the line that fits the years around it. Both are `[series, past year]`."""
    apart = years[:, None] - years[..., None]  # [series, year, the year that it looks at]
    weights = np.exp(-((apart / SMOOTHING_YEARS) ** 2) / 2)
    weights /= weights.sum(axis=2, keepdims=True)
    middle = (weights * apart).sum(axis=2, keepdims=True)
    spread = (weights * (apart - middle) ** 2).sum(axis=2, keepdims=True) + 1e-9
    return (weights * (1 - middle * (apart - middle) / spread) * means[:, None]).sum(axis=2)


def seasonal_slopes(months: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """`1 + Σ level * departure / (Σ level² + var(departure) / spread²)`, where `departure = month - year`."""
    departures = months - months.mean(axis=2, keepdims=True)
    departures -= departures.mean(axis=1, keepdims=True)
    levels = (levels - levels.mean(axis=1, keepdims=True))[..., None]
    pull = departures.var(axis=1) / SEASONAL_SPREAD**2 + 1e-9
    extra = (levels * departures).sum(axis=1) / ((levels**2).sum(axis=1) + pull)
    slopes = (1 + extra).clip(0.5, 2)
    return slopes / slopes.mean(axis=1, keepdims=True)


REBASED = CheapModel("rebased", "Past years' days, moved to the forecast of the annual mean", predict)
