"""Tables as people save them: under title lines, with any common separator, and with empty rows."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from climops.core.errors import UnreadableError
from climops.sources.formats import text
from climops.sources.formats.text import Page, column_name

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 100
LONGEST_HEADER = 100_000
ROWS_AT_ONCE = 10**6
SPELLINGS_EXPECTED = 1000  # in a column

IsHeader = Callable[[list[str]], object]  # gets a line's cells, each as its `column_name`


class Table(NamedTuple):
    """`title` is the lines above the header. `cells` are categories of text, indexed by line number."""

    title: str
    cells: pd.DataFrame


def read(path: Path, is_header: IsHeader, expected: str) -> Table:
    return only(text.pages(path), is_header, expected)


def only(pages: Sequence[Page], is_header: IsHeader, expected: str) -> Table:
    """The one table of this kind. A workbook's other sheets are passed over."""
    found = [(page, table) for page in pages if (table := find(page.content, is_header))]
    if not found:
        raise no_table(pages, expected)
    if len(found) > 1:
        raise UnreadableError(f"both {found[0][0].name!r} and {found[1][0].name!r} hold such a table; keep one")
    return found[0][1]


def no_table(pages: Sequence[Page], expected: str) -> UnreadableError:
    first_line = pages[0].content[:1000].strip().partition("\n")[0]
    return UnreadableError(
        f"no line names the columns that are needed: {expected}. It starts with {first_line[:100]!r}"
    )


def find(content: str, is_header: IsHeader, lines_before: int = 0) -> Table | None:
    """The table under the first line that is its header, by whichever separator makes it one."""
    lines = [match[0] for match in islice(re.finditer(r".*\n|.+", content[:1_000_000]), MOST_TITLE_LINES)]
    # Spaces come last, because by them a title's words can look like a header.
    for separators in (SEPARATORS, " "):
        for (number, line), separator in product(enumerate(lines), separators):
            cells = next(csv.reader([line.strip(" \n")[:LONGEST_HEADER]], delimiter=separator, skipinitialspace=True))
            names = [column_name(cell) for cell in cells]
            if len(names) > 1 and is_header(names):
                head = lines[: number + 1]
                return Table("".join(head[:-1]), _cells(content, head, names, separator, lines_before))
    return None


def _cells(content: str, head: list[str], names: list[str], separator: str, lines_before: int) -> pd.DataFrame:
    """`head` is the content's lines down to the header."""
    if twice := {name for name in names if name and names.count(name) > 1} - {"year"}:
        raise UnreadableError(f"the column {min(twice)} appears twice")
    first_line = lines_before + len(head) + 1
    _refuse_if_cut_short(content[max(sum(map(len, head)), len(content) - 100_000) :], len(names), separator)
    if separator == " ":
        _refuse_long_rows(content[sum(map(len, head)) :], len(names), first_line)
    # The spare column catches rows that are too long, which pandas would otherwise shift or cut.
    unique = [name if name and name not in names[:i] else f"_{i}" for i, name in enumerate([*names, ""])]
    options = {"sep": r"\s+", "on_bad_lines": "skip"} if separator == " " else {"sep": separator}
    try:
        reader = pd.read_csv(
            io.BytesIO(content.replace("".join(head), separator.join(unique) + "\n", 1).encode()),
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


def _refuse_long_rows(rows: str, columns: int, first_line: int) -> None:
    """Between spaces, a line with too many words is skipped as a note. One that ends in a number is no note."""
    for number, line in enumerate(rows.split("\n"), first_line):
        words = line.split()
        if len(words) > columns + 1 and re.fullmatch(r"-?\d*\.\d+", words[-1]) and '"' not in line:
            raise UnreadableError(f"line {number} has more cells than the header")


def _refuse_if_cut_short(end: str, columns: int, separator: str) -> None:
    """The sign is a last row with no line end and too few cells. Notes under a table are not rows."""
    *_, before, last = ["", *end.split("\n")]
    last_cells, cells_before = (len(line.split(None if separator == " " else separator)) for line in (last, before))
    is_row = last.lstrip()[:1].isdigit() or (separator != " " and last_cells > 1)
    if is_row and last_cells < min(cells_before, columns):
        raise UnreadableError(f"its last row, {last[:30]!r}, is cut short")


def number_rows(content: str, width: int) -> pd.DataFrame:
    """The first `width` columns of a headerless table whose rows start with a year."""
    rows = {}
    for number, line in enumerate(content.split("\n"), 1):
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
