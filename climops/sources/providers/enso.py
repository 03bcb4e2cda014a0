"""NOAA CPC's three-month El Niño index, RONI or ONI. A season is filed under its third month."""

import pandas as pd

from climops.core.errors import UnreadableError
from climops.sources.base import RawFile, Source, newest_file, tidy
from climops.sources.formats import text
from climops.sources.validation import rules

SEASONS = ("DJF", "JFM", "FMA", "MAM", "AMJ", "MJJ", "JJA", "JAS", "ASO", "SON", "OND", "NDJ")


def read(file: RawFile) -> pd.DataFrame:
    _, cells = text.read_table(
        text.decode(file.path.read_bytes()), lambda names: {"seas", "yr", "anom"} <= set(names), "SEAS, YR, ANOM"
    )
    middle = pd.Index(SEASONS).get_indexer(cells.seas.str.upper())
    if (wrong := (middle < 0) | (cells.anom == "")).any():
        raise UnreadableError(f"line {wrong.idxmax()} is not a whole season; the file may be cut short")
    end = 12 * text.years(cells.yr) + middle + 1
    value = text.numbers(cells[["anom"]]).anom
    index = "ONI" if "total" in cells else "RONI"
    return tidy("Pacific", "index", end // 12, end % 12 + 1, value.where(value > -99), f"NOAA CPC {index}")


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
        rules.at_least(12 * 20),
        rules.within(-4, 5, "°C"),
        rules.gaps_up_to(0),
        rules.NO_DUPLICATES,
        rules.keeps_history(),
    ),
)
