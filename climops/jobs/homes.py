"""Opening the home that a job works in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from climops.alerts import delivery
from climops.core.errors import ClimopsError, require_known
from climops.jobs import ingest, inputs
from climops.products import PRODUCTS
from climops.settings import Settings
from climops.sources import SOURCES
from climops.sources.providers.cities.places import resolve
from climops.store import outlooks
from climops.store.home import Home


def open_home(
    settings: Settings,
    *,
    sample: bool = False,
    folder: Path | None = None,
    only: Sequence[str] = (),
    as_of: date | None = None,
) -> Home:
    """The home to publish into. A run that cannot be right is refused here, before any work."""
    require_known(only, PRODUCTS, "product")
    every_model = {name: model for product in PRODUCTS.values() for name, model in product.models.items()}
    require_known(settings.without_models, every_model, "model")
    needed = {source for product in PRODUCTS.values() for source in product.needs}
    optional = [name for name, source in SOURCES.items() if source.is_dispensable or name not in needed]
    require_known(settings.without_sources, optional, "optional source")
    if as_of and as_of > date.today() and not sample:
        raise ClimopsError(f"{as_of} is in the future. An outlook on real data cannot be dated later than today.")
    inputs.check_folder(folder, sample)
    if settings.own_cities and not sample and not settings.own_cities.is_dir():
        raise ClimopsError(f"There is no folder {settings.own_cities}, which the setting own_cities names.")
    delivery.channels(settings)
    if not (sample or folder) and "cities" in settings.model_fields_set:
        resolve(settings.cities)
    home = Home(settings.home_for(sample=sample), simulated=sample)
    refuse_earlier(home, as_of or date.today())
    return home


def refuse_earlier(home: Home, as_of: date) -> None:
    latest = outlooks.latest(home)
    if latest and as_of < latest.record.as_of:
        raise ClimopsError(
            f"The latest outlook in {home.path} is as of {latest.record.as_of}. For {as_of}, use another --home."
        )


@contextmanager
def data_home(settings: Settings, sources: Sequence[str], sample: bool, folder: Path | str | None) -> Iterator[Home]:
    """The home to read from. A folder or the sample goes through the usual checks into a throwaway one."""
    if not (sample or folder):
        yield Home(settings.home_for(sample=False))
        return
    with TemporaryDirectory() as scratch:
        given = _with_subfolders(Path(folder), sources, Path(scratch)) if folder else None
        inputs.check_folder(given, sample)
        home = Home(Path(scratch) / "home", simulated=sample)
        with inputs.input_folder(settings, given, sample, date.today()) as files:
            for source in sorted(sources, key=list(SOURCES).index):
                ingest.update(home, settings, source, files, date.today())
        yield home


def _with_subfolders(folder: Path, sources: Sequence[str], scratch: Path) -> Path:
    """A job may be given the folder of its first source alone."""
    if not folder.is_dir() or any(path.is_dir() for path in folder.iterdir()):
        return folder
    (scratch / "inputs").mkdir()
    (scratch / "inputs" / sources[0]).symlink_to(folder.resolve())
    return scratch / "inputs"
