"""EIA's four layouts: the bulk file, API pages, flattened API rows and the website's exports."""

import io
import json
import re
from collections.abc import Iterable
from typing import IO

import numpy as np
import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import Step
from climops.core.tidy import KEY, SERIES, concat, tidy
from climops.sources.formats import text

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


def read(file: RawFile) -> pd.DataFrame:
    if text.starts_with(file.path, b"PK"):
        with text.members(file.path) as streams:
            rows = pd.concat(map(_bulk, streams), ignore_index=True)
    elif text.starts_with(file.path, b'{"series'):
        with file.path.open("rb") as stream:
            rows = _bulk(stream)
    else:
        rows = _text(text.decode(file.path.read_bytes()))
    rows = rows[rows.code.isin(VARIABLES) & ((rows.place.str.len() == 3) | (rows.place == "WORL"))]
    rows = rows[(rows.place != "WORL") | (rows.year >= FIRST_WHOLE_WORLD_YEAR)]
    if rows.empty:
        raise UnreadableError("it holds no yearly CO2 emissions, nor use of coal, oil, gas, electricity or biofuels")
    series, variable = rows.place.replace("WORL", "World"), rows.code.map(VARIABLES)
    return tidy(series, variable, Step.YEAR, rows.year, rows.value, "EIA", unit=rows.code).drop_duplicates()


def _text(content: str) -> pd.DataFrame:
    if re.match(r"\s*\{", content):
        if '"series_id"' in content[:1000]:
            return _bulk(io.BytesIO(content.encode()))
        page = pd.DataFrame(json.loads(content)["response"]["data"]).fillna("").astype(str)
        return _api_rows(page.rename(columns=text.column_name))
    _, cells = text.read_table(
        content, lambda names: "api" in names or "productid" in names, "an EIA export: API, name, then years"
    )
    return _api_rows(cells) if "productid" in cells else _export(cells)


def _bulk(stream: IO[bytes]) -> pd.DataFrame:
    """One line at a time: the whole file is hundreds of megabytes, and we want a hundredth of it."""
    found: dict[tuple[str, str], tuple[str, Iterable[list]]] = {}
    pattern = re.compile(SERIES_ID.encode())
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES), b""), 1):
        if line.strip() and not line.rstrip().endswith(b"}"):
            raise UnreadableError(f"line {number} is cut short or is not a bulk series")
        match = pattern.search(line) if b'"series_id"' in line else None
        if match and (code := f"{match[1].decode()}-{match[3].decode()}") in VARIABLES:
            series, key = json.loads(line), (code, match[2].decode())
            updated = series.get("last_updated") or ""
            if key not in found or updated > found[key][0]:  # some series come twice
                found[key] = updated, series["data"]
    rows = pd.DataFrame(
        [(*key, int(year), str(value)) for key, (_, data) in found.items() for year, value in data],
        columns=["code", "place", "year", "value"],
    ).astype({"place": str, "value": str})
    return rows.assign(value=text.numbers(rows[["value"]], markers=MARKERS).value)


def _api_rows(cells: pd.DataFrame) -> pd.DataFrame:
    if "value" not in cells:
        raise UnreadableError("its rows have no values; the request must include data[0]=value")
    cells = cells.astype(str)
    cells = cells[cells.period.str.len() == 4]
    return pd.DataFrame(
        {
            "code": cells.productid + "-" + cells.activityid + "-" + cells.unit.str.upper(),
            "place": cells.countryregionid.str.upper(),
            "year": text.years(cells.period),
            "value": text.numbers(cells[["value"]], thousands=True, markers=MARKERS).value,
        }
    )


def _export(cells: pd.DataFrame) -> pd.DataFrame:
    ids = cells.api.astype(str).str.upper().str.extract(SERIES_ID).dropna()
    years = [name for name in cells if re.fullmatch(r"\d{4}", name)]
    values = text.numbers(cells.loc[ids.index, years], thousands=True, markers=MARKERS)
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
