"""The hashes that name releases, fits and outlooks."""

import functools
import hashlib
import json
from pathlib import Path

from climops import __version__


def digest(value: object) -> str:
    """A short, stable name for anything JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def file_hash(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@functools.cache
def code_version() -> str:
    """The release number plus a hash of the library, so that an unreleased change counts too."""
    files = sorted(p for p in Path(__file__).parents[1].rglob("*") if p.suffix in {".py", ".html", ".css"})
    return f"{__version__}+{digest([file_hash(p) for p in files])[:8]}"
