"""EIA's layouts: the bulk file, API pages, flattened API rows and the website's exports."""

import io
import json
import re
from typing import IO, NamedTuple

import numpy as np
import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import Step
from climops.core.tidy import KEY, SERIES, concat, folded, tidy
from climops.sources.formats import packing, parse, tables, text

# Product-activity-unit codes. Of several, the freshest and longest is used, then the first here.
CODES = {
    "co2": ("4008-8-MMTCD",),
    "co2_coal": ("4002-8-MMTCD",),
    "co2_oil": ("4006-8-MMTCD",),
    "co2_gas": ("4010-8-MMTCD",),
    "coal": ("4411-2-QBTU", "7-2-QBTU", "7-2-TST", "7-2-MT"),
    "oil": ("4415-2-QBTU", "5-2-QBTU", "5-2-TBPD", "54-2-TBPD", "5-2-MT"),
    "gas": ("4413-2-QBTU", "26-2-QBTU", "26-2-BCF", "26-2-BCM"),
    "electricity": ("2-2-BKWH",),
    "biofuels": ("79-2-TBPD", "79-2-QBTU", "79-2-MT"),
}
VARIABLES = {code: variable for variable, codes in CODES.items() for code in codes}
MARKERS = ("w", "ie", "(s)", "s")
SERIES_ID = r"INTL\.(\d+-\d+)-(\w+)-(\w+)\.A"
FIRST_WHOLE_WORLD_YEAR = 1980  # before it, "World" adds up only some countries
MAX_LINE_BYTES = 10**7
BULK_START = b'{"series_id"'
API_COLUMNS = ("period", "productid", "activityid", "countryregionid", "unit")
YEAR = r"\d{4}"


class _Series(NamedTuple):
    line: int
    updated: str
    data: list[list[object]]

    @classmethod
    def on(cls, line: bytes, number: int) -> _Series:
        series = text.from_json(line)
        data = series.get("data")
        if not isinstance(data, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in data):
            raise UnreadableError(f"the series on line {number} has no list of years and values")
        return cls(number, series.get("last_updated") or "", data)


def read(file: RawFile) -> pd.DataFrame:
    with packing.members(file.path) as members:
        bulk = [_bulk(stream) for _, stream in members if _is_bulk(stream)]
    rows = pd.concat(bulk, ignore_index=True) if bulk else _from_pages(text.pages(file.path))
    rows = rows[rows.code.isin(VARIABLES) & ((rows.place.str.len() == 3) | (rows.place == "WORL"))]
    rows = rows[(rows.place != "WORL") | (rows.year >= FIRST_WHOLE_WORLD_YEAR)]
    if rows.empty:
        raise UnreadableError("it holds no yearly CO2 emissions, nor use of coal, oil, gas, electricity or biofuels")
    series, variable = rows.place.replace("WORL", "World"), rows.code.map(VARIABLES)
    return tidy(series, variable, Step.YEAR, rows.year, rows.value, "EIA", unit=rows.code).drop_duplicates()


def _is_bulk(stream: IO[bytes]) -> bool:
    start = stream.read(len(BULK_START))
    stream.seek(0)
    return start == BULK_START


def _from_pages(pages: list[text.Page]) -> pd.DataFrame:
    if text.is_json(pages[0].content):
        return pd.concat([_json(page.content) for page in pages], ignore_index=True)
    _, cells = tables.only(pages, _is_header, "an EIA export's API, name and years, or the API's productId")
    if "productid" in cells:
        return _api_rows(cells, thousands=True)
    if "api" not in cells:
        raise UnreadableError("it has no API column, which says what each row holds; export it from EIA again")
    return _export(cells)


def _is_header(names: list[str]) -> bool:
    years = [int(name) for name in names if re.fullmatch(YEAR, name)]
    return "api" in names or "productid" in names or (len(years) > 2 and years[1] == years[0] + 1)


def _json(content: str) -> pd.DataFrame:
    if '"series_id"' in content[:1000] and not re.search(r'"series"\s*:', content):
        return _bulk(io.BytesIO(content.encode()))
    reply = text.from_json(content)
    if isinstance(reply, dict) and "series" in reply:  # version 1 of the API, whose series are the bulk file's
        return _bulk(io.BytesIO("\n".join(map(json.dumps, reply["series"])).encode()))
    if not isinstance(reply, dict) or "data" not in reply.get("response", {}):
        raise UnreadableError("it is JSON, but not a page of data from EIA's API")
    page = pd.DataFrame(reply["response"]["data"]).fillna("").astype(str)
    return _api_rows(parse.as_entries(page).rename(columns=text.column_name), thousands=False)


def _bulk(stream: IO[bytes]) -> pd.DataFrame:
    """One line at a time: the whole file is hundreds of megabytes, and we want a hundredth of it."""
    found: dict[tuple[str, str], _Series] = {}
    pattern = re.compile(SERIES_ID.encode())
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES), b""), 1):
        if line.strip() and not line.rstrip().endswith(b"}"):
            raise UnreadableError(f"line {number} is cut short or is not a bulk series")
        match = pattern.search(line) if b'"series_id"' in line else None
        if match and (code := f"{match[1].decode()}-{match[3].decode()}") in VARIABLES:
            series, key = _Series.on(line, number), (code, match[2].decode())
            if key not in found or series.updated > found[key].updated:  # some series come twice
                found[key] = series
    rows = pd.DataFrame(
        [(each.line, *key, str(year), str(value)) for key, each in found.items() for year, value in each.data],
        columns=["line", "code", "place", "year", "value"],
    )
    rows = rows.set_index("line").astype(str)
    numbers = {"year": parse.years(rows.year), "value": parse.numbers(rows[["value"]], markers=MARKERS).value}
    return rows.assign(**numbers).reset_index(drop=True)


def _api_rows(cells: pd.DataFrame, *, thousands: bool) -> pd.DataFrame:
    """`thousands` is for rows that a spreadsheet may have saved. JSON has no such marks."""
    if "value" not in cells:
        raise UnreadableError("its rows have no values; the request must include data[0]=value")
    if lacking := [name for name in API_COLUMNS if name not in cells]:
        raise UnreadableError(f"its rows lack {lacking[0]}, which EIA's international data has")
    cells = cells.astype(str)
    cells = cells[cells.period.str.len() == 4]
    return pd.DataFrame(
        {
            "code": cells.productid + "-" + cells.activityid + "-" + cells.unit.str.upper(),
            "place": cells.countryregionid.map(folded).str.upper(),
            "year": parse.years(cells.period),
            "value": parse.numbers(cells[["value"]], thousands=thousands, markers=MARKERS).value,
        }
    )


def _export(cells: pd.DataFrame) -> pd.DataFrame:
    ids = cells.api.astype(str).str.upper().str.extract(SERIES_ID).dropna()
    years = [name for name in cells if re.fullmatch(YEAR, name)]
    values = parse.numbers(cells.loc[ids.index, years], thousands=True, markers=MARKERS)
    return pd.DataFrame(
        {
            "code": (ids[0] + "-" + ids[2]).repeat(len(years)).array,
            "place": ids[1].repeat(len(years)).array,
            "year": np.tile(np.array(years, int), len(ids)),
            "value": values.to_numpy().ravel(),
        }
    )


def combine(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """One unit for each series. Where files overlap in that unit, the one that reaches furthest wins."""
    table = concat([table.assign(file=number) for number, table in enumerate(tables)])

    def reach(*by: str) -> pd.Series:
        return table.groupby(["series", *by], observed=True).period.transform("max").astype(int)

    def keep_best(score: pd.Series, by: list[str]) -> pd.DataFrame:
        return table[score == score.groupby([table[name] for name in by], observed=True).transform("max")]

    preference = table.unit.astype(str).map({code: rank for rank, code in enumerate(VARIABLES)})
    length = table.groupby(["series", "unit"], observed=True).period.transform("nunique")
    table = keep_best((reach("unit") + length) * 100 - preference, SERIES)
    return keep_best(reach("unit", "file") * 10**6 + table.file, KEY).drop(columns="file")
