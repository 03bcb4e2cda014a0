"""CO2 growth with heavy tails, from each series' own record and what all countries say about records.

A robust filter gives each series a long-run mean, a recent mean and a volatility, year by year. One
regression over all countries and past years then says how much of each lasts, and how wide the errors are.
"""

import numpy as np
from scipy.special import stdtrit

from climops.core.forecast import Forecast, student_shape
from climops.models.base import Fit, Task

# Chosen by eye.
TAIL = 4  # Student's degrees of freedom
RECENT_GAIN, VOLATILITY_GAIN, FADE = 0.15, 0.05, 0.8
MIN_YEARS = 8
MIN_POOL_MEGATONNES = 5  # below this, growth is mostly rounding
FITTED_LEADS = 10
# What the regressions say with no data, and what that is worth in observations. A lone series relies on it.
PRIOR_CENTRE, PRIOR_SCALE, PRIOR_WEIGHT = np.array([0.9, 0.5, 0]), np.array([0, 1, 0]), 30


def pooled(task: Task, fit: Fit) -> Forecast:
    growth, years = task.values, range(task.start, task.start + task.values.shape[1])
    size = task.history.panels["eia"].of("co2", task.keys.series, years)
    state = _filter(growth)
    usable = (np.isfinite(growth).cumsum(axis=1) >= MIN_YEARS) & (size > MIN_POOL_MEGATONNES)
    row, column, lead = np.nonzero(
        usable[..., None] & (np.arange(FITTED_LEADS) + np.arange(len(years))[:, None] + 1 < len(years))
    )
    outcome = task.observed(years)[row, column + lead + 1]
    known = np.isfinite(outcome)
    outcome, past = outcome[known], state[:, row[known], column[known]]
    x, spread_x = _predictors(past, lead[known] + 1)
    volatility = past[2]

    effects = PRIOR_CENTRE
    for _ in range(6):  # a Student-t regression, by reweighting
        weights = (TAIL + 1) / (TAIL + ((outcome - x @ effects) / volatility) ** 2) / volatility**2
        effects = _ridge(x, outcome, weights, PRIOR_CENTRE)
    miss = np.abs(outcome - x @ effects)
    spread_effects = _ridge(spread_x, np.log(miss + 0.1 * volatility), np.ones(len(miss)), PRIOR_SCALE)
    typical = np.median(np.append(miss / np.exp(spread_x @ spread_effects), [0.6] * PRIOR_WEIGHT))

    latest = state[:, np.arange(len(growth)), (task.last - task.start).clip(0)][..., None]
    x, spread_x = _predictors(latest, task.leads.clip(1))
    scale = typical / stdtrit(TAIL, 0.75) * np.exp(spread_x @ spread_effects)
    return Forecast(task.periods, x @ effects, scale, np.full(scale.shape, 0.1), student_shape(TAIL))


def _filter(growth: np.ndarray) -> np.ndarray:
    """`[3, series, year]`: long-run mean, recent mean and volatility, each from the years so far."""
    state = np.empty((3, *growth.shape))
    mean, recent, count = np.zeros((3, len(growth)))
    volatility = np.full(len(growth), 0.04)
    for year, value in enumerate(growth.T):
        seen = np.isfinite(value)
        count += seen
        limit = 2 * volatility
        surprise = np.where(seen, value - recent, 0)
        mean += np.where(seen, value - mean, 0).clip(-limit, limit) / count.clip(1)
        recent += surprise.clip(-limit, limit) * np.maximum(1 / count.clip(1), RECENT_GAIN)
        shown = 1.25 * np.minimum(np.abs(surprise), 2 * limit) + 0.002
        volatility += seen * (shown - volatility) * np.maximum(1 / (count + 1), VOLATILITY_GAIN)
        state[:, :, year] = mean, recent, volatility
    return state


def _predictors(state: np.ndarray, lead: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the centre, and of the log spread. Beyond the fitted leads, the last one stands."""
    mean, recent, volatility, lead = np.broadcast_arrays(*state, lead.clip(max=FITTED_LEADS))
    centre = [mean, (recent - mean) * FADE ** (lead - 1), mean * (lead - 1) / 10]
    spread = [np.ones(lead.shape), np.log(volatility), np.log(lead)]
    return np.stack(centre, axis=-1), np.stack(spread, axis=-1)


def _ridge(x: np.ndarray, y: np.ndarray, weights: np.ndarray, prior: np.ndarray) -> np.ndarray:
    gram = (x.T * weights) @ x
    pull = np.diag(np.diag(gram) * PRIOR_WEIGHT / max(len(y), 1) + 1e-9)
    return prior + np.linalg.solve(gram + pull, (x.T * weights) @ (y - x @ prior))
