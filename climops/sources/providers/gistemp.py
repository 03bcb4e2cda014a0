"""NASA GISTEMP v4: the global land-ocean monthly anomaly, from the CSV or the text table."""

import re
from urllib.parse import unquote

import numpy as np
import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import MONTH_NAMES, MONTHS_A_YEAR, Month, Step, months_of
from climops.core.tidy import tidy, years
from climops.sources.formats import parse, tables, text
from climops.sources.source import Source, newest_file
from climops.sources.validation import rules
from climops.sources.validation.outliers import near_earlier_years

LOWEST, HIGHEST = -2, 4
OTHER_PRODUCTS = re.compile(r"airs|hemispher|zonal|\b[ns]h\b|station|land.only|surface air", re.IGNORECASE)
OTHER_NAMES = re.compile(r"(^|_)([ns]h|zonann|airs|northern|southern)(_|$)|hemispher|glb_ts(?!_?dsst)")
BASE_YEARS = range(1951, 1981)


def read(file: RawFile) -> pd.DataFrame:
    title, cells = tables.read(file.path, lambda names: {"year", *MONTH_NAMES} <= set(names), "Year, Jan, ..., Dec")
    headline = " ".join(title.strip().split("\n")[0].strip('",;#').split())
    if OTHER_PRODUCTS.search(title):
        raise UnreadableError(f"it holds {headline!r}, not GISTEMP's global land-ocean means")
    name = text.column_name(unquote(text.stem(file.name)))
    if OTHER_NAMES.search(name) and not re.search(r"(?i)land.ocean\W+global", title):
        raise UnreadableError(
            "by its name it holds a hemisphere, zones or stations only; GLB.Ts+dSST is the one needed"
        )
    cells = cells[cells.year.str.match(r"\d")]
    if cells.empty:
        raise UnreadableError("it has no rows of data")
    values = parse.numbers(cells[list(MONTH_NAMES)]).to_numpy().ravel()
    if np.all(np.nan_to_num(values) % 1 == 0):  # the text table is in hundredths of a degree
        values = values / 100
    months = months_of(parse.years(cells.year).to_numpy()[:, None], np.arange(MONTHS_A_YEAR) + 1)
    table = tidy("World", "anomaly", Step.MONTH, months.ravel(), values, "NASA GISS")
    for number, year in re.findall(r"GHCN\S* \d{4}-(\d\d)/(\d{4})", title):
        promised = Month.of(int(year), int(number))
        if table.period.max() < promised:
            raise UnreadableError(f"it is cut short: its heading promises data to {promised.label}")
    return table


def _base_period_mean(rows: pd.DataFrame) -> float:
    """Without impossible values, which are held back one by one. It is unknown if years are missing."""
    is_base = years(rows).isin(BASE_YEARS)
    if years(rows)[is_base].nunique() < len(BASE_YEARS):
        return np.nan
    return rows.value[is_base & rows.value.between(LOWEST, HIGHEST)].mean()


SOURCE = Source(
    name="gistemp",
    title="Global temperature",
    attribution="GISTEMP Team, GISS Surface Temperature Analysis v4, NASA Goddard Institute for Space Studies",
    terms="US government work, public domain",
    delay_days=75,
    max_megabytes=5,
    fetch=lambda pull: pull.replace(pull.file(pull.settings.urls.gistemp)),
    read=read,
    combine=newest_file,
    rules=(
        rules.at_least(100 * MONTHS_A_YEAR),
        rules.Rule(
            "Mean of 1951-1980",
            _base_period_mean,
            -0.05,
            0.05,
            "1951-1980 averages {measure:.2f} °C, so that is not its base period",
        ),
        rules.gaps_up_to(0),
        rules.no_duplicates(),
        rules.keeps_history(),
        rules.NO_MISSING_CODES,
        rules.within(LOWEST, HIGHEST, "°C"),
        rules.revisions_up_to(0.3, "°C"),
        near_earlier_years(1, "°C"),
    ),
)
