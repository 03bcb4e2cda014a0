"""A regression of yearly values whose errors are weather on a slowly wandering level."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from climops.core.forecast import PASSING_MEMORY


class Drift(NamedTuple):
    """The candidate sizes of the level's wandering, in weather variances, and the years that it takes to forget."""

    variances: Sequence[float] = (0,)
    years: float = 30


class Regression(NamedTuple):
    """The fit.

    Attributes:
        effects: `[predictor]`.
        level: `[year]`: the fitted value without weather, for unobserved years too.
        level_variance: `[year]`.
        weather_variance: Of a year about its level.
    """

    effects: np.ndarray
    level: np.ndarray
    level_variance: np.ndarray
    weather_variance: float


def regress(x: np.ndarray, y: np.ndarray, drift: Drift) -> Regression:
    """`y = x @ effects + drift + weather`, averaged over the sizes of drift by their likelihoods.

    `x` is `[year, predictor]`. Years with a NaN in `x` or `y` are predicted, not fitted.
    """
    known = np.flatnonzero(np.isfinite(y) & np.isfinite(x).all(axis=1))
    fits, log_likelihoods = zip(*(_with_drift(x, y, known, each, drift.years) for each in drift.variances), strict=True)
    weights = np.exp(np.array(log_likelihoods) - max(log_likelihoods))
    return Regression._make(np.average(part, axis=0, weights=weights) for part in zip(*fits, strict=True))


def _with_drift(
    x: np.ndarray, y: np.ndarray, known: np.ndarray, drift_variance: float, drift_years: float
) -> tuple[Regression, float]:
    """Generalised least squares, and its restricted log likelihood.

    Between years `d` apart the errors' covariance is `weather_variance * (D + W)`, where the drift has
    `D = drift_variance * exp(-d / drift_years)` and the weather `W = 0.2^d`. With `C = D + W` over the known years:

        effects = (xᵀ C⁻¹ x)⁻¹ xᵀ C⁻¹ y
        level   = x effects + D C⁻¹ (y - x effects)
    """
    years_apart = np.abs(np.arange(len(x))[:, None] - known)  # [year, known year]
    drift = drift_variance * np.exp(-years_apart / drift_years)
    covariance = cho_factor(drift[known] + PASSING_MEMORY ** years_apart[known])
    known_x, known_y = x[known], y[known]
    freedom = len(known) - x.shape[1]

    weighted_x = cho_solve(covariance, known_x)
    ridge = 1e-6 * np.eye(x.shape[1])  # an absent predictor is all zeros
    effects_covariance = np.linalg.inv(known_x.T @ weighted_x + ridge)
    effects = effects_covariance @ weighted_x.T @ known_y
    residual = known_y - known_x @ effects
    weather_variance = residual @ cho_solve(covariance, residual) / freedom + 1e-12

    gain = cho_solve(covariance, drift.T).T
    leverage = x - gain @ known_x
    from_drift = drift_variance - (gain * drift).sum(axis=1)
    from_effects = (leverage @ effects_covariance * leverage).sum(axis=1)
    level = x @ effects + gain @ residual

    triangle, _ = covariance
    log_likelihood = (
        -freedom / 2 * np.log(weather_variance)
        - np.log(np.diag(triangle)).sum()
        + np.linalg.slogdet(effects_covariance).logabsdet / 2
    )
    return Regression(effects, level, weather_variance * (from_drift + from_effects), weather_variance), log_likelihood
