"""Zips and gzip files, within a limit on what they unpack to."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from climops.core.errors import UnreadableError

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
MAX_UNPACKED_BYTES = 4 * 10**9
MAX_PACKING_RATIO = 200
DAMAGED = "the archive is damaged or cut short"
WORKBOOK_MEMBERS = {"[Content_Types].xml", "content.xml"}  # Excel's and LibreOffice's


class Member(NamedTuple):
    """`name` is empty where the packing gives none."""

    name: str
    stream: IO[bytes]


def starts_with(path: Path, *signatures: bytes) -> bool:
    """Files are known by their first bytes: providers put zips in files named `.nc`."""
    with path.open("rb") as stream:
        return stream.read(8).startswith(signatures)


@contextmanager
def members(path: Path) -> Iterator[Iterator[Member]]:
    """The files inside a zip, the one that is gzipped, or else the file itself. A workbook is one file."""
    try:
        if starts_with(path, GZIP):
            yield iter([Member("", io.BytesIO(_gunzip(path)))])
            return
        if starts_with(path, ZIP):
            with zipfile.ZipFile(path) as archive:
                inside = _within_the_limit(archive, path)
                if WORKBOOK_MEMBERS.isdisjoint(archive.namelist()):
                    yield (Member(member.filename, archive.open(member)) for member in inside)
                    return
        with path.open("rb") as stream:
            yield iter([Member("", stream)])
    except zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError, NotImplementedError:
        raise UnreadableError(DAMAGED) from None


def _within_the_limit(archive: zipfile.ZipFile, path: Path) -> list[zipfile.ZipInfo]:
    inside = [member for member in archive.infolist() if not member.is_dir() and "__MACOSX" not in member.filename]
    size = sum(member.file_size for member in inside)
    if size > _most_unpacked(path):
        raise UnreadableError(f"the archive would unpack to {size / 1e6:,.0f} MB, over the limit")
    if any(member.flag_bits & 1 for member in inside):
        raise UnreadableError("the archive is protected by a password")
    if any(member.header_offset < 0 for member in inside):
        raise UnreadableError(DAMAGED)
    if not inside:
        raise UnreadableError("the archive is empty")
    return inside


def _most_unpacked(path: Path) -> int:
    return min(MAX_UNPACKED_BYTES, 10**7 + MAX_PACKING_RATIO * path.stat().st_size)


def _gunzip(path: Path) -> bytes:
    limit = _most_unpacked(path)
    with gzip.open(path) as stream:
        unpacked = stream.read(limit + 1)
    if len(unpacked) > limit:
        raise UnreadableError(f"the archive would unpack to over the limit of {limit / 1e6:,.0f} MB")
    return unpacked
