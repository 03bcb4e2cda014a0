"""Open-Meteo's JSON and CSV, as the cells of one table with the position in each row."""

import re
from itertools import pairwise
from typing import Any

import pandas as pd

from climops.core.errors import UnreadableError
from climops.sources.formats import parse, tables, text
from climops.sources.providers.cities import station_tables
from climops.sources.providers.cities.columns import Columns

BLOCKS = ("minutely_15", "hourly", "daily")  # in the order of a CSV file; the last with temperatures is used
BLOCK_HEADER = re.compile(r"""(?im)^[ "]*(location_id["\s,;|]+)?time[ "]*[,;\t|].*""")
OFFSET = "utc_offset_seconds"
HEADING = ("latitude", "longitude", OFFSET)
HEADING_LENGTH = 100_000
UNIX_STEP_S = 900  # every time and every offset is a multiple of it, and no date such as 20240131 is


def from_json(reply: Any) -> pd.DataFrame:
    return pd.concat(map(_one_place, reply if isinstance(reply, list) else [reply]))


def _one_place(reply: dict[str, Any]) -> pd.DataFrame:
    blocks = []
    for kind in filter(reply.get, BLOCKS):
        units = reply.get(f"{kind}_units", {})
        named = {text.column_name(f"{name} {units.get(name, '')}"): values for name, values in reply[kind].items()}
        if len(set(map(len, named.values()))) > 1:
            raise UnreadableError(f"its {kind} lists are not all as long as the one of times")
        block = parse.as_entries(pd.DataFrame(named)).rename(columns=lambda name: re.sub("^time_.*", "time", name))
        blocks.append(block.astype(str).fillna("").astype("category"))
    if not blocks or not {"latitude", "longitude"} <= reply.keys():
        raise UnreadableError(f"it holds no daily or hourly values ({reply.get('reason', 'not an Open-Meteo reply')})")
    heading = pd.DataFrame([{name: str(reply.get(name, 0)) for name in HEADING}])
    place = parse.numbers(parse.as_entries(heading)).iloc[0]
    cells = _in_local_time(_with_temperatures(blocks), place[OFFSET])
    return cells.assign(latitude=place.latitude, longitude=place.longitude)


def from_csv(content: str) -> pd.DataFrame | None:
    """None unless there is a block of positions above the first block of values."""
    first = BLOCK_HEADER.search(content[:HEADING_LENGTH])
    heading = first and tables.find(content[: first.start()], lambda names: {"latitude", "longitude"} <= set(names))
    if not heading or heading.cells.empty:
        return None
    cells = _with_temperatures([table.cells for table in _blocks(content)])
    places = parse.numbers(heading.cells.filter(HEADING))
    rows = [0] * len(cells)
    if "location_id" in cells and "location_id" in heading.cells:
        rows = pd.Index(heading.cells.location_id.astype(str)).get_indexer(cells.location_id.astype(str)).tolist()
        if -1 in rows:
            raise UnreadableError(f"line {cells.index[rows.index(-1)]} is of a place that the heading does not list")
    places = places.iloc[rows].set_axis(cells.index)
    cells = _in_local_time(cells, places.get(OFFSET, 0))
    return cells.assign(latitude=places.latitude, longitude=places.longitude)


def _blocks(content: str) -> list[tables.Table]:
    """A header that only repeats the one before starts no new block."""
    content = re.sub(r"(?m)^[,;\t|]+$", "", content)  # an empty row can be as wide as the widest block
    headers = list(BLOCK_HEADER.finditer(content))
    starts = [headers[0].start(), *(new.start() for old, new in pairwise(headers) if new[0] != old[0])]
    blocks = []
    for start, stop in pairwise([*starts, len(content)]):
        if table := tables.find(content[start:stop], lambda names: "time" in names, content.count("\n", 0, start)):
            blocks.append(table)
    return blocks


def _with_temperatures(blocks: list[pd.DataFrame]) -> pd.DataFrame:
    useful = [cells for cells in blocks if Columns.of(cells).temperatures]
    if not useful:
        raise station_tables.lacking_in(pd.concat([cells[:0] for cells in blocks]))
    return useful[-1]


def _in_local_time(cells: pd.DataFrame, offset_seconds: Any) -> pd.DataFrame:
    """Unix time is in UTC, unlike the dates that are written out."""
    is_unix = all(re.fullmatch(r"-?\d+", cell) and int(cell) % UNIX_STEP_S == 0 for cell in cells.time[:2])
    if not is_unix:
        return cells
    seconds = parse.whole_numbers(cells.time, -(10**10), 7 * 10**9) + offset_seconds
    return cells.assign(time=pd.to_datetime(seconds, unit="s"))
