"""Make one product from its provenance."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from tempfile import mkdtemp

from threadpoolctl import threadpool_limits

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

    def with_record(self, **changes: object) -> ProductFiles:
        return replace(self, record=self.record.model_copy(update=changes))


@dataclass(frozen=True)
class Workshop:
    """Gives the files of any provenance: those that are `at_hand`, or else new ones in `scratch`."""

    home: Home
    settings: Settings
    as_of: date
    scratch: Path
    at_hand: list[ProductFiles] = field(default_factory=list)

    def files(self, provenance: Provenance) -> ProductFiles:
        key = provenance.key
        for each in self.at_hand:
            if each.is_intact and each.record.key == key:
                return each
        parents = {name: self.files(parent) for name, parent in provenance.parents.items()}
        folder = Path(mkdtemp(dir=self.scratch)) / "files"
        self.at_hand.append(make(self.home, self.settings, provenance, self.as_of, folder, parents))
        return self.at_hand[-1]


def make(
    home: Home,
    settings: Settings,
    provenance: Provenance,
    as_of: date,
    folder: Path,
    others: Mapping[str, ProductFiles],
) -> ProductFiles:
    """Write the product's files into `folder`. `others` has its parents.

    The provenance's settings overrule today's.
    If a model crashes, the product is made without it from the start, and the result's provenance says so.
    """
    settings = Settings(**dict(settings) | provenance.settings)
    history, fits = load_history(home, settings, provenance), load_fits(home, provenance)
    parents = {name: others[name].folder for name in provenance.parents}
    folder.mkdir(parents=True)
    while True:
        own = settings.model_copy(update={"without_models": (*settings.without_models, *provenance.crashed)})
        try:
            run = ProductRun(history, fits, provenance.decade, own, folder, home.simulated, parents)
            with threadpool_limits(1, "blas"):  # the matrices are small, so more threads only spin
                made = PRODUCTS[provenance.product].make(run)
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
