"""How heavy the tails of the published forecast are, judged from its own past errors."""

import numpy as np
from scipy.special import gammaln

from climops.core.forecast import student_shape

# The candidates are Student's distributions, and start level. Chosen by eye.
FREEDOM = np.array([4, 8, 100])
# Widths are set by the mean absolute error, so each is scaled to have that of a normal distribution.
_SIZE = np.sqrt(2 / FREEDOM) * (FREEDOM - 1) / 2 * np.exp(gammaln(FREEDOM / 2) - gammaln((FREEDOM + 1) / 2))
WILDEST = 8  # spreads. Beyond that it is bad data, and no tail.


def log_likelihoods(errors: np.ndarray) -> np.ndarray:
    """`[candidate, case]`, for errors in spreads."""
    freedom, size = FREEDOM[:, None], _SIZE[:, None]
    constant = gammaln((freedom + 1) / 2) - gammaln(freedom / 2) - np.log(np.pi * freedom) / 2 - np.log(size)
    return constant - (freedom + 1) / 2 * np.log1p((errors.clip(-WILDEST, WILDEST) / size) ** 2 / freedom)


def shape(log_likelihood: np.ndarray) -> np.ndarray:
    """A `Forecast.shape`: the candidates' quantiles, averaged by their likelihoods."""
    weights = np.exp(log_likelihood - log_likelihood.max())
    return np.average(_SHAPES, axis=0, weights=weights)


_SHAPES = np.array([size * student_shape(float(freedom)) for freedom, size in zip(FREEDOM, _SIZE, strict=True)])
