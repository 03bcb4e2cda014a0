"""NOAA CPC's three-month El Niño index, RONI or ONI. A season is filed under its third month."""

import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import MONTHS_A_YEAR, Step, months_of
from climops.core.tidy import tidy
from climops.sources.formats import parse, tables
from climops.sources.source import Source, newest_file
from climops.sources.validation import rules

SEASONS = ("DJF", "JFM", "FMA", "MAM", "AMJ", "MJJ", "JJA", "JAS", "ASO", "SON", "OND", "NDJ")


def read(file: RawFile) -> pd.DataFrame:
    _, cells = tables.read(file.path, lambda names: {"seas", "yr", "anom"} <= set(names), "SEAS, YR, ANOM")
    season = pd.Index(SEASONS).get_indexer(cells.seas.str.upper())
    wrong = (season < 0) | (cells.anom == "")
    if wrong.any():
        raise UnreadableError(f"line {wrong.idxmax()} is not a whole season; the file may be cut short")
    middle_month = months_of(parse.years(cells.yr), season + 1)
    value = parse.numbers(cells[["anom"]]).anom
    index = "ONI" if "total" in cells else "RONI"
    return tidy("Pacific", "index", Step.MONTH, middle_month + 1, value.where(value > -99), f"NOAA CPC {index}")


SOURCE = Source(
    name="enso",
    title="El Niño index",
    attribution="NOAA Climate Prediction Center",
    terms="US government work, public domain",
    delay_days=65,
    max_megabytes=5,
    fetch=lambda pull: pull.replace(pull.file(pull.settings.urls.enso)),
    read=read,
    combine=newest_file,
    rules=(
        rules.at_least(20 * MONTHS_A_YEAR),
        rules.gaps_up_to(0),
        rules.no_duplicates(),
        rules.keeps_history(),
        rules.within(-4, 5, "°C"),
    ),
)
