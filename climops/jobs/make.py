"""Make one product from its provenance."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from climops.core.errors import ClimopsError
from climops.core.outlook import ProductRecord, Provenance
from climops.jobs.provenance import load_fits, load_history
from climops.products import PRODUCTS
from climops.products.product import ModelsCrashedError, ProductRun
from climops.settings import Settings
from climops.store import outlooks
from climops.store.home import Home


@dataclass(frozen=True)
class ProductFiles:
    """A product's record in `outlook.json`, and the folder that holds its files unless they have been damaged."""

    record: ProductRecord
    folder: Path
    is_intact: bool = True

    def with_record(self, **changes: object) -> "ProductFiles":
        return replace(self, record=self.record.model_copy(update=changes))


def make(home: Home, settings: Settings, provenance: Provenance, as_of: date, folder: Path) -> ProductFiles:
    """Write the product's files into `folder`. The provenance's settings overrule today's.

    If a model crashes, the product is made without it from the start, and the result's provenance says so.
    """
    settings = Settings(**dict(settings) | provenance.settings)
    history, fits = load_history(home, settings, provenance), load_fits(home, provenance)
    folder.mkdir(parents=True)
    while True:
        own = settings.model_copy(update={"without_models": (*settings.without_models, *provenance.crashed)})
        try:
            made = PRODUCTS[provenance.product].make(
                ProductRun(history, fits, provenance.decade, own, folder, home.simulated)
            )
            break
        except ModelsCrashedError as crash:
            errors = {name: settings.redact(error) for name, error in crash.errors.items()}
            provenance = provenance.model_copy(update={"crashed": provenance.crashed | errors})
        except ClimopsError as error:
            if not provenance.crashed:
                raise
            raise ClimopsError(f"{error}, or its models failed: {provenance.crashed}") from None
    left_out = made.models_left_out | {name: f"it failed: {error}" for name, error in provenance.crashed.items()}
    files = sorted(path.name for path in folder.iterdir())
    fields = vars(replace(made, models_left_out=left_out))
    return ProductFiles(
        ProductRecord(key=provenance.key, provenance=provenance, files=files, as_of=as_of, **fields), folder
    )


def last_published(home: Home, name: str) -> ProductFiles | None:
    for outlook in outlooks.newest_first(home):
        if record := outlook.record.products.get(name):
            return ProductFiles(record, outlook.folder, outlooks.is_intact(home, outlook, record.files))
    return None
