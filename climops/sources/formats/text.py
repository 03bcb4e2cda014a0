"""The text in a file: decoded, unpacked, or from the sheets of a workbook."""

import csv
import io
import json
import logging
import re
import unicodedata
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from climops.core.errors import UnreadableError
from climops.sources.formats import packing

WORKBOOKS = (packing.ZIP, b"\xd0\xcf\x11\xe0")  # the second is the old `.xls`
MOST_CELLS = 5 * 10**7  # of a sheet, from its first cell to its last
SUFFIXES = r"(?i)(\.[a-z][a-z0-9]{1,3})?(\.gz|\.zip)?$"


logging.getLogger("bs4.dammit").disabled = True  # it warns of what `decode` refuses


class Page(NamedTuple):
    """A file's text. `name` is that of its sheet or, within a zip, its `stem`; otherwise it is empty."""

    name: str
    content: str


def pages(path: Path) -> list[Page]:
    """At least one, and none that is empty."""
    found: list[Page] = []
    with packing.members(path) as members:
        for name, stream in members:
            data = stream.read()
            found += _sheets(data) if data.startswith(WORKBOOKS) else [Page(stem(name), decode(data))]
    found = [page for page in found if re.search(r'[^\s,;"]', page.content)]
    if not found:
        raise UnreadableError("it is empty")
    return found


def read(path: Path) -> str:
    """The first page."""
    return pages(path)[0].content


def decode(data: bytes) -> str:
    """A byte-order mark decides; else UTF-8 if it is valid, and Windows-1252 if not."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    if data and decoded.contains_replacement_characters:
        raise UnreadableError("it is not text, or not in a common encoding; save it as UTF-8")
    content = _cleaned(decoded.unicode_markup or "")
    if re.match(r"\s*<(!doctype html|html|head|body)", content, re.IGNORECASE):
        raise UnreadableError("it is a web page (probably an error page), not data")
    return content


def _cleaned(content: str) -> str:
    """Without the differences that no one can see."""
    content = unicodedata.normalize("NFC", content.replace("\0", ""))
    if "\r" in content:
        content = content.replace("\r\n", "\n").replace("\r", "\n")
    return content.replace("\N{NO-BREAK SPACE}", " ")


def _sheets(data: bytes) -> list[Page]:
    """Each as CSV, so that it is read like any other table."""
    from python_calamine import CalamineError, load_workbook

    found = []
    try:
        workbook = load_workbook(io.BytesIO(data))
        for name in workbook.sheet_names:
            sheet, saved = workbook.get_sheet_by_name(name, load_merged_cells=False), io.StringIO()
            if sheet.height * sheet.width > MOST_CELLS:
                raise UnreadableError(f"the sheet {name!r} spans over {MOST_CELLS:,} cells")
            csv.writer(saved).writerows(map(_as_shown, row) for row in sheet.to_python(skip_empty_area=False))
            found.append(Page(name, _cleaned(saved.getvalue())))
    except CalamineError as error:
        raise UnreadableError(f"the workbook cannot be opened ({error})") from None
    return found


def _as_shown(cell: object) -> object:
    """A workbook holds the year 1980 as 1980.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def is_json(content: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*["}]', content))


def from_json(content: str | bytes) -> Any:
    try:
        return json.loads(content)
    except ValueError, RecursionError:
        raise UnreadableError("its JSON is damaged or cut short") from None


def column_name(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", cell).casefold()).strip("_")


def stem(name: str) -> str:
    """`St. Louis` of `data/St. Louis.csv.gz`."""
    return re.sub(SUFFIXES, "", unicodedata.normalize("NFC", PurePath(name).name), count=1)
