"""Providers' files, and writes that survive a power cut."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from climops.core.hashing import file_hash


@dataclass(frozen=True)
class RawFile:
    """A file exactly as delivered. `meta` says what was asked for, where the file itself does not."""

    name: str
    sha256: str
    path: Path
    meta: Mapping[str, Any] = field(default_factory=dict)

    def is_intact(self) -> bool:
        return self.path.exists() and file_hash(self.path) == self.sha256


@dataclass(frozen=True)
class Release:
    """The files that make up one source's data at some time. `id` is a hash of them."""

    id: str
    source: str
    files: tuple[RawFile, ...]


def flush(path: Path) -> None:
    """Write a file's contents, or a folder's entries, through to the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def move_into_place(draft: Path, target: Path) -> None:
    """Make a finished file read-only and give it its name, in one step that a crash cannot split."""
    flush(draft)
    draft.chmod(0o444)
    draft.replace(target)
    flush(target.parent)
