"""City files, whoever made them: tables and workbooks, Open-Meteo's exports, and NetCDF."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import Step
from climops.core.tidy import KEY, concat, end_months, row_ids
from climops.sources.formats import netcdf, text
from climops.sources.providers.cities import dated, names, open_meteo, points, station_tables
from climops.sources.providers.cities.dated import TABLE, Dated
from climops.sources.providers.cities.station_tables import Labels
from climops.sources.source import Parsed
from climops.sources.transport import spans

CDS, OPEN_METEO = "ERA5 (CDS)", "ERA5 (Open-Meteo)"
OPEN_METEO_EXPORT = "Open-Meteo"  # of whichever model the user chose
MAX_CELL_DISTANCE = 0.5  # degrees; ERA5's cells are 0.25 apart
DEGREES_AN_HOUR = 15

Part = tuple[Dated, str]  # with its provider


def read(file: RawFile) -> pd.DataFrame:
    return read_with_days(file).table


def read_with_days(file: RawFile) -> Parsed:
    found, arrival = list(_parts(file)), spans.arrival(file)
    parts = [dated.of(_as_asked_for(file, rows), file.meta.get("provider", provider)) for rows, provider in found]
    table = concat([rows.tidy_means() for rows in parts]).assign(arrival=arrival)
    runs = [replace(run, arrival=arrival) for rows in parts for run in rows.days]
    if table.empty and not file.meta:
        raise UnreadableError("no month in it has a value, or four fifths of its days and its last one")
    if "first" in file.meta:
        first, last = file.meta["first"], file.meta["last"]
        table = table[end_months(table).between(first, last)]
        runs = [run.within(range(Step.DAY.starting(first), Step.DAY.starting(last + 1))) for run in runs]
    notes = list(dict.fromkeys(note for rows, _ in found for note in rows.notes))
    return Parsed(table, runs, [each for rows in parts for each in rows.dropped], notes)


def _parts(file: RawFile) -> Iterator[Part]:
    own_name = text.stem(file.name)
    if netcdf.is_netcdf(file.path):
        for rows, is_era5 in points.dated_rows(file, Labels(own_name).city):
            yield _in_solar_time(rows), CDS if is_era5 else TABLE
        return
    pages = text.pages(file.path)
    found = [(page, *table) for page in pages if (table := _table_in(page.content))]
    if not found:
        raise station_tables.no_temperatures(pages)
    for page, title, cells, provider in found:
        labels = Labels(own_name, f"{page.name}\n{title}")
        if len(found) > 1:  # a sheet for each city, or for each variable
            labels = labels if station_tables.names_a_variable(page.name) else Labels(page.name, title)
        for rows in station_tables.dated_rows(cells, labels):
            if provider == OPEN_METEO_EXPORT:
                yield replace(rows, step=Step.DAY), provider
            else:
                yield _in_solar_time(rows) if provider == CDS else rows, provider


def _table_in(content: str) -> tuple[str, pd.DataFrame, str] | None:
    """Its title, cells and provider."""
    cells = open_meteo.from_json(text.from_json(content)) if text.is_json(content) else open_meteo.from_csv(content)
    if cells is not None:
        return "", cells, OPEN_METEO_EXPORT
    if table := station_tables.find(content):
        return table.title, table.cells, CDS if {"valid_time", "t2m"} <= set(table.cells) else TABLE
    return None


def _in_solar_time(part: Dated) -> Dated:
    """Hours in UTC are moved to the nearest hour of solar time, so that each day is the place's own."""
    rows = part.rows
    has_hours = rows.date.nunique() > 1.5 * rows.date.dt.normalize().nunique()
    if not has_hours:
        return part
    hours = (_wrapped(rows.lon.fillna(0)) / DEGREES_AN_HOUR).round()
    return replace(part, rows=rows.assign(date=rows.date + pd.to_timedelta(hours, unit="h")))


def _as_asked_for(file: RawFile, part: Dated) -> Dated:
    """A download has no name in it, so it gets the one that was asked for."""
    rows = part.rows
    if (rows.lon >= 180).any():
        rows = rows.assign(lon=_wrapped(rows.lon))
    if place := file.meta.get("place"):
        lat, lon = rows.lat.iloc[0], rows.lon.iloc[0]
        if max(abs(lat - place["lat"]), abs(_wrapped(lon - place["lon"]))) > MAX_CELL_DISTANCE:
            raise UnreadableError(f"it is for {lat:g}, {lon:g}, which is not where {place['name']} is")
        rows = rows.assign(city=place["name"])
    return replace(part, rows=rows)


def _wrapped(longitude: pd.Series) -> pd.Series:
    return (longitude + 180) % 360 - 180


def combine(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """One provider for each city, never a splice: the one with the freshest and longest record."""
    table = concat([table.assign(file=np.int32(number)) for number, table in enumerate(tables)])
    table["series"] = names.in_one_case(table.series)
    reach = end_months(table).groupby([table.series, table.provider], observed=True).agg(["max", "min"])
    best = (2 * reach["max"] - reach["min"]).groupby("series", observed=True).idxmax()
    if len(best) < len(reach):
        table = table[pd.MultiIndex.from_frame(table[["series", "provider"]]).isin(best)]
    if len(tables) > 1:
        by_period = table.groupby(row_ids(table, KEY), sort=False)
        table = table[table.arrival == by_period.arrival.transform("max")]
        # Files may overlap where they agree. What is still repeated after that is a fault.
        table = table[table.file == table.file.groupby(row_ids(table, [*KEY, "value"]), sort=False).transform("max")]
    return table.drop(columns=["arrival", "file"])
