"""The Global Carbon Budget's fossil CO2 by country. It comes out a year before EIA's figure."""

import hashlib

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.errors import ProviderError
from climops.core.files import RawFile
from climops.core.periods import Step
from climops.sources.formats import parse, tables
from climops.sources.providers.eia import checks
from climops.sources.providers.eia.carbon import FOSSIL
from climops.sources.source import Source, newest_file
from climops.sources.transport.pull import Pull
from climops.sources.validation import rules
from climops.sources.validation.rules import Rule, Scope

FILE_ENDING = "_MtCO2_flat.csv"
CODE = "iso_3166_1_alpha_3"
AS_EIA_HAS_THEM = {"WLD": "World", "KSV": "XKS"}
NO_COUNTRY = ("", "XIA", "XIS")  # former territories, aviation and shipping
OTHER_PARTS = ("cement", "flaring", "other")
PARTS = (*checks.CO2[1:], "co2_other")
FIRST_YEAR = 1980  # EIA's first, so nothing earlier is evidence about it


def fetch(pull: Pull) -> None:
    """Zenodo's newest record names the file, whose name changes with each version, and gives its checksum."""
    listed = pull.json(pull.settings.urls.gcb).get("files") or []
    entry = next((each for each in listed if each["key"].endswith(FILE_ENDING)), None)
    if entry is None:
        raise ProviderError(f"the newest record at Zenodo has no file that ends in {FILE_ENDING}")
    file = pull.files.get(entry["key"])
    if pull.refresh or file is None or not file.is_intact() or _checksum(file) != entry["checksum"]:
        file = pull.keep(pull.download(entry["links"]["self"])[0], entry["key"], {})
    if _checksum(file) != entry["checksum"]:
        raise ProviderError(f"{file.name} does not have the checksum that Zenodo gives for it")
    pull.replace(file)


def _checksum(file: RawFile) -> str:
    return f"md5:{hashlib.md5(file.path.read_bytes(), usedforsecurity=False).hexdigest()}"


def read(file: RawFile) -> pd.DataFrame:
    _, cells = tables.read(
        file.path,
        lambda names: {CODE, "year", "total"} <= set(names),
        f"the columns of a file that ends in {FILE_ENDING}: ISO 3166-1 alpha-3, Year and Total",
    )
    code = cells[CODE].map(tidy.folded).astype(str).str.upper()
    cells = cells[~code.isin(NO_COUNTRY)]
    year = parse.years(cells.year)
    cells = cells[year >= FIRST_YEAR]
    given = parse.numbers(cells.filter(["total", *FOSSIL, *OTHER_PARTS]), thousands=True)
    given = given.reindex(columns=["total", *FOSSIL, *OTHER_PARTS])
    values = [given.total, *(given[fuel] for fuel in FOSSIL), given[list(OTHER_PARTS)].sum(axis=1, min_count=1)]
    series = code[cells.index].replace(AS_EIA_HAS_THEM)
    parts = [
        tidy.tidy(series, variable, Step.YEAR, year[cells.index], value, "Global Carbon Project", unit="Mt")
        for variable, value in zip(("co2", *PARTS), values, strict=True)
    ]
    return tidy.concat(parts).drop_duplicates()


def _misadds(rows: pd.DataFrame) -> pd.DataFrame:
    """A part that is blank is nothing, but one that is held back leaves the sum unknown."""
    table = checks.Table.of(rows)
    total, parts = table.get("co2"), np.array([table.get(part) for part in PARTS])
    is_held = np.isnan(parts) & np.isfinite(np.stack([table.get(part, "period") for part in PARTS]))
    added = np.where(is_held.any(axis=0) | np.isnan(parts[: len(FOSSIL)]).all(axis=0), np.nan, np.nansum(parts, axis=0))
    misadds = np.abs(total - added) > checks.SUM_TOLERANCE * total + checks.SUM_ROUNDING_MEGATONNES
    columns = {"measure": misadds, "total": total, "added": added}
    by_row = {name: table.by_row(dict.fromkeys(("co2", *PARTS), values)) for name, values in columns.items()}
    return pd.DataFrame(by_row, rows.index)


SOURCE = Source(
    name="gcb",
    title="Global Carbon Budget",
    attribution="Global Carbon Project; fossil CO2 emissions by Andrew and Peters",
    terms="CC BY 4.0",
    delay_days=730,
    max_megabytes=50,
    fetch=fetch,
    read=read,
    combine=newest_file,
    rules=(
        checks.has_the_world("Global, with the code WLD"),
        checks.WORLD_IN_MEGATONNES,
        rules.gaps_up_to(0, only=checks.WORLD_CO2),
        rules.keeps_history(share=0.01),
        rules.no_duplicates(Scope.SERIES),
        rules.NO_MISSING_CODES,
        rules.within(-100, checks.WORLD_MEGATONNES[1], "million tonnes", Scope.VALUE),
        checks.SAME_UNIT,
        Rule("CO2 that is not the sum of its parts", _misadds, None, 0, checks.FUELS_ADD_UP.fault, Scope.VALUE, True),
        checks.NO_JUMPS,
    ),
    leading="co2",
)
