"""Regressions, over all countries and past years, of CO2 growth on a series' habit and on its GDP.

    centre     = a mean + b (recent - mean) fade + c mean (lead - 1) / 10,   fade = 0.8^(lead - 1)
    log(scale) = d + e log(volatility) + f log(lead)

With GDP, whose own habit is written with a G, the centre also has

    g (GDP - G recent) + h G recent + i G mean + j

It is fitted on GDP as it turned out, and applied to GDP as it is forecast.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from climops.models.ours.pooled.economy import Economy
from climops.models.ours.pooled.habit import Habit
from climops.models.request import AnnualRequest

# Chosen by eye.
TAIL = 4  # Student's degrees of freedom
FADE = 0.8
MIN_YEARS = 8
MIN_POOL_MEGATONNES = 5  # below this, growth is mostly rounding
FITTED_LEADS = 10
WILDEST_GDP_SURPRISE = 0.15
FORECAST_GDP_WORTH = 0.5  # a forecast of GDP narrows the spread by this share of what its outturn would
# What the regressions say with no data, and what that is worth in observations. A lone series relies on it.
PRIOR_CENTRE = np.array([0.9, 0.5, 0, 0.6, 0.45, -0.45, 0])  # a, b, c, and then g to j
PRIOR_SCALE, PRIOR_MISS = np.array([0, 1, 0]), 0.6
PRIOR_WEIGHT = 30

HABIT_TERMS = 3


class Predictors(NamedTuple):
    """The first two are `[..., predictor]`."""

    centre: np.ndarray
    scale: np.ndarray
    volatility: np.ndarray


@dataclass(frozen=True)
class Regression:
    """It uses as many of the centre's predictors as it has effects."""

    centre_effects: np.ndarray
    scale_effects: np.ndarray
    scale_factor: float

    @classmethod
    def fitted(cls, x: Predictors, outcome: np.ndarray, terms: int) -> Self:
        centre_effects = student_regression(x.centre[:, :terms], outcome, x.volatility, PRIOR_CENTRE[:terms])
        miss = np.abs(outcome - x.centre[:, :terms] @ centre_effects)
        scale_effects = ridge(x.scale, np.log(miss + 0.1 * x.volatility), np.ones(len(miss)), PRIOR_SCALE)
        median_miss = np.median(np.r_[miss / np.exp(x.scale @ scale_effects), np.full(PRIOR_WEIGHT, PRIOR_MISS)])
        return cls(centre_effects, scale_effects, median_miss / stdtrit(TAIL, 0.75))

    def apply(self, x: Predictors) -> tuple[np.ndarray, np.ndarray]:
        centre = x.centre[..., : len(self.centre_effects)] @ self.centre_effects
        return centre, self.scale_factor * np.exp(x.scale @ self.scale_effects)


@dataclass(frozen=True)
class GrowthModel:
    """Both regressions. Years are given by their positions from the request's first."""

    economy: Economy
    on_habit: Regression
    on_gdp: Regression

    @classmethod
    def fitted(cls, request: AnnualRequest, habits: Habit, longest_lead: int = FITTED_LEADS) -> Self:
        economy = Economy.of(request)
        series, year, lead, outcome = _past_cases(request, habits, longest_lead)
        x, has_gdp = _predictors(habits, economy, series, year, lead), economy.covers(series, year, lead)
        with_gdp = Predictors(*(part[has_gdp] for part in x))
        on_gdp = Regression.fitted(with_gdp, outcome[has_gdp], len(PRIOR_CENTRE))
        return cls(economy, Regression.fitted(x, outcome, HABIT_TERMS), on_gdp)

    def forecast(self, habits: Habit, year: np.ndarray, lead: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The centre and the scale, `lead` years after `year`. All four are `[series, case]`, or broadcast to it."""
        series, year, lead = np.broadcast_arrays(np.arange(len(habits.mean))[:, None], year, lead)
        lead = lead.clip(max=self.economy.growth.shape[1] - 1 - year)
        x, has_gdp = _predictors(habits, self.economy, series, year, lead), self.economy.covers(series, year, lead)
        (centre, scale), (gdp_centre, gdp_scale) = self.on_habit.apply(x), self.on_gdp.apply(x)
        worth = 1 - (1 - FORECAST_GDP_WORTH) * self.economy.doubt[series, year + lead]
        return np.where(has_gdp, gdp_centre, centre), np.where(has_gdp, scale + worth * (gdp_scale - scale), scale)


def _past_cases(request: AnnualRequest, habits: Habit, longest_lead: int) -> tuple[np.ndarray, ...]:
    """The series, year, lead and outcome of every past forecast that could have been made for the pool."""
    years = request.target.years
    size = request.history.panels["eia"].annual_of("co2", request.keys.series, years)
    is_group = request.keys.series.isin(request.history.groups).to_numpy()[:, None]
    in_pool = (habits.years[:, : len(years)] >= MIN_YEARS) & (size > MIN_POOL_MEGATONNES) & ~is_group
    leads = np.arange(1, longest_lead + 1)
    has_ended = np.arange(len(years))[:, None] + leads < len(years)  # [year, lead]
    series, year, position = np.nonzero(in_pool[..., None] & has_ended)
    lead = leads[position]
    outcome = request.observed(years)[series, year + lead]
    return tuple(part[np.isfinite(outcome)] for part in (series, year, lead, outcome))


def _predictors(habits: Habit, economy: Economy, series: np.ndarray, year: np.ndarray, lead: np.ndarray) -> Predictors:
    """Beyond the fitted leads, the last one stands."""
    co2, gdp = habits.at(series, year), economy.habits.at(series, year)
    gdp_surprise = (economy.growth[series, year + lead] - gdp.recent).clip(-WILDEST_GDP_SURPRISE, WILDEST_GDP_SURPRISE)
    lead = lead.clip(1, FITTED_LEADS)
    fade, ones = FADE ** (lead - 1), np.ones(lead.shape)
    of_habit = [co2.mean, (co2.recent - co2.mean) * fade, co2.mean * (lead - 1) / 10]
    of_gdp = [gdp_surprise, gdp.recent, gdp.mean, ones]
    of_scale = [ones, np.log(co2.volatility), np.log(lead)]
    return Predictors(np.stack([*of_habit, *of_gdp], axis=-1), np.stack(of_scale, axis=-1), co2.volatility)


def student_regression(x: np.ndarray, y: np.ndarray, scale: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Effects under Student's errors, by reweighting each case with `(TAIL + 1) / (TAIL + z²) / scale²`."""
    effects = prior
    for _ in range(6):
        z = (y - x @ effects) / scale
        effects = ridge(x, y, (TAIL + 1) / (TAIL + z**2) / scale**2, prior)
    return effects


def ridge(x: np.ndarray, y: np.ndarray, weights: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """`prior + (xᵀWx + P)⁻¹ xᵀW (y - x prior)`, where `P` is the diagonal of 30 average cases' `xᵀWx`."""
    weighted = x.T * weights
    gram = weighted @ x
    pull = np.diag(np.diag(gram) * PRIOR_WEIGHT / max(len(y), 1) + 1e-9)
    return prior + np.linalg.solve(gram + pull, weighted @ (y - x @ prior))
