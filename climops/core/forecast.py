"""The one forecast type: a distribution for each series and period, and how its errors hang together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtrit

from climops.core.arrays import interpolated, window

WIDEST_SCORE = 4  # a shape is tabulated at evenly spaced normal scores, as far as this on both sides
QUANTILES = {"q05": 0.05, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q95": 0.95}
BANDS = ["mean", *QUANTILES]
OUTER_BAND = (0.05, 0.95)
EVEN_LEVELS = (np.arange(100) + 0.5) / 100  # their quantiles stand for the whole distribution
PASSING_MEMORY = 0.2  # correlation of the passing error from one period to the next; chosen by eye


def normal_scores(count: int) -> np.ndarray:
    return np.linspace(-WIDEST_SCORE, WIDEST_SCORE, count)


NORMAL_SCORES = normal_scores(161)
NORMAL_SHAPE = normal_scores(2)[None, None]


def student_shape(degrees_of_freedom: float) -> np.ndarray:
    return stdtrit(degrees_of_freedom, ndtr(NORMAL_SCORES))[None, None]


def shaped(shape: np.ndarray | None, z: np.ndarray) -> np.ndarray:
    """`shape(z)`. Both have three axes, of which the first two broadcast."""
    if shape is None:
        return z
    return interpolated(shape, (z + WIDEST_SCORE) * ((shape.shape[2] - 1) / (2 * WIDEST_SCORE)))


@dataclass(frozen=True)
class Shocks:
    """Standard normal values. `common` is `[series or 1, 1, draw]`, and `passing` is `[series or 1, period, draw]`."""

    common: np.ndarray
    passing: np.ndarray

    @classmethod
    def quasi_random(cls, periods: int, draws: int) -> Self:
        """For one series. Odds from 1,024 draws are good to about a point."""
        shocks = even_normals(periods + 1, draws)[None]
        return cls(shocks[:, :1], with_memory(shocks[:, 1:]))


def even_normals(count: int, draws: int) -> np.ndarray:
    """`[count, draw]`: independent standard normal values, which are spread more evenly than random ones."""
    from scipy.stats import qmc

    return ndtri(qmc.Sobol(count, rng=0).random(draws).T).astype("float32")


def with_memory(shocks: np.ndarray) -> np.ndarray:
    """Turn `[series, period, draw]`, in place, into an AR(1) process of the same variance."""
    for step in range(1, shocks.shape[1]):
        shocks[:, step] = PASSING_MEMORY * shocks[:, step - 1] + (1 - PASSING_MEMORY**2) ** 0.5 * shocks[:, step]
    return shocks


@dataclass(frozen=True)
class Forecast:
    """A value is `centre + scale * shape(z)` for a standard normal `z`.

    Attributes:
        periods: The years or months that it covers.
        centre: `[series, period]`, NaN where there is no forecast.
        scale: `[series, period]`, zero where the value is known.
        lasting: `[series, period]`: the share of the variance of `z` that all periods have in common, as they
            do a wrong trend. The rest is passing, like weather.
        shape: `[series or 1, period or 1, normal score]`, never falling. None for a normal distribution.
    """

    periods: range
    centre: np.ndarray
    scale: np.ndarray
    lasting: np.ndarray
    shape: np.ndarray | None = None

    @staticmethod
    def normal(periods: range, centre: ArrayLike, passing: ArrayLike, lasting: ArrayLike) -> Forecast:
        """From the variances of the passing and the lasting error: `scale² = passing + lasting`."""
        centre, passing, lasting = np.broadcast_arrays(np.atleast_2d(centre), passing, lasting)
        variance = passing + lasting + 1e-12
        return Forecast(periods, centre, np.sqrt(variance), lasting / variance)

    def standard_quantiles(self, levels: ArrayLike) -> np.ndarray:
        """`[series or 1, period or 1, level]`: `shape` at the given probabilities."""
        return shaped(self.shape, ndtri(np.asarray(levels, float))[None, None])

    def quantiles(self, levels: ArrayLike) -> np.ndarray:
        """`[series, period, level]`."""
        return self.centre[..., None] + self.scale[..., None] * self.standard_quantiles(levels)

    def outer_band(self) -> tuple[np.ndarray, np.ndarray]:
        """The 5% and the 95% quantile, each as `[series, period]`."""
        both = self.quantiles(OUTER_BAND)
        return both[..., 0], both[..., 1]

    @property
    def mean(self) -> np.ndarray:
        return self.centre + self.scale * self.standard_quantiles(EVEN_LEVELS).mean(axis=2)

    def odds_up_to(self, value: ArrayLike) -> np.ndarray:
        """`[series, period]`: `P(X <= value) = Φ(shape⁻¹((value - centre) / scale))`."""
        z = (np.asarray(value) - self.centre) / np.maximum(self.scale, 1e-12)
        if self.shape is not None:
            # Each step of the table is passed as far as `z` lies above its start.
            steps, past_start = np.diff(self.shape), z[..., None] - self.shape[..., :-1]
            passed = np.where(steps > 0, past_start / np.where(steps > 0, steps, 1), past_start >= 0).clip(0, 1)
            z = np.where(np.isnan(z), np.nan, WIDEST_SCORE * (2 * passed.mean(axis=2) - 1))
        return ndtr(z)

    def trajectories(self, count: int = 1024) -> np.ndarray:
        """`paths` for using each series on its own. All share their shocks, so never add up or count across series."""
        return self.paths(Shocks.quasi_random(len(self.periods), count))

    def paths(self, shocks: Shocks) -> np.ndarray:
        """`[series, period, draw]`, from `z[t] = √lasting * common + √(1 - lasting) * passing[t]`."""
        lasting = self.lasting[..., None].astype("float32")
        paths = shaped(self.shape, np.sqrt(lasting) * shocks.common + np.sqrt(1 - lasting) * shocks.passing)
        # In place, because the array can be hundreds of megabytes.
        paths *= self.scale[..., None].astype("float32")
        paths += self.centre[..., None].astype("float32")
        return paths

    def rows(self, rows: slice | np.ndarray | Sequence[int]) -> Self:
        shape = self.shape if self.shape is None or len(self.shape) == 1 else self.shape[rows]
        return replace(self, centre=self.centre[rows], scale=self.scale[rows], lasting=self.lasting[rows], shape=shape)

    def over(self, periods: range) -> Self:
        """The same forecast on other periods, with NaN where it says nothing."""
        shape = self.shape
        if shape is not None and shape.shape[1] > 1:
            shape = shape[:, (np.array(periods, int) - self.periods.start).clip(0, len(self.periods) - 1)]
        return replace(
            self,
            periods=periods,
            shape=shape,
            centre=window(self.centre, self.periods.start, periods),
            scale=window(self.scale, self.periods.start, periods),
            lasting=window(self.lasting, self.periods.start, periods),
        )

    def only(self, wanted: np.ndarray | bool) -> Self:
        """No forecast where `wanted` is false."""
        return replace(self, centre=np.where(wanted, self.centre, np.nan))

    def given(self, observed: np.ndarray) -> Self:
        """Certain wherever `observed` has a value."""
        known = np.isfinite(observed)
        return replace(
            self,
            centre=np.where(known, observed, self.centre),
            scale=np.where(known, 0, self.scale),
            lasting=np.where(known, 0, self.lasting),
        )

    def overruled(self, other: Forecast) -> Self:
        """`other` wherever it has a value, with the width of its 90% band but this forecast's shape."""
        known = np.isfinite(other.centre)
        scale = other.scale * other._standard_width() / self._standard_width()
        return replace(
            self,
            centre=np.where(known, other.centre, self.centre),
            scale=np.where(known, scale, self.scale),
            lasting=np.where(known, 0, self.lasting),
        )

    def _standard_width(self) -> np.ndarray:
        return np.ptp(self.standard_quantiles(OUTER_BAND), axis=2)
