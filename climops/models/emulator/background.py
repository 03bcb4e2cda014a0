"""All that a scenario does to the climate apart from its CO2 and methane. None of it depends on the warming."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from fair.gas_cycle import calculate_alpha

from climops.models.emulator.gases import LONGEST_RESPONSE, Gases, airborne
from climops.sources.providers.fair.calibration import LAND, Calibration

CHLORINE = "equivalent_effective_stratospheric_chlorine"
BROMINE_AS_CHLORINE = 45
PPB_IN_A_PPT = 1e-3
AEROSOLS, CLOUDS = "aerosol_radiation_interactions", "aerosol_cloud_interactions"
SOOT, VAPOUR = "light_absorbing_particles_on_snow_and_ice", "stratospheric_water_vapour"


class Drivers(NamedTuple):
    """Each is `[year]`, but `forcing` is `[year, member]`. The last two are for the year's end, in ppb and W/m²."""

    ch4_emissions: np.ndarray
    ch4_stretch: np.ndarray
    n2o_excess: np.ndarray
    forcing: np.ndarray


def strength(calibration: Calibration, agents: Sequence[str]) -> np.ndarray:
    """`[member, agent]`: the factor on each agent's forcing."""
    adjustment = 1 + calibration.shared("tropospheric_adjustment", agents)
    return calibration.own("forcing_scale", agents) * adjustment * calibration.shared("forcing_efficacy", agents)


def side_effects(calibration: Calibration, species: Sequence[str]) -> np.ndarray:
    """`[member, species]`: the forcing for each unit of a species, through aerosols, ozone, soot and water vapour."""
    efficiencies = {
        AEROSOLS: calibration.own("erfari_radiative_efficiency", species) * (np.array(species) != CHLORINE),  # as FaIR
        "ozone": calibration.own("ozone_radiative_efficiency", species),
        SOOT: calibration.own("lapsi_radiative_efficiency", species),
        VAPOUR: calibration.own("h2o_stratospheric_factor", species),
    }
    return np.sum([strength(calibration, [agent]) * each for agent, each in efficiencies.items()], axis=0)


@dataclass(frozen=True)
class Background:
    """Its tables are `[year, species]` and its arrays `[year, member]`, over all the calibration's years."""

    calibration: Calibration
    ssp: str

    def drivers(self, years: slice, members: slice | np.ndarray) -> Drivers:
        return Drivers(
            ch4_emissions=self.emissions["ch4"].to_numpy()[years],
            ch4_stretch=self._ch4_stretch[years],
            n2o_excess=self._excess["n2o"].to_numpy()[years],
            forcing=self._forcing[years, members],
        )

    @property
    def emissions(self) -> pd.DataFrame:
        return self.calibration.emissions[self.ssp]

    def _having(self, flag: str) -> list[str]:
        return list(self.emissions.columns[self.calibration.shared(flag, list(self.emissions)) == 1])

    @cached_property
    def _excess(self) -> pd.DataFrame:
        """Concentrations above the preindustrial ones, at the end of each year."""
        names = [name for name in self._having("greenhouse_gas") if name != "ch4"]
        response = [self.calibration.shared(each, names) for each in ("g0", "g1", "iirf_0", "iirf_airborne")]
        gases = Gases.of(self.calibration, names)
        boxes = [gases.empty_boxes(len(names))]
        for emitted in self.emissions[names].to_numpy():
            stretch = calculate_alpha(airborne(boxes[-1]), 0, *response, 0, 0, 0, LONGEST_RESPONSE)
            boxes.append(gases.step(boxes[-1], emitted, stretch))
        excess = pd.DataFrame(gases.excess(np.array(boxes[1:])), self.emissions.index, names)

        chlorine, bromine, released = (
            self.calibration.shared(each, names) for each in ("cl_atoms", "br_atoms", "fractional_release")
        )
        baseline = self.calibration.shared("baseline_concentration", names)
        total = (excess + baseline) @ ((chlorine + BROMINE_AS_CHLORINE * bromine) * released)
        return excess.assign(**{CHLORINE: total - self.calibration.shared("baseline_concentration", [CHLORINE])})

    @cached_property
    def _pollutants(self) -> pd.DataFrame:
        """Emissions of the short-lived species, above the preindustrial ones."""
        names = self._having("aerosol_chemistry_from_emissions")
        return self.emissions[names] - self.calibration.shared("baseline_emissions", names)

    @cached_property
    def _ch4_stretch(self) -> np.ndarray:
        """`[year]`: the factor on methane's lifetime from the other species, as they are when the year begins."""
        species = self._pollutants.join(self._excess.shift(fill_value=0))
        sensitivity = self.calibration.shared("ch4_lifetime_chemical_sensitivity", list(species))
        return (1 + species.to_numpy() * sensitivity).prod(axis=1)

    @cached_property
    def _forcing(self) -> np.ndarray:
        calibration = self.calibration
        minor = [name for name in self._excess if name not in ("n2o", CHLORINE)]
        efficiency = calibration.shared("greenhouse_gas_radiative_efficiency", minor) * PPB_IN_A_PPT
        cleared = self.emissions[[LAND]].cumsum()
        albedo = calibration.shared("land_use_cumulative_emissions_to_forcing", [LAND])
        natural = calibration.natural.iloc[1:]
        # Each pair is some amounts, as `[year, species]`, and the forcing for each unit, as `[member, species]`.
        linear = [
            (self._excess[minor], efficiency * strength(calibration, minor)),
            (self._excess, side_effects(calibration, list(self._excess))),
            (self._pollutants, side_effects(calibration, list(self._pollutants))),
            (cleared, albedo * strength(calibration, ["land_use"])),
            (natural, strength(calibration, list(natural))),
        ]
        return sum((amounts.to_numpy() @ factors.T for amounts, factors in linear), self._cloud_forcing())

    def _cloud_forcing(self) -> np.ndarray:
        """`scale * log(1 + Σ shape * emissions)`, less its preindustrial value."""
        calibration, names = self.calibration, list(self._pollutants)
        shape = calibration.own("aci_shape", names).T
        now, before = self.emissions[names].to_numpy() @ shape, calibration.shared("baseline_emissions", names) @ shape
        scale = calibration.members["aci_scale"].to_numpy() * strength(calibration, [CLOUDS])[:, 0]
        return scale * (np.log1p(now) - np.log1p(before))
