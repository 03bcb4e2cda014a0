"""INPE PRODES: yearly Amazon deforestation in km², by state and by municipality.

A PRODES year ends on 31 July. The first municipal period is everything cleared until 2007, and is kept
apart as the variable `cleared_before`.
"""

from typing import Any

import numpy as np
import pandas as pd

from climops.core.errors import ProviderError, UnreadableError
from climops.core.files import RawFile
from climops.core.periods import Step
from climops.core.tidy import KEY, concat, tidy
from climops.sources.formats import parse, tables, text
from climops.sources.source import Source
from climops.sources.transport.pull import Pull, RefusedError
from climops.sources.validation import rules
from climops.sources.validation.rules import Scope

LAST_CUMULATIVE_YEAR = 2007
MUNICIPALITIES = 2  # the dashboard's `loi`; states are 1
WHOLE_AREA = 1  # the other types of area count only polygons above some size
AREA_COLUMNS = ("areakm", "area_km", "area_km2", "area")
# Files to 2022 use these codes, and come without the dashboard's list of names.
STATE_CODES = {
    4576: "Roraima", 4577: "Amazonas", 4578: "Tocantins", 4579: "Mato Grosso", 4580: "Pará",
    4581: "Acre", 4582: "Amapá", 4583: "Maranhão", 4584: "Rondônia",
}  # fmt: skip


def fetch(pull: Pull) -> None:
    root = pull.settings.urls.prodes.rstrip("/")
    for year in range(pull.today.year, pull.today.year - 4, -1):  # the file is renamed every year
        try:
            rates = pull.file(f"{root}/rates{year}.json")
            break
        except RefusedError as error:
            if error.status != 404:
                raise
    else:
        raise ProviderError(f"there is no rates file for {year} or later at {root}")
    pull.replace(
        rates,
        pull.file(f"{root}/data/prodes_legal_amazon.json", "increments.json"),
        pull.file(f"{root}/config/loinames/prodes_legal_amazon.json", "names.json"),
    )


def read(file: RawFile) -> pd.DataFrame:
    pages = text.pages(file.path)
    return _read_dashboard(text.from_json(pages[0].content)) if text.is_json(pages[0].content) else _read_table(pages)


def _read_table(pages: list[text.Page]) -> pd.DataFrame:
    _, cells = tables.only(
        pages,
        lambda names: "year" in names and {*names} & {*AREA_COLUMNS} and {*names} & {"uf", "municipality"},
        "year, areakm, and uf or municipality",
    )
    area = parse.numbers(cells[[next(name for name in AREA_COLUMNS if name in cells)]], thousands=True).iloc[:, 0]
    year = parse.years(cells.year)
    if "municipality" not in cells:
        return tidy(parse.labels(cells.uf).astype(str).str.title(), "state", Step.YEAR, year, area, "INPE table")
    name = parse.labels(cells.municipality).astype(str)
    if "state" in cells:
        name += ", " + cells.state.astype(str)
    return tidy(name, _municipal_variable(year), Step.YEAR, year, area, "INPE table")


def _municipal_variable(year: Any) -> np.ndarray:
    return np.where(year <= LAST_CUMULATIVE_YEAR, "cleared_before", "municipality")


def _read_dashboard(document: dict[str, Any]) -> pd.DataFrame:
    if "lois" in document:
        named = [(p["gid"], p["loiname"]) for kind in document["lois"] for p in kind["loinames"]]
        codes, names = zip(*named, strict=True)
        return tidy(names, "code", Step.YEAR, np.zeros(len(codes)), codes, "INPE dashboard")
    is_rates = "rates" in document.get("clazz", "")
    areas = [
        (str(place["loiname"]), span["endDate"]["year"], area["area"])
        for span in document["periods"]
        for place in span["features"]
        for area in place["areas"]
        if area["type"] == WHOLE_AREA and (is_rates or place["loi"] == MUNICIPALITIES)
    ]
    rows = pd.DataFrame(areas, columns=["code", "year", "area"])
    variable = "state" if is_rates else _municipal_variable(rows.year)
    return tidy(rows.code, variable, Step.YEAR, rows.year, rows.area, "INPE dashboard")


def combine(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Name the dashboard's codes. Where files overlap, the one that reaches furthest wins."""
    ranked = sorted(tables, key=lambda table: table.period.max())
    table = concat([table.assign(rank=rank) for rank, table in enumerate(ranked)])
    codes = table[table.variable == "code"]
    table = table.drop(codes.index)
    if table.empty:
        raise UnreadableError("there are names of places but no areas")
    listed = codes.series.astype(str)
    listed = listed.where(~listed.duplicated(keep=False), listed + " " + codes.value.astype(int).astype(str))
    names = {
        str(int(code)): name.title() for code, name in [*STATE_CODES.items(), *zip(codes.value, listed, strict=True)]
    }
    table["series"] = table.series.map(lambda code: names.get(code, code)).astype("category")
    newest = table["rank"] == table.groupby(KEY, observed=True)["rank"].transform("max")
    return table[newest].drop(columns="rank")


SOURCE = Source(
    name="prodes",
    title="Amazon deforestation",
    attribution="INPE, PRODES (TerraBrasilis)",
    terms="INPE open data; credit required",
    delay_days=550,
    max_megabytes=200,
    fetch=fetch,
    read=read,
    combine=combine,
    rules=(
        rules.keeps_history(Scope.VALUE),
        rules.no_duplicates(Scope.SERIES),
        rules.gaps_up_to(10, Scope.SERIES, only="variable == 'state'"),
        rules.within(0, 30_000, "km² a year", only="variable != 'cleared_before'"),
    ),
    may_drop_series=True,
)
