"""Reading sources from a folder instead of the providers: a user's, or the simulated world."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from climops.core.errors import ClimopsError, NotConfiguredError, UnreadableError
from climops.settings import Settings
from climops.sources import SOURCES
from climops.sources.source import Source

OTHER_SUFFIXES = {".md", ".pdf", ".png", ".jpg", ".ini", ".db", ".idx"}
OTHER_STEMS = {"readme", "license", "licence", "manifest"}
HIDDEN = (".", "~$", "__MACOSX")


def check_folder(folder: Path | None, sample: bool) -> None:
    if folder and sample:
        raise ClimopsError("Give --sample or --from, not both.")
    if folder and not folder.is_dir():
        raise ClimopsError(f"There is no folder {folder}.")
    if folder and not any(_subfolder(folder, name) for name in SOURCES):
        raise ClimopsError(f"{folder} has no subfolder for a source: {', '.join(SOURCES)}.")


@contextmanager
def input_folder(settings: Settings, folder: Path | None, sample: bool, as_of: date) -> Iterator[Path | None]:
    """The folder to read: the user's, a fresh sample, or None for the providers."""
    if not sample:
        yield folder
        return
    from climops.sample import write

    with TemporaryDirectory() as scratch:
        write(Path(scratch), as_of, settings)
        yield Path(scratch)


def has_files(source: Source, folder: Path) -> bool:
    root = _subfolder(folder, source.name)
    return root is not None and any(path.is_file() and _is_data(path.relative_to(folder)) for path in root.rglob("*"))


def files_of(source: Source, folder: Path) -> dict[str, Path]:
    """The source's data files, by their names within its subfolder."""
    files = files_in(source, _subfolder(folder, source.name) or folder / source.name)
    if not files:
        raise NotConfiguredError(f"the folder has no {source.name} files")
    return files


def files_in(source: Source, root: Path) -> dict[str, Path]:
    every = {path.relative_to(root): path for path in sorted(root.rglob("*")) if path.is_file()}
    files = {name.as_posix(): path for name, path in every.items() if _is_data(name)}
    for name, path in files.items():
        refuse_if_too_large(source, name, path)
    return files


def refuse_if_too_large(source: Source, name: str, path: Path) -> None:
    if path.stat().st_size > source.max_megabytes * 10**6:
        raise UnreadableError(f"{name}: it is over the limit of {source.max_megabytes:,} MB")


def _subfolder(folder: Path, name: str) -> Path | None:
    return next((path for path in folder.iterdir() if path.name.lower() == name and path.is_dir()), None)


def _is_data(name: PurePath) -> bool:
    is_hidden = any(part.startswith(HIDDEN) for part in name.parts)
    return not is_hidden and name.suffix.lower() not in OTHER_SUFFIXES and name.stem.lower() not in OTHER_STEMS
