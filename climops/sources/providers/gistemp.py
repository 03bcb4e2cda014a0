"""NASA GISTEMP v4: the global land-ocean monthly anomaly, from the CSV or the text table."""

import re

import numpy as np
import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import MONTH_NAMES, MONTHS_A_YEAR, Month, Step, months_of
from climops.core.tidy import tidy, years
from climops.sources.formats import text
from climops.sources.source import Source, newest_file
from climops.sources.validation import rules
from climops.sources.validation.outliers import near_earlier_years

LOWEST, HIGHEST = -2, 4
OTHER_PRODUCTS = re.compile(r"airs|hemispher|zonal|\b[ns]h\b|station|land.only|surface air", re.IGNORECASE)


def read(file: RawFile) -> pd.DataFrame:
    content = text.decode(file.path.read_bytes())
    title, cells = text.read_table(content, lambda names: {"year", *MONTH_NAMES} <= set(names), "Year, Jan, ..., Dec")
    headline = " ".join(title.strip().split("\n")[0].strip('",;#').split())
    if OTHER_PRODUCTS.search(title):
        raise UnreadableError(f"it holds {headline!r}, not GISTEMP's global land-ocean means")
    cells = cells[cells.year.str.match(r"\d")]
    if cells.empty:
        raise UnreadableError("it has no rows of data")
    values = text.numbers(cells[list(MONTH_NAMES)]).to_numpy().ravel()
    if np.all(np.nan_to_num(values) % 1 == 0):  # the text table is in hundredths of a degree
        values = values / 100
    months = months_of(text.years(cells.year).to_numpy()[:, None], np.arange(MONTHS_A_YEAR) + 1)
    table = tidy("World", "anomaly", Step.MONTH, months.ravel(), values, "NASA GISS")
    for number, year in re.findall(r"GHCN\S* \d{4}-(\d\d)/(\d{4})", title):
        promised = Month.of(int(year), int(number))
        if table.period.max() < promised:
            raise UnreadableError(f"it is cut short: its heading promises data to {promised.label}")
    return table


def _base_period_mean(rows: pd.DataFrame) -> float:
    """Without impossible values, which are held back one by one."""
    return rows.value[years(rows).between(1951, 1980) & rows.value.between(LOWEST, HIGHEST)].mean()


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
