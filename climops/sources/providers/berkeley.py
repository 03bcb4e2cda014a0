"""Berkeley Earth's global land maximum temperature, as absolute °C, from the monthly or the annual file."""

import re

import numpy as np
import pandas as pd

from climops.core.errors import ProviderError, UnreadableError
from climops.core.files import RawFile
from climops.core.periods import MONTHS_A_YEAR, Step, months_of
from climops.core.tidy import tidy
from climops.sources.formats import parse, tables, text
from climops.sources.source import Source, newest_file
from climops.sources.transport.pull import Pull, RefusedError
from climops.sources.validation import rules
from climops.sources.validation.outliers import near_earlier_years

HIGH_RESOLUTION_NAME = "land_tmax"


def fetch(pull: Pull) -> None:
    try:
        pull.replace(pull.file(pull.settings.urls.berkeley))
    except RefusedError as error:
        if error.status not in (403, 404, 410):  # a bucket answers 403 for a file that it lacks
            raise
        raise ProviderError(
            f"Berkeley Earth has moved or retired the file (HTTP {error.status}). Set urls.berkeley to its monthly "
            "land TMAX, from berkeleyearth.org/data, or add berkeley to without_sources"
        ) from None


def read(file: RawFile) -> pd.DataFrame:
    content = text.read(file.path)
    is_named_so = text.column_name(text.stem(file.name)).startswith(HIGH_RESOLUTION_NAME)
    if not is_named_so and not re.search(r"Global Land-Surface TMAX", content, re.IGNORECASE):
        raise UnreadableError("neither its heading nor its name is that of Berkeley Earth's global land TMAX")
    cells = tables.number_rows(content, 3)
    year = parse.years(cells[1])
    if re.search(r"Year\W+Month", content, re.IGNORECASE):
        number = parse.month_numbers(cells[2])
        value = parse.numbers(cells[[3]])[3] + _base(content, r"Dec\W*?\n", MONTHS_A_YEAR)[number - 1]
        return tidy("Land", "tmax", Step.MONTH, months_of(year, number), value, "Berkeley Earth")
    value = parse.numbers(cells[[2]])[2] + _base(content, r"(?:absolute|mean) temperature \(°?C\):\W*?", 1)[0]
    return tidy("Land", "tmax", Step.YEAR, year, value, "Berkeley Earth")


def _base(content: str, after: str, count: int) -> np.ndarray:
    """The 1951-1980 absolute temperatures that the heading gives."""
    line = re.search(after + r"(.*\d[.,]\d.*)", content, re.IGNORECASE)
    found = re.findall(r"\d+[.,]\d+", line[1])[:count] if line else []
    if len(found) < count:
        raise UnreadableError("its heading lacks the 1951-1980 absolute temperature")
    return parse.numbers(pd.DataFrame({"base": found})).base.to_numpy()


SOURCE = Source(
    name="berkeley",
    title="Land maximum temperature",
    attribution="Berkeley Earth",
    terms="CC BY-NC 4.0: non-commercial use only",
    delay_days=3 * 365,
    max_megabytes=10,
    fetch=fetch,
    read=read,
    combine=newest_file,
    rules=(
        rules.at_least(100),
        rules.gaps_up_to(MONTHS_A_YEAR),
        rules.no_duplicates(),
        rules.keeps_history(),
        rules.NO_MISSING_CODES,
        rules.within(0, 30, "°C"),
        near_earlier_years(3, "°C"),
    ),
    restricts_commercial_use=True,
)
