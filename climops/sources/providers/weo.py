"""Real GDP growth from the IMF's World Economic Outlook, in percent: outturns, and forecasts five years ahead.

A row's period is the month in which its edition came out, `day` is the day, and `target_year` is what it is about.
"""

import re
from datetime import date
from xml.etree import ElementTree

import pandas as pd

from climops.core import tidy
from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import Month, Step
from climops.sources.formats import parse, tables, text
from climops.sources.source import Source
from climops.sources.transport.pull import Pull
from climops.sources.validation import rules
from climops.sources.validation.rules import Rule, Scope

INDICATOR = "NGDP_RPCH"
AS_EIA_HAS_THEM = {"G001": "World", "KOS": "XKS", "UVK": "XKS", "WBG": "PSE"}
PUBLICATION_DATE = r"(19|20)\d\d-\d\d-\d\d"
EDITION_COLUMN = re.compile(rf"([sf])(\d{{4}})_?{INDICATOR.lower()}")
# The table of past editions names only the season. They come out in the middle of these months.
EDITION_MONTHS, EDITION_DAY = {"s": 4, "f": 10}, 20


def fetch(pull: Pull) -> None:
    """The IMF overwrites each edition with the next, so ours are added to, never replaced."""
    if pull.was_asked_lately():
        return
    path, _ = pull.download(pull.settings.urls.weo)
    figures = read(RawFile(path.name, "", path))
    name = f"weo-{tidy.newest_label(figures)}.xml"
    held = pull.files.get(name)
    # Every answer has a new header, so only its figures can tell that nothing has changed.
    if held is None or pull.refresh or not read(held).equals(figures):
        pull.archive(path, name)
    pull.note_asked()


def read(file: RawFile) -> pd.DataFrame:
    pages = text.pages(file.path)
    rows = _sdmx(pages[0].content) if "StructureSpecificData" in pages[0].content[:1000] else _past_editions(pages)
    rows = rows.assign(place=rows.place.replace(AS_EIA_HAS_THEM))
    rows = rows[rows.place.str.fullmatch("[A-Z]{3}|World")]
    if rows.value.isna().all():
        raise UnreadableError(f"it holds no country's yearly growth of real GDP, {INDICATOR}")
    variable = "GDP growth of " + rows.year.astype(str)
    more = {"target_year": rows.year, "day": rows.day}
    table = tidy.tidy(rows.place, variable, Step.MONTH, rows.edition, rows.value, "IMF", **more)
    return table.drop_duplicates().sort_values(tidy.KEY, ignore_index=True)


def _sdmx(content: str) -> pd.DataFrame:
    try:
        data_set = ElementTree.fromstring(content).find("{*}DataSet")
    except ElementTree.ParseError as error:
        raise UnreadableError(f"the XML is damaged or cut short ({error})") from None
    if data_set is None or not re.match(PUBLICATION_DATE, data_set.get("PUBLICATION_DATE", "")):
        raise UnreadableError("it has no data set with a possible PUBLICATION_DATE, so its edition is unknown")
    published = date.fromisoformat(data_set.attrib["PUBLICATION_DATE"][:10])
    observations = [
        (series.get("COUNTRY", ""), each.get("TIME_PERIOD", ""), each.get("OBS_VALUE", ""))
        for series in data_set.iterfind("{*}Series")
        if series.get("INDICATOR") == INDICATOR and series.get("FREQUENCY", "A") == "A"
        for each in series.iterfind("{*}Obs")
    ]
    cells = parse.as_entries(pd.DataFrame(observations, columns=["place", "year", "value"], dtype=str))
    value = parse.numbers(cells[["value"]]).value
    return cells.assign(
        year=parse.years(cells.year), value=value, edition=Month.containing(published), day=published.day
    )


def _past_editions(pages: list[text.Page]) -> pd.DataFrame:
    """A row for each country and year, and a column for each edition."""
    _, cells = tables.only(
        pages,
        lambda names: {"country", "isoalpha_3code", "year"} <= set(names) and any(map(EDITION_COLUMN.fullmatch, names)),
        "the IMF's SDMX answer, or its past editions: country, ISOAlpha_3Code, year, and columns like F2025ngdp_rpch",
    )
    place = cells.isoalpha_3code.astype(str).str.upper().mask(cells.country.str.casefold() == "world", "World")
    cells = cells[place != ""]
    matches = filter(None, map(EDITION_COLUMN.fullmatch, cells.columns))
    editions = {match[0]: Month.of(int(match[2]), EDITION_MONTHS[match[1]]) for match in matches}
    wide = (
        parse.numbers(cells[list(editions)]).rename(columns=editions).assign(place=place, year=parse.years(cells.year))
    )
    return wide.melt(["place", "year"], var_name="edition").dropna(subset="value").assign(day=EDITION_DAY)


def combine(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Where files have the same figure of the same edition, the one with the newest edition stands."""
    ordered = sorted(tables, key=lambda table: (table.period.max(), -table.period.nunique()))
    table = tidy.concat([table.assign(file=number) for number, table in enumerate(ordered)])
    return table[table.file == table.groupby(tidy.KEY, observed=True).file.transform("max")].drop(columns="file")


IN_PERCENT = Rule(
    "Usual size of an edition's figures, percent",
    lambda rows: rows.value.abs().groupby(rows.period).transform("median"),
    0.3,
    20,
    "the usual figure in its edition of {period} is {measure:g}, which cannot be yearly growth in percent",
)

SOURCE = Source(
    name="weo",
    title="GDP forecasts",
    attribution="International Monetary Fund, World Economic Outlook; transformed by climops into emissions forecasts",
    terms="Credit required; commercial use needs the IMF's permission",
    delay_days=215,
    max_megabytes=50,
    fetch=fetch,
    read=read,
    combine=combine,
    rules=(
        IN_PERCENT,
        rules.no_duplicates(Scope.VALUE),
        rules.NO_MISSING_CODES,
        rules.within(-90, 500, "percent", Scope.VALUE),
    ),
    may_drop_series=True,
    has_editions=True,
    restricts_commercial_use=True,
)
