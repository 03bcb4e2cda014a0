"""City files: plain tables, Open-Meteo's JSON and CSV, and the CDS's hourly points as NetCDF or CSV."""

import json
import re
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import Step, months_of
from climops.core.tidy import KEY, concat, end_months, row_ids
from climops.sources.formats import netcdf, text
from climops.sources.providers.cities import dated
from climops.sources.providers.cities.dated import TABLE, VARIABLES, CityRows
from climops.sources.source import Parsed
from climops.sources.transport import spans

CDS, OPEN_METEO = "ERA5 (CDS)", "ERA5 (Open-Meteo)"
OPEN_METEO_NAMES = {"temperature_2m_mean": "tmean", "temperature_2m_min": "tmin", "temperature_2m_max": "tmax"}
NOON = 12
MAX_CELL_DISTANCE = 0.5  # degrees; ERA5's cells are 0.25 apart


def read(file: RawFile) -> pd.DataFrame:
    return read_with_days(file).table


def read_with_days(file: RawFile) -> Parsed:
    parts, arrival = _parse(file), spans.arrival(file)
    table = concat([rows.tidy_means() for rows in parts]).assign(arrival=arrival)
    runs = [replace(run, arrival=arrival) for rows in parts for run in rows.days]
    if table.empty and not file.meta:
        raise UnreadableError("it holds no whole month or year")
    if "first" not in file.meta:
        return Parsed(table, runs)
    first, last = file.meta["first"], file.meta["last"]
    days_asked_for = range(Step.DAY.starting(first), Step.DAY.starting(last + 1))
    return Parsed(table[end_months(table).between(first, last)], [run.within(days_asked_for) for run in runs])


def _parse(file: RawFile) -> list[CityRows]:
    if text.starts_with(file.path, b"PK"):
        with text.members(file.path) as streams:
            contents = [stream.read() for stream in streams]
        zipped_text = contents and not contents[0].startswith(netcdf.SIGNATURES)
        return [_text(file, text.decode(data)) for data in contents] if zipped_text else [_netcdf(file)]
    if text.starts_with(file.path, *netcdf.SIGNATURES):
        return [_netcdf(file)]
    return [_text(file, text.decode(file.path.read_bytes()))]


def _text(file: RawFile, content: str) -> CityRows:
    if re.match(r"\s*[{\[]", content):
        return _open_meteo_json(file, json.loads(content))
    above, cells = text.read_table(
        content,
        lambda names: bool(
            {*names} & {"city", "time", "valid_time"} and {*names} & {"year", "date", "time", "valid_time"}
        ),
        "city, then year, year and month, or date, then tmean_c, tmin_c or tmax_c",
    )
    if "city" in cells:
        return _plain_table(cells)
    return _cds_csv(file, cells) if "valid_time" in cells else _open_meteo_csv(file, above, cells)


def _plain_table(cells: pd.DataFrame) -> CityRows:
    cells = cells.rename(columns={"latitude": "lat", "longitude": "lon"})
    columns = {f"{variable}_c": variable for variable in VARIABLES if f"{variable}_c" in cells}
    if not columns:
        raise UnreadableError(f"it has none of tmean_c, tmin_c and tmax_c; its columns are {', '.join(cells)}")
    values = text.numbers(cells[[*columns, *(name for name in ("lat", "lon") if name in cells)]])
    found = {columns.get(name, name): values[name].to_numpy() for name in values}
    rows = pd.DataFrame({"city": text.labels(cells.city), "lat": np.nan, "lon": np.nan} | found, copy=False)
    if "date" in cells:
        return dated.of_dates(rows.assign(date=text.dates(cells.date)), TABLE)
    year = text.years(cells.year)
    if "month" not in cells:
        return CityRows(TABLE, means=rows.assign(step=Step.YEAR, period=year))
    number = text.month_numbers(cells.month)
    if "day" not in cells:
        return CityRows(TABLE, means=rows.assign(step=Step.MONTH, period=months_of(year, number)))
    written = year.astype(str) + "-" + number.astype(str) + "-" + cells.day.astype(str)
    return dated.of_dates(rows.assign(date=text.dates(written)), TABLE)


def _point(file: RawFile, days: pd.DataFrame, lat: float, lon: float, provider: str) -> CityRows:
    """A provider's file has no city in it: the name is the one asked for, or else the file's."""
    place = file.meta.get("place", {"name": PurePath(file.name).stem, "lat": lat, "lon": lon})
    lon = (lon + 180) % 360 - 180
    if max(abs(lat - place["lat"]), abs((lon - place["lon"] + 180) % 360 - 180)) > MAX_CELL_DISTANCE:
        raise UnreadableError(f"it is for {lat:g}, {lon:g}, which is not where {place['name']} is")
    return dated.of_dates(days.assign(city=place["name"], lat=lat, lon=lon), file.meta.get("provider", provider))


def _open_meteo(file: RawFile, days: pd.DataFrame, units: dict[str, str], lat: float, lon: float) -> CityRows:
    names = [name for name in OPEN_METEO_NAMES if name in days]
    if not names:
        raise UnreadableError("it holds no daily temperature_2m_mean, _min or _max")
    values = days[names].astype(float)
    for name in names:
        if units.get(name, "").lower().endswith("f"):
            values[name] = (values[name] - 32) / 1.8
    values = values.rename(columns=OPEN_METEO_NAMES).assign(date=text.dates(days.time))
    return _point(file, values, lat, lon, "Open-Meteo")


def _open_meteo_json(file: RawFile, reply: Any) -> CityRows:
    if isinstance(reply, list):
        raise UnreadableError("it holds several places; save one file for each")
    if "daily" not in reply:
        raise UnreadableError(f"it holds no daily values ({reply.get('reason', 'not an Open-Meteo reply')})")
    return _open_meteo(
        file, pd.DataFrame(reply["daily"]), reply.get("daily_units", {}), reply["latitude"], reply["longitude"]
    )


def _open_meteo_csv(file: RawFile, above: str, cells: pd.DataFrame) -> CityRows:
    _, header = text.read_table(
        above or "\n", lambda names: "latitude" in names, "latitude and longitude above the days"
    )
    lat, lon = text.numbers(header[["latitude", "longitude"]].head(1)).iloc[0]
    columns = {column: name for name in OPEN_METEO_NAMES for column in cells if column.startswith(name)}
    days = text.numbers(cells[list(columns)]).rename(columns=columns).assign(time=cells.time)
    return _open_meteo(file, days, {name: column for column, name in columns.items()}, lat, lon)


def _cds_csv(file: RawFile, cells: pd.DataFrame) -> CityRows:
    if "t2m" not in cells:
        held = [name for name in cells if name not in ("valid_time", "latitude", "longitude")]
        raise UnreadableError(f"it holds {', '.join(held)}, not air temperature")
    values = text.numbers(cells[["t2m", "latitude", "longitude"]])
    clock = cells.valid_time.astype(str).str.extract(r"[T ](\d{1,2}):\d\d(?::\d\d)?\s*([AaPp](?=[Mm]))?")
    hour = clock[0].fillna("0").astype(int)
    half_day = clock[1].str.lower().map({"a": 0, "p": NOON})
    hour = hour.where(half_day.isna(), hour % NOON + half_day)
    when = text.dates(cells.valid_time) + pd.to_timedelta(hour, unit="h")
    hourly = pd.Series(values.t2m.to_numpy() - netcdf.ZERO_CELSIUS, index=when)
    return _from_hours(file, hourly, values.latitude.iloc[0], values.longitude.iloc[0])


def _netcdf(file: RawFile) -> CityRows:
    with netcdf.temperature(file.path, netcdf.AIR) as data:
        if data.sizes["latitude"] * data.sizes["longitude"] > 1:
            raise UnreadableError("it is a grid, not one city's series; grids go in the grid folder")
        if netcdf.holds_anomalies(data):
            raise UnreadableError("it holds anomalies, and a city needs temperatures")
        point = netcdf.celsius(data).squeeze(["latitude", "longitude"])
    return _from_hours(file, point.to_series().astype(float), float(point.latitude), float(point.longitude))


def _from_hours(file: RawFile, hourly: pd.Series, lat: float, lon: float) -> CityRows:
    """Mean, minimum and maximum of each whole local day. Local time is solar time, to the nearest hour."""
    if hourly.index.has_duplicates:
        raise UnreadableError(f"it has {hourly.index[hourly.index.duplicated()][0]} more than once")
    offset = np.timedelta64(round(((lon + 180) % 360 - 180) / 15), "h")
    days = hourly.groupby((hourly.index + offset).normalize()).agg(["mean", "min", "max", "count"])
    days = days[days.pop("count") == 24].add_prefix("t").rename_axis("date").reset_index()
    return _point(file, days, lat, lon, CDS)


def combine(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """One provider for each city, never a splice: the one with the freshest and longest record."""
    table = concat([table.assign(file=np.int32(number)) for number, table in enumerate(tables)])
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
