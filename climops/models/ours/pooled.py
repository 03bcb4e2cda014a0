"""CO2 growth with heavy tails, from each series' own record and what all countries say about records.

A robust filter gives each series a long-run mean, a recent mean and a volatility, year by year. Two regressions
over all countries and past years then say how much of each lasts, and how wide the errors are:

    centre     = a mean + b (recent - mean) 0.8^(lead - 1) + c mean (lead - 1) / 10
    log(scale) = d + e log(volatility) + f log(lead)
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from climops.core.forecast import Forecast, student_shape
from climops.models.model import CheapModel
from climops.models.request import AnnualRequest

# Chosen by eye.
TAIL = 4  # Student's degrees of freedom
RECENT_GAIN, VOLATILITY_GAIN, FADE = 0.15, 0.05, 0.8
FIRST_VOLATILITY, LEAST_VOLATILITY = 0.04, 0.002
LASTING_SHARE = 0.1
MIN_YEARS = 8
MIN_POOL_MEGATONNES = 5  # below this, growth is mostly rounding
FITTED_LEADS = 10
# What the regressions say with no data, and what that is worth in observations. A lone series relies on it.
PRIOR_CENTRE, PRIOR_SCALE, PRIOR_MISS = np.array([0.9, 0.5, 0]), np.array([0, 1, 0]), 0.6
PRIOR_WEIGHT = 30

SPREADS_PER_MEAN_MISS = 1.25  # for a normal distribution


class Habit(NamedTuple):
    """What a series' growth has been like."""

    mean: np.ndarray
    recent: np.ndarray
    volatility: np.ndarray

    def at(self, series: np.ndarray, year: np.ndarray) -> "Habit":
        return Habit(*(part[series, year] for part in self))


def predict(request: AnnualRequest) -> Forecast:
    habits = robust_filter(request.values)
    past, lead, outcome = _past_cases(request, habits)
    centre_x, scale_x = _predictors(past, lead)

    effects = student_regression(centre_x, outcome, past.volatility)
    miss = np.abs(outcome - centre_x @ effects)
    scale_effects = ridge(scale_x, np.log(miss + 0.1 * past.volatility), np.ones(len(miss)), PRIOR_SCALE)
    median_miss = np.median(np.r_[miss / np.exp(scale_x @ scale_effects), np.full(PRIOR_WEIGHT, PRIOR_MISS)])

    latest = habits.at(np.arange(len(request.values))[:, None], (request.last - request.start).clip(0)[:, None])
    centre_x, scale_x = _predictors(latest, request.leads.clip(1))
    scale = median_miss / stdtrit(TAIL, 0.75) * np.exp(scale_x @ scale_effects)
    return Forecast(
        request.periods, centre_x @ effects, scale, np.full(scale.shape, LASTING_SHARE), student_shape(TAIL)
    )


def robust_filter(growth: np.ndarray) -> Habit:
    """Each part of the habit as `[series, year]`, from the years so far.

    With `n` years seen, and every surprise capped at two volatilities:

        mean       += (g - mean) / n
        recent     += (g - recent) * max(1 / n, 0.15)
        volatility += (1.25 |g - recent| + 0.002 - volatility) * max(1 / (n + 1), 0.05)

    The volatility's own cap is twice as far out.
    """
    habits = Habit(np.empty(growth.shape), np.empty(growth.shape), np.empty(growth.shape))
    mean, recent, count = np.zeros(len(growth)), np.zeros(len(growth)), np.zeros(len(growth))
    volatility = np.full(len(growth), FIRST_VOLATILITY)
    for year, value in enumerate(growth.T):
        seen = np.isfinite(value)
        count += seen
        cap = 2 * volatility
        surprise = np.where(seen, value - recent, 0)
        mean += np.where(seen, value - mean, 0).clip(-cap, cap) / count.clip(1)
        recent += surprise.clip(-cap, cap) * np.maximum(1 / count.clip(1), RECENT_GAIN)
        shown = SPREADS_PER_MEAN_MISS * np.minimum(np.abs(surprise), 2 * cap) + LEAST_VOLATILITY
        volatility += seen * (shown - volatility) * np.maximum(1 / (count + 1), VOLATILITY_GAIN)
        habits.mean[:, year] = mean
        habits.recent[:, year] = recent
        habits.volatility[:, year] = volatility
    return habits


def _past_cases(request: AnnualRequest, habits: Habit) -> tuple[Habit, np.ndarray, np.ndarray]:
    """The habit, lead and outcome of every past forecast that could have been made for the pool."""
    years = request.target.years
    size = request.history.panels["eia"].annual_of("co2", request.keys.series, years)
    in_pool = (np.isfinite(request.values).cumsum(axis=1) >= MIN_YEARS) & (size > MIN_POOL_MEGATONNES)
    leads = np.arange(1, FITTED_LEADS + 1)
    has_ended = np.arange(len(years))[:, None] + leads < len(years)  # [year, lead]
    series, year, position = np.nonzero(in_pool[..., None] & has_ended)
    lead = leads[position]
    outcome = request.observed(years)[series, year + lead]
    known = np.isfinite(outcome)
    return habits.at(series[known], year[known]), lead[known], outcome[known]


def _predictors(habit: Habit, lead: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`[..., predictor]` of the centre, and of the log scale. Beyond the fitted leads, the last one stands."""
    mean, recent, volatility, lead = np.broadcast_arrays(*habit, lead.clip(max=FITTED_LEADS))
    of_centre = [mean, (recent - mean) * FADE ** (lead - 1), mean * (lead - 1) / 10]
    of_scale = [np.ones(lead.shape), np.log(volatility), np.log(lead)]
    return np.stack(of_centre, axis=-1), np.stack(of_scale, axis=-1)


def student_regression(x: np.ndarray, y: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Effects under Student's errors, by reweighting each case with `(TAIL + 1) / (TAIL + z²) / scale²`."""
    effects = PRIOR_CENTRE
    for _ in range(6):
        z = (y - x @ effects) / scale
        effects = ridge(x, y, (TAIL + 1) / (TAIL + z**2) / scale**2, PRIOR_CENTRE)
    return effects


def ridge(x: np.ndarray, y: np.ndarray, weights: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """`prior + (xᵀWx + P)⁻¹ xᵀW (y - x prior)`, where `P` is the diagonal of 30 average cases' `xᵀWx`."""
    gram = (x.T * weights) @ x
    pull = np.diag(np.diag(gram) * PRIOR_WEIGHT / max(len(y), 1) + 1e-9)
    return prior + np.linalg.solve(gram + pull, (x.T * weights) @ (y - x @ prior))


POOLED = CheapModel("pooled", "Heavy-tailed growth, pooled across countries", predict)
