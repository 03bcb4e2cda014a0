"""NOAA GML's monthly mean CO2 concentration at Mauna Loa."""

import pandas as pd

from climops.core.files import RawFile
from climops.core.periods import MONTHS_A_YEAR, Step, months_of
from climops.core.tidy import tidy
from climops.sources.formats import text
from climops.sources.source import Source, newest_file
from climops.sources.validation import rules
from climops.sources.validation.outliers import near_earlier_years


def read(file: RawFile) -> pd.DataFrame:
    cells = text.number_rows(text.decode(file.path.read_bytes()), 4)  # year, month, decimal date, mean
    ppm = text.numbers(cells[[4]])[4]
    month = months_of(text.years(cells[1]), text.month_numbers(cells[2]))
    return tidy("Mauna Loa", "ppm", Step.MONTH, month, ppm.where(ppm > 0), "NOAA GML")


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
