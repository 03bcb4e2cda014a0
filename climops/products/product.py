"""What a product declares. `docs/extending.md` walks through one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from climops.alerts.events import Comparison, Findings
from climops.core.csv_files import labelled, write_csv
from climops.core.errors import ClimopsError
from climops.core.history import History
from climops.core.outlook import Headline, ProductRecord, TrackRecord
from climops.core.wording import TextTable
from climops.models.model import AnyModel, CostlyModel, Fits
from climops.models.request import Request
from climops.report.explorer import Measure
from climops.report.section import ProductView, Section
from climops.settings import Settings
from climops.store.notes import ScaleProposal


class TooShortError(ClimopsError):
    """No series has earned a forecast. That is a fault, unless its source is still arriving."""


class LacksDataError(ClimopsError):
    """A product has no data to be made from. It is left out, and that is no failure."""


class ModelsCrashedError(Exception):
    """Raised by `make` before it writes anything. It is then called again, with those models left out."""

    def __init__(self, errors: dict[str, str]) -> None:
        super().__init__(errors)
        self.errors = errors


@dataclass(frozen=True)
class ProductRun:
    """All that a product is made from, and the empty folder that its files go into.

    `parents` are the folders of the products that it builds on.
    """

    history: History
    fits: Fits
    decade: range
    settings: Settings
    folder: Path
    simulated: bool
    parents: Mapping[str, Path] = field(default_factory=dict)

    def write(self, file: str, table: pd.DataFrame) -> None:
        write_csv(labelled(table, simulated=self.simulated), self.folder / file)


@dataclass(frozen=True)
class Made:
    """What a product adds to `outlook.json`. The fields are those of `ProductRecord`."""

    headline: Headline
    weights: dict[str, list[float]] = field(default_factory=dict)
    models_left_out: dict[str, str] = field(default_factory=dict)
    skill: TrackRecord | None = None


class Product[HeadlineT: Headline](ABC):
    """Something that an outlook publishes. Only `make` and `section` have to be written.

    Attributes:
        name: As users type it. The product's file names start with it.
        unit: Of its values.
        headline_type: The record of its main figures.
        needs: The sources without which it cannot be made.
        uses: The sources that it can do without.
        builds_on, may_build_on: Likewise, the products whose files it reads. They come before it in the registry.
        days_of: The sources whose days it wants, as well as their months and years.
        settings: The settings that change its results.
        uses_scale: Whether the boundaries of the warning levels change its results.
        raises_alerts: False spares recomputing its baseline after a change of method.
        is_made_aside: Whether it takes about as long as all the others, so that a flow gives it a process of its own.
            It can neither build on a product nor be built on.
        zero_can_move: Whether two outlooks can measure a series from different zeros, as with a moving normal or
            another station. Verification then lines them up on the years that both observed.
    """

    name: str
    title: str
    unit: str = "°C"
    headline_type: type[HeadlineT]
    needs: tuple[str, ...]
    uses: tuple[str, ...] = ()
    builds_on: tuple[str, ...] = ()
    may_build_on: tuple[str, ...] = ()
    days_of: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    uses_scale: bool = False
    raises_alerts: bool = True
    is_made_aside: bool = False
    zero_can_move: bool = False

    @property
    def main_file(self) -> str:
        return f"{self.name}.csv"

    @property
    def sources(self) -> tuple[str, ...]:
        return self.needs + self.uses

    @property
    def parents(self) -> tuple[str, ...]:
        return self.builds_on + self.may_build_on

    @property
    def models(self) -> dict[str, AnyModel]:
        """Every model that it can run, by name."""
        return {}

    def costly_members(self, settings: Settings) -> list[CostlyModel[Any, Any, Any]]:
        """The models whose stored fits it applies."""
        return []

    def training_requests(
        self, model: CostlyModel[Any, Any, Any], history: History, decade: range, settings: Settings
    ) -> list[Request]:
        """The origins at which one of those is trained."""
        return []

    def prepare(self, history: History) -> History:
        """Derive what is forecast from the sources, once for all origins. It must not look ahead."""
        return history

    @abstractmethod
    def make(self, run: ProductRun) -> Made:
        """Write the product's files."""

    @abstractmethod
    def section(self, view: ProductView, headline: HeadlineT) -> Section:
        """Its part of the report, from its files alone."""

    def yearly(self, folder: Path) -> pd.DataFrame | None:
        """Its figures as `series,variable,year` and bands, for following them from one outlook to the next."""
        return None

    def measures(self, folder: Path, record: ProductRecord) -> Mapping[str, Measure]:
        """How each variable of those is shown. By default it goes by its name, in the product's unit."""
        rows = self.yearly(folder)
        return {} if rows is None else {name: Measure(name, self.unit) for name in rows.variable.unique()}

    def beside(self, headline: HeadlineT, outlook: Mapping[str, Headline]) -> HeadlineT:
        """Its headline in an outlook with these, where another product may have the better answer to a question."""
        return headline

    def summary(self, headline: HeadlineT, decade: range) -> Sequence[str | TextTable]:
        """What the terminal shows at the end of a run."""
        return []

    def compare(self, comparison: Comparison) -> Findings:
        """What the world has changed since its previous forecast."""
        return Findings()

    def moved_by_method(self, comparison: Comparison) -> list[str]:
        """Notes on its previous forecast as published (`old`) and as recomputed by today's method (`new`)."""
        return []

    def verified_rows(self, folder: Path) -> pd.DataFrame | None:
        """The rows, with their `year`, `kind` and bands, that count in the real-time track record."""
        return None

    def propose_scale(self, history: History) -> ScaleProposal | None:
        """The boundaries that the latest data would give. Retraining asks."""
        return None

    def headline_of(self, record: ProductRecord) -> HeadlineT:
        return self.headline_type.model_validate(record.headline.model_dump())
