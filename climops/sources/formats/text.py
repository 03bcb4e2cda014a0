"""Tables as people save them: any common encoding, separator, title lines, number and date spelling."""

import csv
import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

import charset_normalizer
import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from climops.core.errors import UnreadableError
from climops.core.periods import MONTH_NAMES, MONTHS_A_YEAR

GZIP = b"\x1f\x8b"
MAX_UNPACKED_BYTES = 4 * 10**9
MAX_PACKING_RATIO = 200
MISSING = re.compile(r"\*+|-+|–|—|\.|n/?a|#n/a|nan|null|none|", re.IGNORECASE)
DATE_FORMATS = (
    "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y", "%Y %b %d",
    "%Y %m", "%m %Y", "%b %Y", "%B %Y",
)  # fmt: skip
ISO_DATE = "%Y-%m-%d"
DATES_TRIED_FIRST = 20
ROWS_AT_ONCE = 10**6
SPELLINGS_EXPECTED = 1000  # in a column


def starts_with(path: Path, *signatures: bytes) -> bool:
    """Files are known by their first bytes: providers put zips in files named `.nc`."""
    with path.open("rb") as stream:
        return stream.read(8).startswith(signatures)


@contextmanager
def members(path: Path) -> Iterator[Iterator[IO[bytes]]]:
    """The files inside a zip, or the one that is gzipped, as streams."""
    if starts_with(path, GZIP):
        yield iter([io.BytesIO(_gunzip(path.read_bytes()))])
        return
    try:
        with zipfile.ZipFile(path) as archive:
            inside = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
            if any(member.filename == "[Content_Types].xml" for member in inside):
                raise UnreadableError("it is a workbook; save the sheet as CSV")
            size = sum(member.file_size for member in inside)
            if size > _most_unpacked(path.stat().st_size):
                raise UnreadableError(f"the archive would unpack to {size / 1e6:,.0f} MB, over the limit")
            yield (archive.open(member) for member in inside)
    except zipfile.BadZipFile as error:
        raise UnreadableError(f"the archive is damaged or cut short ({error})") from None


def _most_unpacked(packed_bytes: int) -> int:
    return min(MAX_UNPACKED_BYTES, 10**7 + MAX_PACKING_RATIO * packed_bytes)


def _gunzip(data: bytes) -> bytes:
    limit = _most_unpacked(len(data))
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnreadableError(f"the archive is damaged or cut short ({error})") from None
    if len(unpacked) > limit:
        raise UnreadableError(f"the archive would unpack to over the limit of {limit / 1e6:,.0f} MB")
    return unpacked


def decode(data: bytes) -> str:
    if data.startswith(GZIP):
        data = _gunzip(data)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UnreadableError("it is a workbook or an archive; save the table as CSV")
    encodings = ["utf_8", "utf_16", "cp1252"]
    match = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=1).best()
    if match is None:
        raise UnreadableError("it is not text in UTF-8, UTF-16 or Windows-1252")
    text = unicodedata.normalize("NFC", str(match))
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\N{NO-BREAK SPACE}", " ").replace("\0", "")
    if not text or text.isspace():
        raise UnreadableError("it is empty")
    if re.match(r"\s*<(!doctype|html|head|body|\?xml)", text, re.IGNORECASE):
        raise UnreadableError("it is a web page (probably an error page), not data")
    return text


def column_name(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", cell.casefold()).strip("_")


def read_table(text: str, is_header: Callable[[list[str]], object], expected: str) -> tuple[str, pd.DataFrame]:
    """The lines above the header, and the cells below it as categories, indexed by line number."""
    above: list[str] = []
    for match in islice(re.finditer(r".*\n|.+", text[:1_000_000]), 100):
        line = match[0]
        for separator in (",", ";", "\t", "|", " "):
            cells = next(csv.reader([line.strip(" \n")[:100_000]], delimiter=separator, skipinitialspace=True))
            names = [column_name(cell) for cell in cells]
            if len(names) > 1 and is_header(names):
                return "".join(above), _cells(text, [*above, line], names, separator)
        above.append(line)
    raise UnreadableError(f"no header row was found; expected {expected}")


def _cells(text: str, head: list[str], names: list[str], separator: str) -> pd.DataFrame:
    """`head` is the text's lines down to the header."""
    if twice := {name for name in names if name and names.count(name) > 1} - {"year"}:
        raise UnreadableError(f"the column {min(twice)} appears twice")
    first_line = len(head) + 1
    _refuse_if_cut_short(text[max(sum(map(len, head)), len(text) - 100_000) :], len(names), separator)
    # The spare column catches rows that are too long, which pandas would otherwise shift or cut.
    unique = [name if name and name not in names[:i] else f"_{i}" for i, name in enumerate([*names, ""])]
    options = {"sep": r"\s+", "on_bad_lines": "skip"} if separator == " " else {"sep": separator}
    try:
        reader = pd.read_csv(
            io.BytesIO(text.replace("".join(head), separator.join(unique) + "\n", 1).encode()),
            dtype=object,  # as categories, pandas would turn the name 007 into 7
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=ROWS_AT_ONCE,
            **options,
        )
        parts = [_coded(part, first_line) for part in reader]
    except pd.errors.ParserError as error:
        cause = re.sub(r"line (\d+)", lambda m: f"line {int(m[1]) + first_line - 2}", str(error).strip())
        raise UnreadableError(f"its rows do not match its header ({cause.split('error: ')[-1]})") from None
    columns = (
        parts[0]
        if len(parts) == 1
        else {name: union_categoricals([part[name] for part in parts], sort_categories=True) for name in unique}
    )
    is_too_long = columns.pop(unique[-1]) != ""
    if separator != " " and is_too_long.any():
        raise UnreadableError(f"line {first_line + is_too_long.argmax()} has more cells than the header")
    is_row = np.any([column != "" for column in columns.values()], axis=0)
    first = columns[unique[0]]
    words = [cell for cell in first.categories.tolist() if cell and not cell[0].isdigit()]
    is_row &= ~first.isin([cell for cell in words if column_name(cell) == names[0]])  # the header again
    table = pd.DataFrame(columns, range(first_line, first_line + len(is_row)), copy=False)
    return table if is_row.all() else table[is_row]


def _coded(rows: pd.DataFrame, first_line: int) -> dict[str, pd.Categorical]:
    """Each column with its categories in order, and without spare white space."""
    if not isinstance(rows.index, pd.RangeIndex):
        raise UnreadableError(f"line {first_line} has more cells than the header")
    columns = {}
    for name, cells in rows.items():
        codes, written = pd.factorize(cells.to_numpy(), size_hint=SPELLINGS_EXPECTED)
        joined = "".join(written.tolist())
        if "".join(joined.split()) != joined:
            merged, written = pd.factorize(np.array([" ".join(cell.split()) for cell in written], object))
            codes = merged[codes]
        order = written.argsort(kind="stable")  # the quick sort for dates, which mostly come in order
        columns[str(name)] = pd.Categorical.from_codes(order.argsort()[codes], pd.Index(written[order], dtype=str))
    return columns


def _refuse_if_cut_short(end: str, columns: int, separator: str) -> None:
    """The sign is a last row with no line end and too few cells. Notes under a table are not rows."""
    *_, before, last = ["", *end.split("\n")]
    last_cells, cells_before = (len(line.split(None if separator == " " else separator)) for line in (last, before))
    is_row = last.lstrip()[:1].isdigit() or (separator != " " and last_cells > 1)
    if is_row and last_cells < min(cells_before, columns):
        raise UnreadableError(f"its last row, {last[:30]!r}, is cut short")


def numbers(cells: pd.DataFrame, *, thousands: bool = False, markers: tuple[str, ...] = ()) -> pd.DataFrame:
    """Cells as floats, with NaN for blanks and missing-value markers.

    Args:
        thousands: Whether values can be large enough for `1.234` or `1,234` to mean over a thousand.
        markers: The provider's own signs for a missing value.
    """
    columns = {name: _categories(cells[name]) for name in cells}
    written = pd.Index(sorted({cell for column in columns.values() for cell in column.categories.tolist()}), dtype=str)
    absent = written.str.fullmatch(MISSING) | written.str.lower().isin(markers)
    plain = written.str.replace("−", "-").str.replace(r"(?<=\d)[\s'’](?=\d{3})|\s*°C$", "", regex=True)
    if thousands:
        grouping = _grouping_mark(plain[~absent])
        grouped = plain.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(\{grouping}\d{{3}})+([^\{grouping}\d]\d*)?")
        plain = plain.where(~grouped, plain.str.replace(grouping, ""))
    values = pd.to_numeric(plain.str.replace(",", "."), errors="coerce").to_numpy(float)
    is_bad = ~np.isfinite(values) & ~absent
    parsed = {}
    for name, column in columns.items():
        positions = written.get_indexer(column.categories)
        if is_bad[positions].any():
            row = is_bad[positions][column.codes].argmax()
            raise UnreadableError(f"line {cells.index[row]}, column {name}: {column[row][:40]!r} is not a number")
        parsed[name] = values[positions][column.codes]
    return pd.DataFrame(parsed, index=cells.index, copy=False)


def _categories(cells: pd.Series) -> pd.Categorical:
    """With only the spellings that occur, so that each is parsed once."""
    column = pd.Categorical(cells)
    occurs = np.zeros(len(column.categories), bool)
    occurs[column.codes] = True
    return column if occurs.all() else column.remove_unused_categories()


def _grouping_mark(written: pd.Index) -> str:
    unclear = written.str.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
    decimal = set(written[~unclear].str.extract(r"^[^.,]*([.,])[^.,]*$|([.,])(?!\d{3}$)\d+$").stack().dropna())
    decimal |= set(written.str.extract(r"\.\d{3}(,)\d{3}$|,\d{3}(\.)\d{3}$").stack().dropna())
    repeated = set(written.str.extract(r"([.,])\d{3}\1").stack().dropna())
    marks = {"," if mark == "." else "." for mark in decimal} | repeated
    if len(marks) != 1 and unclear.any():
        raise UnreadableError(
            f"{written[unclear][0]!r} could have a decimal or a thousands mark; save it without thousands marks"
        )
    return marks.pop() if marks else ","


def whole_numbers(cells: pd.Series, low: int, high: int) -> pd.Series:
    values = numbers(cells.to_frame()).iloc[:, 0]
    if (wrong := ~values.between(low, high) | (values % 1 != 0)).any():
        line = wrong.idxmax()
        raise UnreadableError(f"line {line}: {cells.name} {cells[line]!r} is not one of {low}-{high}")
    return values.astype(int)


def labels(cells: pd.Series) -> pd.Series:
    if (blank := cells == "").any():
        raise UnreadableError(f"line {blank.idxmax()} has no {cells.name}")
    return cells


def years(cells: pd.Series) -> pd.Series:
    return whole_numbers(cells, 1600, 2200)


def month_numbers(cells: pd.Series) -> pd.Series:
    named = {name: str(i + 1) for i, name in enumerate(MONTH_NAMES)}
    return whole_numbers(cells.map(lambda cell: named.get(cell[:3].lower(), cell)), 1, MONTHS_A_YEAR)


def dates(cells: pd.Series) -> pd.Series:
    """Days, in whichever one spelling fits every cell. A time of day is ignored."""
    column = _categories(cells)
    days = pd.to_datetime(column.categories, format=ISO_DATE, errors="coerce", cache=False)
    if days.hasnans:
        days = _in_one_spelling(column.categories)
    if days.hasnans:
        row = days.isna()[column.codes].argmax()
        raise UnreadableError(f"line {cells.index[row]}: {column[row][:40]!r} is not a date; write dates as 2024-01-31")
    return pd.Series(days[column.codes], index=cells.index)


def _in_one_spelling(written: pd.Index) -> pd.DatetimeIndex:
    """By the spelling that fits most of them."""
    plain = (
        written.str.replace(r"[T ]+\d{1,2}:\d\d.*$", "", regex=True)
        .str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", regex=True)
        .str.replace(r"[-/., ]+", " ", regex=True)
    )
    # A spelling is tried on every date only if it is among the best on a few of them.
    few = plain[:: len(plain) // DATES_TRIED_FIRST + 1]
    fits = {spelling: pd.to_datetime(few, format=spelling, errors="coerce").notna().sum() for spelling in DATE_FORMATS}
    likely = [spelling for spelling, count in fits.items() if count == max(fits.values())]
    tried = [pd.to_datetime(plain, format=spelling, errors="coerce") for spelling in likely]
    best = max(tried, key=lambda days: days.notna().sum())
    for other in tried:
        if not other.hasnans and (differ := other != best).any():
            raise UnreadableError(
                f"the date {written[differ][0]!r} could be day-first or month-first; write dates as 2024-01-31"
            )
    return best


def number_rows(text: str, width: int) -> pd.DataFrame:
    """The first `width` columns of a headerless table whose rows start with a year."""
    rows = {}
    for number, line in enumerate(text.split("\n"), 1):
        if re.match(r'[\s",;]*\d{4}(?![-/\d])', line):
            commas_split = not re.search(r"[;\t]|\d +[-\d]", line)
            separator = "," if commas_split else " "
            cells = next(csv.reader([re.sub(r"[;\t]", " ", line)], delimiter=separator, skipinitialspace=True))
            rows[number] = [cell.strip() for cell in cells if cell.strip()]
    if not rows:
        raise UnreadableError("it has no rows that start with a year")
    full = max(width, len(next(iter(rows.values()))))
    for number, cells in rows.items():
        if len(cells) < full:
            raise UnreadableError(f"line {number} is cut short")
    return pd.DataFrame([cells[:width] for cells in rows.values()], index=list(rows), columns=range(1, width + 1))
