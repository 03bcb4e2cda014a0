"""Random shocks in which one draw is one world: the globe's path, and places that vary together as they have before.

A place's shock is a mix of the globe's and of one shock for each past year, in the proportions of its own past
yearly changes. Two places then correlate as those changes did, and no matrix of all pairs is ever formed.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from climops.core.arrays import nanmean
from climops.core.forecast import Shocks, with_memory

GLOBE_YEARS = 64  # the globe's shocks are drawn for this many years, so that every product can share them
# Chosen by eye.
PATTERN_FLOOR = 0.3  # gaps are filled from patterns that are above this share of the largest that noise would show
FILLING_ROUNDS = 50


def globe_shocks(years: range, draws: int) -> Shocks:
    """The same for any first year and for the first of any number of draws, as long as the last year is the same."""
    shocks = Shocks.quasi_random(GLOBE_YEARS, draws)
    return Shocks(shocks.common, shocks.passing[:, : len(years)][:, ::-1])  # backwards, which has the same memory


@dataclass(frozen=True)
class Ties:
    """How each series' yearly changes hang together with the others'. The squares of a series' parts add up to 1.

    Attributes:
        globe: `[series]`: the correlation with the globe's changes.
        years: `[series, past year]`: what is left of each year's change.
        own: `[series]`: what the years that it lacks leave unknown.
    """

    globe: np.ndarray
    years: np.ndarray
    own: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, globe: np.ndarray) -> Self:
        """From `[series, year]` and `[year]`, both with gaps."""
        changes = _standardised(np.diff(np.vstack([globe, values])))
        changes = changes[:, np.isfinite(changes[1:]).any(axis=0)]
        filled = _with_gaps_filled(changes) / np.sqrt(max(changes.shape[1], 1))
        filled /= np.linalg.norm(filled, axis=1, keepdims=True).clip(1)
        direction = filled[0] / np.linalg.norm(filled[0]).clip(1e-9)
        with_globe = filled[1:] @ direction
        unknown = 1 - (filled[1:] ** 2).sum(axis=1)
        return cls(with_globe, filled[1:] - np.outer(with_globe, direction), np.sqrt(unknown.clip(0)))

    def shocks(self, years: range, draws: int, lasting_from_globe: np.ndarray) -> Shocks:
        """`passing = globe * the globe's + Σ years * a shock for each past year + own * its own`.

        A lasting error comes from the globe's as far as `lasting_from_globe`, `[series]`, says. The rest is a wrong
        local level. That is made of past weather, so it varies from place to place as the weather does.
        """
        rng, of_globe = np.random.default_rng(0), globe_shocks(years, draws)
        periods = len(years) + 1  # the first is for the lasting error
        by_past_year = rng.standard_normal((self.years.shape[1], periods, draws), "float32")
        local = np.tensordot(self.years.astype("float32"), by_past_year, axes=1)  # [series, period, draw]
        local += self.own.astype("float32")[:, None, None] * rng.standard_normal(local.shape, "float32")

        local_level = local[:, :1] / np.sqrt(1 - self.globe**2).clip(1e-6)[:, None, None]
        from_globe = lasting_from_globe[:, None, None]
        common = from_globe * of_globe.common + np.sqrt(1 - from_globe**2) * local_level
        passing = with_memory(local[:, 1:]) + self.globe.astype("float32")[:, None, None] * of_globe.passing
        return Shocks(common.astype("float32"), passing)


def _standardised(changes: np.ndarray) -> np.ndarray:
    """Each row with a mean of 0 and a variance of 1. One that never varies is unknown."""
    deviations = changes - nanmean(changes, axis=1)[:, None]
    spread = np.sqrt(nanmean(deviations**2, axis=1))[:, None]
    return deviations / np.where(spread > 1e-9, spread, np.nan)


def _with_gaps_filled(changes: np.ndarray) -> np.ndarray:
    """The years that a series lacks, from the series that move with it, by soft-thresholded singular values.

    Two places with no year in common are thus tied through any that overlap both.
    """
    is_gap, filled = np.isnan(changes), np.nan_to_num(changes)
    floor = PATTERN_FLOOR * np.sqrt(changes.shape).sum()
    gappy = is_gap.any(axis=1)
    for _ in range(FILLING_ROUNDS if gappy.any() else 0):
        squares, patterns = np.linalg.eigh(filled.T @ filled)
        kept = (1 - floor / np.sqrt(squares.clip(1e-12))).clip(0)
        filled[gappy] = np.where(is_gap[gappy], filled[gappy] @ ((patterns * kept) @ patterns.T), filled[gappy])
    return filled
