"""Reversible data preparation for the papers' models. Each learns its constants from the values it is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

POWERS = ("NO", "BC", "YJ")
BOX_COX_MARGIN = 0.01


class Transform(NamedTuple):
    apply: Callable[[np.ndarray], np.ndarray]
    undo: Callable[[np.ndarray], np.ndarray]


def growth_rates(levels: np.ndarray) -> np.ndarray:
    """`x[t] / x[t-1] - 1`."""
    if (levels <= 0).any():
        raise ValueError("growth rates need positive values; an anomaly crosses zero")
    return levels[1:] / levels[:-1] - 1


def compounded(last: float, rates: np.ndarray) -> np.ndarray:
    """`last * Π(1 + rates)`, up to each step."""
    return last * np.cumprod(1 + rates, axis=-1)


def z_score(training: np.ndarray) -> Transform:
    """`(x - mean) / spread`, for each column."""
    mean, spread = training.mean(axis=0), training.std(axis=0)
    spread = np.where(spread > 1e-12, spread, 1)
    return Transform(lambda values: (values - mean) / spread, lambda scores: scores * spread + mean)


def power(training: np.ndarray, kind: str) -> Transform:
    """None, Box-Cox or Yeo-Johnson. The Box-Cox offset comes from `training` alone."""
    from scipy import stats

    if kind == "NO":
        return Transform(lambda values: values, lambda values: values)
    if kind == "BC":
        offset = BOX_COX_MARGIN - min(training.min(), 0)
        exponent = stats.boxcox_normmax(training + offset, method="mle")
        return Transform(
            lambda values: special.boxcox(np.maximum(values + offset, BOX_COX_MARGIN / 10), exponent),
            lambda values: _inverse_box_cox(values, exponent) - offset,
        )
    exponent = stats.yeojohnson_normmax(training)

    def undo(values: np.ndarray) -> np.ndarray:
        above, below = (_inverse_box_cox(np.abs(values), each) - 1 for each in (exponent, 2 - exponent))
        return np.where(values >= 0, above, -below)

    return Transform(lambda values: stats.yeojohnson(values, exponent), undo)


def _inverse_box_cox(values: np.ndarray, exponent: float) -> np.ndarray:
    """A forecast can lie beyond the transform's range; it is then taken at the edge."""
    inside = np.where(exponent * values > -1, values, (1e-9 - 1) / (exponent or 1))
    return special.inv_boxcox(inside, exponent)


@dataclass(frozen=True)
class Preparation:
    """The tournament paper's: differencing or not, a power transform, then scaling."""

    differenced: bool
    power: str

    def __str__(self) -> str:
        return f"D{int(self.differenced)}-{self.power}"

    def learn(self, training: np.ndarray) -> Transform:
        """From values to the models' scale, and from that scale back to values, or to their differences."""

        def steps(values: np.ndarray) -> np.ndarray:
            return np.diff(values) if self.differenced else values

        bend, unbend = power(steps(training), self.power)
        scale, unscale = z_score(bend(steps(training)))
        return Transform(lambda values: scale(bend(steps(values))), lambda scores: unbend(unscale(scores)))


PREPARATIONS = tuple(Preparation(differenced, kind) for differenced in (False, True) for kind in POWERS)


def windows(values: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Each run of `length` values, and the value after it."""
    return np.lib.stride_tricks.sliding_window_view(values[:-1], length).copy(), values[length:]
