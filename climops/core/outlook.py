"""What `outlook.json` holds."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, SerializeAsAny

from climops.core.hashing import short_hash
from climops.core.periods import decade_from
from climops.core.records import Record, StoredMonth, stored_as, unless_none
from climops.core.source_state import HeldBack, State
from climops.core.tiers import Scale

RECORD_FILE, REPORT_FILE = "outlook.json", "report.html"


class SourceInput(Record):
    """One source as a product saw it.

    Attributes:
        visible: The newest month that was used.
        accepted: The labels of the operator's acceptances that were in force.
        holds: The hash of the file of holds, and empty if there were none. None if they were not stored, as in
            store format 1; they are then worked out again.
    """

    release: str
    visible: StoredMonth
    accepted: list[str]
    holds: str | None = None


class Provenance(Record):
    """Everything that decides a product. The same provenance always gives the same files.

    The first five fields are the data, and the rest are the method.

    Attributes:
        parents: The products that it builds on, by name.
        settings: The settings that the product depends on.
        fits: The hashes of the stored fits, by model and origin.
        crashed: The models that failed, with the error, and that the product was therefore made without.
    """

    product: str
    first_year: int
    origin: StoredMonth = stored_as("cut")
    inputs: dict[str, SourceInput]
    parents: dict[str, Provenance] = {}
    code: str = ""
    scale: Scale = Scale()
    settings: dict[str, Any] = {}
    fits: dict[str, dict[StoredMonth, str]] = {}
    crashed: dict[str, str] = {}

    @property
    def key(self) -> str:
        return short_hash(self.model_dump(mode="json") | {"crashed": sorted(self.crashed)})  # an error's text may vary

    @property
    def decade(self) -> range:
        return decade_from(self.first_year)

    @property
    def lineage(self) -> list[Provenance]:
        """Itself, and all that it builds on."""
        return [self, *(each for parent in self.parents.values() for each in parent.lineage)]


class Headline(Record):
    """A product's main figures. Each product has its own subclass, and reads a stored one back into that."""

    model_config = ConfigDict(extra="allow")

    notes: list[str] = []


class Scores(Record):
    """One model's mean scores on one group of series, at one lead or over all. `skill/scores.py` defines them."""

    group: str
    model: str
    lead: int | None = unless_none()
    n: int
    rmse: float
    bias: float
    mae: float
    crps: float
    coverage: float
    width: float
    rps: float | None = unless_none()
    skill: float | None


class Miss(Record):
    """An outcome outside the 90% band that was issued at the end of `origin`, by `beyond` times the band's width."""

    series: str
    variable: str
    origin: int
    year: int
    q05: float
    q95: float
    observed: float
    beyond: float


class TrackRecord(Record):
    """A product's hindcast: every model over the decade's leads, and the published forecast lead by lead."""

    baseline: str
    origins: tuple[int, int] | None = None
    models: list[Scores] = []
    leads: list[Scores] = []
    worst_misses: list[Miss] = []


class ProductRecord(Record):
    """One product in an outlook.

    Attributes:
        weights: Each model's share of the blend, for each band of leads.
        skill: None for a product that has no hindcast.
        as_of: When it was made. That is before the outlook's date if it is carried forward.
        fired: Marks of the alerts that have been raised and must not be raised again.
        failure: Why it could not be made afresh.
    """

    key: str
    provenance: Provenance = stored_as("recipe")
    files: list[str]
    headline: SerializeAsAny[Headline]
    weights: dict[str, list[float]] = {}
    models_left_out: dict[str, str] = {}
    skill: TrackRecord | None = None
    as_of: date
    fired: list[str] = []
    failure: str | None = unless_none()


class SourceRecord(Record):
    """One source when the outlook was published. `files` has their hashes by name."""

    release: str | None
    state: State
    reason: str
    newest: str | None
    due: date | None
    held_back: list[HeldBack]
    changes: str | None
    files: dict[str, str]
    title: str
    attribution: str
    terms: str


class Changes(Record):
    """The differences from the outlook of the date `previous`, in words.

    Attributes:
        causes: What raised an alert, by heading.
        digest: What else moved.
        behind: The releases that brought it about.
        method: What a change of method moved, which raises no alert.
    """

    previous: date | None
    causes: dict[str, list[str]]
    digest: list[str]
    behind: list[str]
    method: list[str]


class Verification(Record):
    """An earlier outlook's forecasts against the years observed since. `bias` is forecast less outcome."""

    product: str
    outlook: str
    as_of: date
    years: list[int]
    n: int
    bias: float
    rmse: float
    coverage: float


class OutlookRecord(Record):
    """`decade` is its first and last year, and `left_out` says why a product is absent."""

    format: int
    id: str
    key: str
    as_of: date
    decade: tuple[int, int]
    simulated: bool
    code_version: str
    products: dict[str, ProductRecord]
    left_out: dict[str, str]
    sources: dict[str, SourceRecord]
    changes: Changes
    verified: list[Verification]


@dataclass(frozen=True)
class Outlook:
    """A folder of files, and the contents of its `outlook.json`."""

    folder: Path
    record: OutlookRecord

    @property
    def data_files(self) -> list[str]:
        """The names of all its files but the report."""
        return [RECORD_FILE, *(name for product in self.record.products.values() for name in product.files)]

    @property
    def report(self) -> Path:
        return self.folder / REPORT_FILE
