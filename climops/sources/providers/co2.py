"""The monthly mean CO2 concentration at Mauna Loa, from NOAA GML or in Scripps' layout."""

import re

import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import MONTHS_A_YEAR, Step, months_of
from climops.core.tidy import tidy
from climops.sources.formats import parse, tables, text
from climops.sources.source import Source, newest_file
from climops.sources.validation import rules
from climops.sources.validation.outliers import near_earlier_years

HEADING_LENGTH = 10_000
FIRST_SPREADSHEET_DATE = 21186  # 1 January 1958
OTHER_NAMES = r"(^|_)(gl|global|spo|brw|smo|ljo|ch4|n2o|sf6)(_|$)"
# The global file has the columns `average` and `trend`. So had Mauna Loa's once, with `interpolated` between.
OTHER_HEADINGS = r"(?i)marine surface|globally.averaged|average\W+(average_unc\W+)?trend|south pole|barrow|samoa"


def read(file: RawFile) -> pd.DataFrame:
    content = text.read(file.path)
    name = text.column_name(text.stem(file.name))
    if re.search(OTHER_NAMES, name) or re.search(OTHER_HEADINGS, content[:HEADING_LENGTH]):
        raise UnreadableError(
            "by its name or heading it holds the global mean, or another station or gas, not CO2 at Mauna Loa; "
            "co2_mm_mlo is the one needed"
        )
    cells = tables.number_rows(content, 3)
    first = parse.numbers(cells[:1]).iloc[0]
    if first[3] // 1 == first[1]:  # NOAA's: year, month, decimal date, mean
        column, provider = 4, "NOAA GML"
    elif first[3] >= FIRST_SPREADSHEET_DATE:  # Scripps' has a spreadsheet's date before the decimal one
        column, provider = 5, "Scripps"
    else:
        raise UnreadableError("it holds no monthly means (weeks, days or years, perhaps); co2_mm_mlo is the one needed")
    ppm = parse.numbers(tables.number_rows(content, column)[[column]])[column]
    month = months_of(parse.years(cells[1]), parse.month_numbers(cells[2]))
    return tidy("Mauna Loa", "ppm", Step.MONTH, month, ppm.where(ppm > 0), provider)


SOURCE = Source(
    name="co2",
    title="CO2 concentration",
    attribution="NOAA Global Monitoring Laboratory and Scripps Institution of Oceanography",
    terms="Freely available; credit requested",
    delay_days=75,
    max_megabytes=5,
    fetch=lambda pull: pull.replace(pull.file(pull.settings.urls.co2)),
    read=read,
    combine=newest_file,
    rules=(
        rules.at_least(20 * MONTHS_A_YEAR),
        rules.gaps_up_to(6),
        rules.no_duplicates(),
        rules.keeps_history(),
        rules.within(300, 700, "ppm"),
        rules.revisions_up_to(5, "ppm"),
        near_earlier_years(8, "ppm"),
    ),
)
