"""A new catalogue in place of one that is lost or damaged. Nothing is deleted."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from climops.core.errors import ClimopsError
from climops.core.files import RawFile
from climops.core.outlook import RECORD_FILE, Outlook
from climops.store import catalogue, outlook_index, outlooks, releases, source_states
from climops.store.home import Home, lock
from climops.store.migrations import migrate


@dataclass(frozen=True)
class Recovered:
    from_copy: bool
    outlooks: int
    set_aside: Path | None


def recover(path: Path, lock_wait_s: float) -> Recovered:
    if not catalogue.has_stored_data(path):
        raise ClimopsError(f"There is no climops home at {path}, or it holds nothing to recover.")
    file = path / catalogue.FILE
    with lock(path, lock_wait_s):
        if catalogue.is_sound(file):
            raise ClimopsError(f"The catalogue of {path} is sound, so there is nothing to recover.")
        set_aside = _set_aside(file)
        from_copy = catalogue.is_sound(path / catalogue.COPY)
        if not from_copy:
            _set_aside(path / catalogue.COPY)
        with TemporaryDirectory(dir=path) as scratch:
            source = path / catalogue.COPY if from_copy else _empty_catalogue(Path(scratch))
            catalogue.copy(source, file, Path(scratch))
        records = filter(None, map(outlooks.read_record, path.glob(f"outlooks/*/{RECORD_FILE}")))
        home = Home(path, simulated=None if from_copy else any(record.simulated for record in records))
        known = outlook_index.every_id(home)
        found = [each for each in outlooks.unlisted(home) if each.folder.name == each.record.id not in known]
        for outlook in found:
            _adopt(home, outlook)
        outlooks.repair(home)
        home.back_up()
    return Recovered(from_copy, len(outlook_index.newest_first(home)), set_aside)


def _set_aside(file: Path) -> Path | None:
    """With its journal, which would otherwise be applied to the file that takes its place."""
    aside = file.with_name(f"damaged-{datetime.now(UTC):%Y%m%dT%H%M%S}-{file.name}")
    for suffix in ("-journal", ""):
        if (each := Path(f"{file}{suffix}")).exists():
            each.rename(f"{aside}{suffix}")
    return aside if aside.exists() else None


def _empty_catalogue(folder: Path) -> Path:
    with catalogue.connection(folder / "empty") as db:
        migrate(db)
    return folder / "empty"


def _adopt(home: Home, outlook: Outlook) -> None:
    """List an outlook again, with each release that its record is enough to piece together."""
    record = outlook.record
    with home.transaction():
        outlook_index.add(home, record.id, record.key, record.as_of, outlooks.copy_of(home, outlook))
        for name, source in record.sources.items():
            files = [RawFile(file, sha256, home.blob(sha256)) for file, sha256 in source.files.items()]
            # A download's id also covers what was asked for, which the record lacks. It is then fetched again.
            if files and releases.id_of(name, files) == source.release and all(file.path.exists() for file in files):
                source_states.update(home, name, release=releases.add(home, name, files).id)
