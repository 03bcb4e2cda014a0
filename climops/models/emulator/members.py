"""What is stepped year by year for each member: CO2, methane, and the heat in three layers of the ocean."""

from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import numpy as np
from fair.energy_balance_model import EnergyBalanceModel
from fair.forcing.ghg import meinshausen2020
from fair.gas_cycle import calculate_alpha

from climops.models.emulator.background import Drivers, side_effects, strength
from climops.models.emulator.gases import LONGEST_RESPONSE, Gases, airborne
from climops.sources.providers.fair.calibration import Calibration

MAIN_GASES = ["co2", "ch4", "n2o"]
LAYERS = 3
SURFACE = 1  # in `State.heat`


class State(NamedTuple):
    """At the start of a year, by member.

    Attributes:
        co2, ch4: `[member, box]`: what is in the air.
        emitted: All CO2 so far.
        heat: `[member, 1 + layer]`: the forcing, and then each layer's warming since 1750.
    """

    co2: np.ndarray
    ch4: np.ndarray
    emitted: np.ndarray
    heat: np.ndarray

    def rows(self, rows: np.ndarray) -> State:
        return State(*(each[rows] for each in self))


@dataclass(frozen=True)
class Shared:
    """What all members have in common.

    Attributes:
        uptake_shape: FaIR's `g0` and `g1` for CO2.
        ch4_on_ch4, warming_on_ch4: How methane's lifetime grows with each ppb of it, and with each °C.
        reference: `[main gas]`: the concentrations at which the formulas give no forcing.
        feedback: W/m² for each °C, from ozone.
    """

    co2: Gases
    ch4: Gases
    uptake_shape: np.ndarray
    ch4_on_ch4: float
    warming_on_ch4: float
    reference: np.ndarray
    feedback: float

    @classmethod
    def of(cls, calibration: Calibration) -> Self:
        species = calibration.species
        return cls(
            co2=Gases.of(calibration, ["co2"]),
            ch4=Gases.of(calibration, ["ch4"]),
            uptake_shape=species.loc["co2", ["g0", "g1"]].to_numpy(),
            ch4_on_ch4=species.ch4_lifetime_chemical_sensitivity["ch4"],
            warming_on_ch4=species.lifetime_temperature_sensitivity["ch4"],
            reference=calibration.shared("forcing_reference_concentration", MAIN_GASES),
            feedback=(species.forcing_temperature_feedback * species.forcing_efficacy).sum(),
        )


@dataclass(frozen=True)
class Members:
    """The first axis of every array is the member.

    Attributes:
        uptake: `[member, 4]`: how long CO2 stays in the air, and how that grows with what is there, with the warming,
            and with what land and sea have taken up.
        baseline, strength: `[member, main gas]`: preindustrial concentrations, and the factors on their forcing.
        ch4_side_effects: W/m² for each ppb.
        heat_flow, heating: A year later, `heat` is `heat_flow @ heat + heating * forcing`.
    """

    shared: Shared
    uptake: np.ndarray
    baseline: np.ndarray
    strength: np.ndarray
    ch4_side_effects: np.ndarray
    heat_flow: np.ndarray
    heating: np.ndarray

    @classmethod
    def of(cls, calibration: Calibration) -> Self:
        table = calibration.members
        capacity, transfer = (
            table[[f"ocean_heat_{name}_{layer}" for layer in range(LAYERS)]].to_numpy()
            for name in ("capacity", "transfer")
        )
        oceans = [
            EnergyBalanceModel(capacity[row], transfer[row], efficacy, gamma_autocorrelation=gamma)
            for row, (efficacy, gamma) in enumerate(table[["deep_ocean_efficacy", "gamma_autocorrelation"]].to_numpy())
        ]
        uptake = [calibration.own(f"iirf_{name}", ["co2"]) for name in ("0", "airborne", "temperature", "uptake")]
        return cls(
            shared=Shared.of(calibration),
            uptake=np.hstack(uptake),
            baseline=calibration.own("baseline_concentration", MAIN_GASES),
            strength=strength(calibration, MAIN_GASES),
            ch4_side_effects=side_effects(calibration, ["ch4"])[:, 0],
            heat_flow=np.array([ocean.eb_matrix_d for ocean in oceans]),
            heating=np.array([ocean.forcing_vector_d for ocean in oceans]),
        )

    def rows(self, rows: np.ndarray) -> Self:
        return replace(self, **{each.name: getattr(self, each.name)[rows] for each in fields(self)[1:]})

    def preindustrial(self) -> State:
        count, shared = len(self.uptake), self.shared
        heat = np.zeros((count, 1 + LAYERS))
        return State(shared.co2.empty_boxes(count), shared.ch4.empty_boxes(count), np.zeros(count), heat)

    def run(self, state: State, co2: np.ndarray, drivers: Drivers) -> tuple[np.ndarray, State]:
        """Each year's mean warming, `[year, member]`, and the last state. `co2` is `[year, member or 1]` in Gt."""
        at_bounds, at_baseline = [state.heat[:, SURFACE]], self._gas_forcing(self.baseline)
        for year, emitted in enumerate(co2):
            state = self._step(state, emitted, Drivers(*(each[year] for each in drivers)), at_baseline)
            at_bounds.append(state.heat[:, SURFACE])
        return (np.array(at_bounds[:-1]) + np.array(at_bounds[1:])) / 2, state

    def _step(self, state: State, emitted: np.ndarray, year: Drivers, at_baseline: np.ndarray) -> State:
        shared, warming = self.shared, state.heat[:, SURFACE]
        co2_stretch = calculate_alpha(
            airborne(state.co2), state.emitted, *shared.uptake_shape, *self.uptake.T, warming, LONGEST_RESPONSE
        )
        co2 = shared.co2.step(state.co2, emitted, co2_stretch)
        ch4_stretch = (1 + shared.ch4_on_ch4 * shared.ch4.excess(state.ch4)) * (1 + shared.warming_on_ch4 * warming)
        ch4 = shared.ch4.step(state.ch4, year.ch4_emissions[None], ch4_stretch * year.ch4_stretch)

        co2_excess, ch4_excess = shared.co2.excess(co2), shared.ch4.excess(ch4)
        concentrations = self.baseline + np.column_stack([co2_excess, ch4_excess, np.full(len(co2), year.n2o_excess)])
        forcing = self._gas_forcing(concentrations) - at_baseline + self.ch4_side_effects * ch4_excess
        forcing += year.forcing + shared.feedback * warming
        heat = np.einsum("mij,mj->mi", self.heat_flow, state.heat) + self.heating * forcing[:, None]
        return State(co2, ch4, state.emitted + emitted, heat)

    def _gas_forcing(self, concentrations: np.ndarray) -> np.ndarray:
        """From `[member, main gas]`."""
        reference = np.broadcast_to(self.shared.reference, concentrations.shape)
        columns = slice(0, 1), slice(1, 2), slice(2, 3), slice(0)  # of each main gas, and of no minor one
        by_gas = meinshausen2020(concentrations, reference, self.strength, reference, *columns)
        return by_gas @ np.ones(len(MAIN_GASES))
