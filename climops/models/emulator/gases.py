"""How emissions of greenhouse gases become concentrations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from fair.earth_params import mass_atmosphere, molecular_weight_air
from fair.gas_cycle.forward import step_concentration

from climops.sources.providers.fair.calibration import Calibration

BOXES = 4  # a gas is split among boxes, which empty at different rates
LONGEST_RESPONSE = 100  # years: FaIR's limit on how much of a pulse stays in the air


@dataclass(frozen=True)
class Gases:
    """One gas, or several side by side. `lifetimes` and `fractions` are `[gas, box]`, and the rest are `[gas]`."""

    lifetimes: np.ndarray
    fractions: np.ndarray
    natural_emissions: np.ndarray
    concentration_per_emission: np.ndarray

    @classmethod
    def of(cls, calibration: Calibration, names: Sequence[str]) -> Self:
        def by_box(name: str) -> np.ndarray:
            return np.column_stack([calibration.shared(f"{name}{box}", names) for box in range(BOXES)])

        fractions = by_box("partition_fraction")
        is_used = fractions.any(axis=0)
        weight = calibration.shared("molecular_weight", names) / molecular_weight_air
        return cls(
            lifetimes=by_box("unperturbed_lifetime")[:, is_used],
            fractions=fractions[:, is_used],
            natural_emissions=calibration.shared("baseline_emissions", names),
            concentration_per_emission=1 / (mass_atmosphere / 1e18 * weight),
        )

    def empty_boxes(self, count: int) -> np.ndarray:
        return np.zeros((count, self.fractions.shape[1]))

    def step(self, boxes: np.ndarray, emissions: np.ndarray, stretch: np.ndarray) -> np.ndarray:
        """The boxes, `[gas or member, box]`, a year later. `stretch` is the factor on the lifetimes."""
        _, after, _ = step_concentration(
            emissions=emissions[:, None],
            gasboxes_old=boxes[None, None, None],  # FaIR has axes for time, scenario and member before these two
            airborne_emissions_old=None,
            alpha_lifetime=stretch[:, None],
            baseline_concentration=0,
            baseline_emissions=self.natural_emissions[:, None],
            concentration_per_emission=1,
            lifetime=self.lifetimes,
            partition_fraction=self.fractions,
            timestep=1,
        )
        return after[0, 0, 0]

    def excess(self, boxes: np.ndarray) -> np.ndarray:
        """The concentration above the preindustrial one."""
        return self.concentration_per_emission * airborne(boxes)


def airborne(boxes: np.ndarray) -> np.ndarray:
    return boxes @ np.ones(boxes.shape[-1])  # several times as fast as a sum along a short axis
