"""FaIR, the IPCC's climate emulator: from emissions to global warming, for each member of its calibration.

The physics is the `fair` library's. Its own loop takes every gas through every step for every member, which costs
twenty seconds. Here only CO2 and methane, whose lifetimes depend on the warming, are stepped, and the past is run once.
The members' random weather is left out, so the result is the warming that is forced.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from climops.models.emulator.background import Background
from climops.models.emulator.members import Members, State
from climops.sources.providers.fair.calibration import FOSSIL, LAND, LAST_YEAR, Calibration

PREINDUSTRIAL = range(1850, 1901)
MOST_CO2 = 20_000  # Gt: about all the fossil fuel that there is, and well over twice what SSP5-8.5 burns by 2100


@dataclass(frozen=True)
class Emulator:
    """Some members at the end of the calibration's past.

    Attributes:
        rows: `[member]`: the position of each in the calibration. One can be there several times.
        past: `[year, member]`: °C above 1750.
    """

    calibration: Calibration
    backgrounds: Mapping[str, Background]
    rows: np.ndarray
    members: Members
    state: State
    past: np.ndarray

    @classmethod
    def after_the_past(cls, calibration: Calibration) -> Self:
        """With every member."""
        members = Members.of(calibration)
        backgrounds = {ssp: Background(calibration, ssp) for ssp in calibration.emissions}
        background = backgrounds["ssp245"]  # any would do
        years = slice(calibration.last_past_year + 1 - calibration.years.start)
        co2 = background.emissions[[FOSSIL, LAND]].sum(axis=1).to_numpy()[years, None]
        past, state = members.run(members.preindustrial(), co2, background.drivers(years, slice(None)))
        return cls(calibration, backgrounds, np.arange(past.shape[1]), members, state, past)

    @property
    def future(self) -> range:
        return range(self.calibration.last_past_year + 1, LAST_YEAR + 1)

    def with_members(self, rows: np.ndarray) -> Self:
        members, state = self.members.rows(rows), self.state.rows(rows)
        return replace(self, rows=self.rows[rows], members=members, state=state, past=self.past[:, rows])

    def emissions(self, ssp: str, species: str) -> np.ndarray:
        """`[future year, 1]`."""
        return self.calibration.emissions[ssp].loc[self.future.start :, [species]].to_numpy()

    def warming(self, ssp: str, fossil: np.ndarray | None = None) -> np.ndarray:
        """`[year, member]`: °C above 1850-1900, from the calibration's first year.

        Args:
            fossil: `[future year, member or 1]`: Gt of fossil CO2, in place of the scenario's. The run ends with it.
                A member has no warming from the year in which that adds up to more than `MOST_CO2`.
        """
        fossil = self.emissions(ssp, FOSSIL) if fossil is None else fossil
        is_beyond = fossil.cumsum(axis=0) > MOST_CO2
        co2 = np.where(is_beyond, 0, fossil) + self.emissions(ssp, LAND)[: len(fossil)]
        years = slice(len(self.past), len(self.past) + len(fossil))
        future, _ = self.members.run(self.state, co2, self.backgrounds[ssp].drivers(years, self.rows))
        return np.concatenate([self.past, np.where(is_beyond, np.nan, future)]) - self._preindustrial

    @cached_property
    def _preindustrial(self) -> np.ndarray:
        return self.past[np.array(PREINDUSTRIAL) - self.calibration.years.start].mean(axis=0)
