"""Make one product from its provenance."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from climops.core.outlook import ProductRecord, Provenance
from climops.jobs.provenance import load_fits, load_history
from climops.products import PRODUCTS
from climops.products.product import ProductRun
from climops.settings import Settings
from climops.store import outlooks
from climops.store.home import Home


@dataclass(frozen=True)
class ProductFiles:
    """A product's record in `outlook.json`, and the folder that holds its files."""

    record: ProductRecord
    folder: Path

    def with_record(self, **changes: object) -> "ProductFiles":
        return ProductFiles(self.record.model_copy(update=changes), self.folder)


def make(home: Home, settings: Settings, provenance: Provenance, as_of: date, folder: Path) -> ProductFiles:
    """Write the product's files into the new `folder`. The provenance's settings overrule today's."""
    settings = Settings(**dict(settings) | provenance.settings)
    history, fits = load_history(home, settings, provenance), load_fits(home, provenance)
    folder.mkdir(parents=True)
    made = PRODUCTS[provenance.product].make(
        ProductRun(history, fits, provenance.decade, settings, folder, home.simulated)
    )
    files = sorted(path.name for path in folder.iterdir())
    return ProductFiles(
        ProductRecord(key=provenance.key, provenance=provenance, files=files, as_of=as_of, **vars(made)), folder
    )


def last_published(home: Home, name: str) -> ProductFiles | None:
    for outlook in outlooks.newest_first(home):
        if name in outlook.record.products:
            return ProductFiles(outlook.record.products[name], outlook.folder)
    return None
