"""NASA GISTEMP v4: the global land-ocean monthly anomaly, from the CSV or the text table."""

import re

import numpy as np
import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.periods import label
from climops.sources.base import RawFile, Source, ends, newest_file, tidy
from climops.sources.formats import text
from climops.sources.validation import rules

OTHER_PRODUCTS = re.compile(r"airs|hemispher|zonal|\b[ns]h\b|station|land.only|surface air", re.IGNORECASE)


def read(file: RawFile) -> pd.DataFrame:
    months = list(text.MONTH_NAMES)
    content = text.decode(file.path.read_bytes())
    title, cells = text.read_table(content, lambda names: {"year", *months} <= set(names), "Year, Jan, ..., Dec")
    headline = " ".join(title.strip().split("\n")[0].strip('",;#').split())
    if OTHER_PRODUCTS.search(title):
        raise UnreadableError(f"it holds {headline!r}, not GISTEMP's global land-ocean means")
    cells = cells[cells.year.str.match(r"\d")]
    if cells.empty:
        raise UnreadableError("it has no rows of data")
    values = text.numbers(cells[months]).to_numpy().ravel()
    if np.all(np.nan_to_num(values) % 1 == 0):  # the text table is in hundredths of a degree
        values = values / 100
    year = text.years(cells.year).repeat(12)
    table = tidy("World", "anomaly", year, np.tile(np.arange(1, 13), len(cells)), values, "NASA GISS")
    for month, last_year in re.findall(r"GHCN\S* \d{4}-(\d\d)/(\d{4})", title):
        if label(ends(table).max()) < f"{last_year}-{month}":
            raise UnreadableError(f"it is cut short: its heading promises data to {last_year}-{month}")
    return table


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
        rules.at_least(12 * 100),
        rules.within(-2, 4, "°C"),
        rules.Rule(
            "Mean of 1951-1980",
            lambda t: t.value[t.year.between(1951, 1980)].mean(),
            -0.05,
            0.05,
            "1951-1980 averages {measure:.2f} °C, so that is not its base period",
        ),
        rules.gaps_up_to(0),
        rules.NO_DUPLICATES,
        rules.keeps_history(),
        rules.revisions_up_to(0.3, "°C"),
    ),
    suspects=rules.newest_outliers,
)
