"""The past as arrays. `until` is the only way that models get data, so it alone keeps the future out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.editions import Editions
from climops.core.grid import Grid
from climops.core.indices import Index, with_standard
from climops.core.panel import Panel
from climops.core.periods import Month
from climops.core.tiers import Scale


class Eruption(NamedTuple):
    month: Month
    optical_depth: float  # at its global peak


@dataclass(frozen=True)
class History:
    """Each source's data up to the end of the month `origin`, by the source's name.

    Attributes:
        editions: Others' forecasts, as far as they had come out.
        tables: The tidy tables of the sources that never change. Each is dated as a whole.
        groups: The members of each group of countries.
        indices: The heat indices, by name.
        eruptions: Those that the settings add to the known ones.
        scale: The boundaries of the warning levels.
        deforestation_growth: How fast the city paper's model takes the cleared area to grow each year.
    """

    origin: Month
    panels: Mapping[str, Panel]
    grids: Mapping[str, Grid] = field(default_factory=dict)
    eruptions: tuple[Eruption, ...] = ()
    scale: Scale = field(default_factory=Scale)
    deforestation_growth: float = 0.04
    editions: Mapping[str, Editions] = field(default_factory=dict)
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    indices: Mapping[str, Index] = field(default_factory=lambda: with_standard([]))
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    def until(self, origin: Month, delays: Mapping[str, int] | None = None) -> Self:
        """`delays` are the months that some panels' periods take to come out, after their end."""
        origin, delays = min(origin, self.origin), delays or {}
        return replace(
            self,
            origin=origin,
            panels={name: panel.until(Month(origin - delays.get(name, 0))) for name, panel in self.panels.items()},
            grids={name: grid.until(origin) for name, grid in self.grids.items()},
            editions={name: editions.until(origin) for name, editions in self.editions.items()},
            tables={name: table for name, table in self.tables.items() if tidy.end_months(table).max() <= origin},
            eruptions=tuple(eruption for eruption in self.eruptions if eruption.month <= origin),
        )

    def with_panel(self, name: str, panel: Panel) -> Self:
        return replace(self, panels={**self.panels, name: panel})

    def has(self, source: str) -> bool:
        """Whether a source of series has at least one whole year."""
        return source in self.panels and bool(np.isfinite(self.panels[source].annual).any())
