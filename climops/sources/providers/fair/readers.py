"""FaIR's five files, each known by its header.

A tidy row is one cell: `provider` is the part that it belongs to, `series` is its row and `variable` is its column.
"""

import re

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import Step
from climops.core.ssps import SSPS
from climops.sources.formats import parse, tables, text
from climops.sources.providers.fair.calibration import HISTORY, LAST_YEAR, MEMBERS, NATURAL, SPECIES

HEADERS = ({"gamma_autocorrelation"}, {"name", "partition_fraction0"}, {"scenario", "region", "variable", "unit"})
WORDS = ["type", "input_mode", "stochastic_run", "use_seed"]  # the columns that hold no numbers
FIRST_SSP_YEAR = 1990  # their earlier years are a past that the calibration has its own version of
RCMIP_CO2 = {"Emissions|CO2|MAGICC Fossil and Industrial": "CO2 FFI", "Emissions|CO2|MAGICC AFOLU": "CO2 AFOLU"}
UNDATED = 0  # until the parts are put together


def read(file: RawFile) -> pd.DataFrame:
    _, cells = tables.read(
        file.path,
        lambda names: any(header <= set(names) for header in HEADERS),
        "one of FaIR's tables: parameters, species, emissions, natural forcing, or RCMIP's emissions",
    )
    if "gamma_autocorrelation" in cells:
        return _tidy(MEMBERS, cells.iloc[:, 0], cells.iloc[:, 1:].drop(columns=WORDS, errors="ignore"))
    if "partition_fraction0" in cells:
        return _tidy(SPECIES, cells["name"], cells.drop(columns=["name", *WORDS], errors="ignore"))
    if "model" in cells:
        return _ssps(cells)
    if cells.unit.str.startswith("W").all():
        one_each = cells.drop_duplicates("variable")
        return _tidy(NATURAL, one_each.variable, _years(one_each, range(LAST_YEAR + 2)))
    return _history(cells)


def _ssps(cells: pd.DataFrame) -> pd.DataFrame:
    """RCMIP also has parts of some gases, such as aircraft's. Those are named after the part, and go unused."""
    cells = cells[(cells.region.str.casefold() == "world") & cells.scenario.str.casefold().isin(list(SSPS))]
    if cells.empty:
        raise UnreadableError(f"it has no rows for the world under {', '.join(SSPS)}")
    names = cells.variable.astype(str).replace(RCMIP_CO2)
    if not cells.unit[names.isin(RCMIP_CO2.values())].str.casefold().str.startswith("mt co2").all():
        raise UnreadableError("its CO2 is not in Mt CO2/yr")
    names = names.str.split("|").str[-1]
    values = _years(cells, range(FIRST_SSP_YEAR, 10_000))
    by_ssp = values.groupby(cells.scenario.str.casefold())
    return tidy.concat([_tidy(str(ssp), names[rows.index], rows) for ssp, rows in by_ssp])


def _history(cells: pd.DataFrame) -> pd.DataFrame:
    """The years in which all scenarios agree. Their futures are drafts."""
    fossil = _years(cells[cells.variable.map(text.column_name) == "co2_ffi"], range(LAST_YEAR))
    futures = fossil.columns[fossil.astype(str).nunique() > 1]
    if futures.empty:
        raise UnreadableError("it needs CO2 FFI under two scenarios or more, to show where its past ends")
    one_each = cells.drop_duplicates("variable")
    return _tidy(HISTORY, one_each.variable, _years(one_each, range(int(futures[0]))))


def _years(cells: pd.DataFrame, wanted: range) -> pd.DataFrame:
    """Their columns, by whole years. The middle of a year, such as 1750.5, stands for that year."""
    years = {name: name[:4] for name in cells if re.fullmatch(r"\d{4}(_5|_0)?", name) and int(name[:4]) in wanted}
    if not years:
        raise UnreadableError("it has no column that is named by a year, such as 2020")
    return cells[list(years)].rename(columns=years)


def _tidy(part: str, row_names: pd.Series, cells: pd.DataFrame) -> pd.DataFrame:
    rows, columns = row_names.astype(str).map(text.column_name).to_numpy(), cells.columns.to_numpy()
    values = parse.numbers(cells).to_numpy().ravel()
    return tidy.tidy(rows.repeat(len(columns)), np.tile(columns, len(rows)), Step.YEAR, UNDATED, values, part)
