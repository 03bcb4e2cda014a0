"""The one forecast type: a distribution for each series and period, and how its errors hang together."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtrit

NORMAL_SCORES = np.linspace(-4, 4, 161)
QUANTILES = {"q05": 0.05, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q95": 0.95}
EVEN_LEVELS = (np.arange(100) + 0.5) / 100
PASSING_MEMORY = 0.2  # correlation of the passing error from one period to the next; chosen by eye


def student_shape(degrees_of_freedom: float) -> np.ndarray:
    return stdtrit(degrees_of_freedom, ndtr(NORMAL_SCORES))[None]


@dataclass(frozen=True)
class Forecast:
    """A value is `centre + scale * shape(z)` for a standard normal `z`.

    Attributes:
        periods: Calendar years, or months for the grid.
        centre: `[series, period]`, NaN where there is no forecast.
        scale: `[series, period]`.
        lasting: The share of the variance of `z` that all periods have in common, such as a wrong trend.
        shape: `[series or 1, NORMAL_SCORES]`, rising. None for a normal distribution.
        detail: Whatever else the model found, for the report.
    """

    periods: range
    centre: np.ndarray
    scale: np.ndarray
    lasting: np.ndarray
    shape: np.ndarray | None = None
    detail: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def normal(cls, periods: range, centre: ArrayLike, passing: ArrayLike, lasting: ArrayLike) -> Self:
        """From the variances of the passing and the lasting error."""
        centre, passing, lasting = np.broadcast_arrays(np.atleast_2d(centre), passing, lasting)
        total = passing + lasting + 1e-12
        return cls(periods, centre, np.sqrt(total), lasting / total)

    def standard_quantiles(self, levels: ArrayLike) -> np.ndarray:
        """`shape` at the given probabilities, as `[series or 1, level]`."""
        z = ndtri(np.asarray(levels, float))
        return z[None] if self.shape is None else np.array([np.interp(z, NORMAL_SCORES, row) for row in self.shape])

    def quantiles(self, levels: ArrayLike) -> np.ndarray:
        """`[series, period, level]`."""
        return self.centre[..., None] + self.scale[..., None] * self.standard_quantiles(levels)[:, None]

    @property
    def mean(self) -> np.ndarray:
        return self.centre + self.scale * self.standard_quantiles(EVEN_LEVELS).mean(axis=1)[:, None]

    def odds_up_to(self, value: ArrayLike) -> np.ndarray:
        """The probability of at most `value`, as `[series, period]`."""
        z = (np.asarray(value) - self.centre) / np.maximum(self.scale, 1e-12)
        if self.shape is not None:
            shapes = np.broadcast_to(self.shape, (len(z), len(NORMAL_SCORES)))
            z = np.array([np.interp(row, shape, NORMAL_SCORES) for row, shape in zip(z, shapes, strict=True)])
        return ndtr(z)

    def trajectories(self, count: int = 1024, seed: int = 0) -> np.ndarray:
        """`[series, period, draw]`. All series share their shocks, so use each series on its own.

        The shocks are quasi-random, which makes odds from 1,024 draws good to about a point.
        """
        from scipy.stats import qmc

        shocks = ndtri(qmc.Sobol(len(self.periods) + 1, rng=seed).random(count).T).astype("float32")
        common, passing = shocks[0], shocks[1:]
        for step in range(1, len(passing)):
            passing[step] = PASSING_MEMORY * passing[step - 1] + (1 - PASSING_MEMORY**2) ** 0.5 * passing[step]
        centre, scale, lasting = (a[..., None].astype("float32") for a in (self.centre, self.scale, self.lasting))
        z = np.sqrt(lasting) * common + np.sqrt(1 - lasting) * passing
        if self.shape is not None:
            shapes = np.broadcast_to(self.shape, (len(z), len(NORMAL_SCORES)))
            z = np.array([np.interp(row, NORMAL_SCORES, shape) for row, shape in zip(z, shapes, strict=True)])
        z *= scale
        z += centre
        return z

    def rows(self, rows: slice | np.ndarray | Sequence[int]) -> Self:
        shape = self.shape if self.shape is None or len(self.shape) == 1 else self.shape[rows]
        return replace(self, centre=self.centre[rows], scale=self.scale[rows], lasting=self.lasting[rows], shape=shape)

    def over(self, periods: range) -> Self:
        """The same forecast on other periods, with NaN where it says nothing."""
        centre, scale, lasting = (
            window(a, self.periods.start, periods) for a in (self.centre, self.scale, self.lasting)
        )
        return replace(self, periods=periods, centre=centre, scale=scale, lasting=lasting)

    def given(self, observed: np.ndarray) -> Self:
        """Certain wherever `observed` has a value."""
        known = np.isfinite(observed)
        centre, scale = np.where(known, observed, self.centre), np.where(known, 0, self.scale)
        return replace(self, centre=centre, scale=scale, lasting=np.where(known, 0, self.lasting))

    def overruled(self, other: "Forecast") -> Self:
        """`other` wherever it has a value, with the width of its 90% band but this forecast's shape."""
        known = np.isfinite(other.centre)
        width, own_width = (np.ptp(each.standard_quantiles([0.05, 0.95]), axis=1)[:, None] for each in (other, self))
        scale = np.where(known, other.scale * width / own_width, self.scale)
        return replace(
            self,
            centre=np.where(known, other.centre, self.centre),
            scale=scale,
            lasting=np.where(known, 0, self.lasting),
        )


def window(values: np.ndarray, start: int, periods: range) -> np.ndarray:
    """Columns `periods` of an array whose first column is period `start`, padded with NaN."""
    result = np.full((len(values), len(periods), *values.shape[2:]), np.nan, values.dtype)
    low, high = max(start, periods.start), min(start + values.shape[1], periods.stop)
    if low < high:
        result[:, low - periods.start : high - periods.start] = values[:, low - start : high - start]
    return result
