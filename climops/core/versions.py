"""Versions of the code, each a hash of just the files that can change one kind of result.

An unreleased change counts too, and editing a template re-reads and re-forecasts nothing.
"""

import functools
from collections.abc import Callable
from pathlib import Path

from climops import __version__
from climops.core.hashing import file_hash, short_hash

LIBRARY = Path(__file__).parents[1]


def reader_version() -> str:
    """Of the code that reads and judges releases."""
    return _version(_reads)


def method_version() -> str:
    """Of the code that can change a published figure."""
    return _version(_computes)


def page_version() -> str:
    """Of the code and templates that can change the report."""
    return _version(_is_code)


def _is_code(file: Path) -> bool:
    return file.suffix in (".py", ".html", ".css", ".js")


def _computes(file: Path) -> bool:
    draws = file.parts[0] == "report" or file.name.endswith("section.py")
    return file.suffix == ".py" and not draws


def _reads(file: Path) -> bool:
    return file.suffix == ".py" and file.parts[0] in ("core", "sources")


@functools.cache
def _version(counts: Callable[[Path], bool]) -> str:
    return f"{__version__}+{short_hash([sha256 for file, sha256 in _hashes().items() if counts(file)])[:8]}"


@functools.cache
def _hashes() -> dict[Path, str]:
    files = sorted(filter(_is_code, LIBRARY.rglob("*")))
    return {file.relative_to(LIBRARY): file_hash(file) for file in files}
