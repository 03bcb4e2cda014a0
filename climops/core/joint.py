"""Random shocks in which one draw is one world: the globe's path, and places that vary together as they have before.

A place's shock is a mix of the globe's and of one shock for each past year, in the proportions of its own past
yearly changes. Two places then correlate as those changes did, and no matrix of all pairs is ever formed.
"""

import zlib
from dataclasses import dataclass
from functools import lru_cache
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
class Worlds:
    """How the errors of many series hang together. A *mix* is a series' share in each shock, and has a length of 1.

    Its first share is in the globe's shock. Then come those in each past year's, which all places have in common.
    The last stand for the years that the place lacks, and are in shocks of its own.

    Attributes:
        places: `[series]`: names.
        changes: `[series, past year]`, standardised, with gaps.
        globe_changes: `[past year]`, likewise.
        passing, lasting: `[series, shock]`: the mixes of the two parts of an error.
    """

    places: np.ndarray
    changes: np.ndarray
    globe_changes: np.ndarray
    passing: np.ndarray
    lasting: np.ndarray

    @classmethod
    def of(cls, places: np.ndarray, values: np.ndarray, globe: np.ndarray, lasting_from_globe: np.ndarray) -> Self:
        """From `[series, year]` and `[year]`, both with gaps.

        A lasting error comes from the globe's as far as `lasting_from_globe`, `[series]`, says. The rest is a wrong
        local level. That is made of past weather, so it varies from place to place as the weather does.
        """
        changes, (globe_changes,) = _standardised(np.diff(values)), _standardised(np.diff(globe[None]))
        passing, from_globe = _mixes(changes, globe_changes), lasting_from_globe[:, None]
        lasting = np.hstack([from_globe, np.sqrt(1 - from_globe**2) * _of_length_one(passing[:, 1:])])
        return cls(places, changes, globe_changes, passing, lasting)

    def followed_by(self, leaders: np.ndarray, values: np.ndarray, signs: np.ndarray) -> Self:
        """The same worlds for other series, each of which goes with one of these, as hot days do with warmth.

        Args:
            leaders: `[series]`: the row here that each goes with.
            values: `[series, year]`, over the same years.
            signs: `[series]`: 1 for one that rises with its leader, and -1 for one that falls.
        """
        changes, of_leader = _standardised(np.diff(values)), self.changes[leaders]
        correlation = nanmean(changes * of_leader, axis=1).clip(-1, 1)
        correlation = np.where(np.isnan(correlation), signs, correlation)[:, None]
        apart = _mixes(_standardised(changes - correlation * of_leader), self.globe_changes)
        passing = _of_length_one(correlation * self.passing[leaders] + np.sqrt(1 - correlation**2) * apart)
        lasting = signs[:, None] * self.lasting[leaders]
        return type(self)(self.places[leaders], changes, self.globe_changes, passing, lasting)

    def shocks(self, rows: np.ndarray, years: range, draws: int) -> Shocks:
        """A series gets the same ones whatever the other rows and the first year are."""
        sources = _sources(self.passing.shape[1], years, draws)
        return Shocks(self._mixed(rows, self.lasting, sources.common), self._mixed(rows, self.passing, sources.passing))

    def _mixed(self, rows: np.ndarray, mixes: np.ndarray, shocks: np.ndarray) -> np.ndarray:
        """`[series, period, draw]` from `[shock, period, draw]`."""
        shares, first_own = mixes[rows].astype("float32"), 1 + self.changes.shape[1]
        mixed = np.tensordot(shares[:, :first_own], shocks[:first_own], axes=1)
        own = np.tensordot(shares[:, first_own:], shocks[first_own:], axes=1)
        for row, place in enumerate(self.places[rows]):  # a place makes shocks its own by taking them in another order
            mixed[row] += np.roll(own[row], zlib.crc32(place.encode()), axis=1)
        return mixed


@lru_cache(maxsize=2)
def _sources(count: int, years: range, draws: int) -> Shocks:
    """The independent shocks that are mixed: the globe's, and then the local ones, drawn from the last year back."""
    of_globe = globe_shocks(years, draws)
    local = np.random.default_rng(0).standard_normal((1 + len(years), count - 1, draws), "float32").swapaxes(0, 1)
    passing = with_memory(local[:, 1:])[:, ::-1]
    return Shocks(np.vstack([of_globe.common, local[:, :1]]), np.vstack([of_globe.passing, passing]))


def _mixes(changes: np.ndarray, globe_changes: np.ndarray) -> np.ndarray:
    is_used = np.isfinite(changes).any(axis=0)
    filled = np.zeros((1 + len(changes), len(is_used)))
    filled[:, is_used] = _with_gaps_filled(np.vstack([globe_changes, changes])[:, is_used]) / np.sqrt(
        is_used.sum() or 1
    )
    filled /= np.linalg.norm(filled, axis=1, keepdims=True).clip(1)
    direction, known = filled[0] / np.linalg.norm(filled[0]).clip(1e-9), filled[1:]
    with_globe = known @ direction
    unknown = np.sqrt((1 - (known**2).sum(axis=1, keepdims=True)).clip(0))
    own = unknown * _of_length_one(np.nan_to_num(changes))
    return np.column_stack([with_globe, known - np.outer(with_globe, direction), own])


def _of_length_one(rows: np.ndarray) -> np.ndarray:
    """A row of zeros has no direction, so it gets equal shares."""
    rows = np.where(rows.any(axis=1, keepdims=True), rows, 1)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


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
