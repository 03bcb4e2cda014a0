"""A table of temperatures in any layout that `columns` knows, as dated rows in °C."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from climops.core.errors import UnreadableError
from climops.core.periods import MONTHS_A_YEAR, Step
from climops.core.wording import listed
from climops.sources.formats import parse, quantities, tables, text, units
from climops.sources.formats.units import Unit
from climops.sources.providers.cities import checks, columns, degrees, names, times
from climops.sources.providers.cities.columns import Columns, Temperature
from climops.sources.providers.cities.dated import Dated

MISSING = ("m",)
SMALLEST_CODE_IN_TENTHS = 999  # -99 is then -9.9 °C
LARGEST_MEAN_ANOMALY = 3
OTHER_QUANTITIES = r"(?i)(?<![a-z])(precip[a-z]*|prcp|rain(fall)?|snow(fall)?|sunshine|humidity|degree.days)(?![a-z])"
# Meteostat's older daily files have no header.
METEOSTAT_ROW = r"\d{4}-\d\d-\d\d(,(-?[\d.]+)?){10}\n"
METEOSTAT_HEADER = "date,tavg,tmin,tmax,prcp,snow,wdir,wspd,wpgt,pres,tsun\n"
MONTHS_COLUMN = "Jan to Dec"


@dataclass(frozen=True)
class Labels:
    """What a table says of itself outside its cells. `name` is its file's or its sheet's."""

    name: str
    title: str = ""

    @property
    def city(self) -> str:
        """For a table that names none. `Oxford_tmax` is Oxford."""
        return re.sub(r"(?i)[ _-]+(t(min|max|mean|avg))$|^t(min|max|mean|avg)[ _-]+", "", self.name)

    @property
    def words(self) -> str:
        return f"{self.name} {self.title}"


def names_a_variable(name: str) -> bool:
    return columns.temperature(text.column_name(name)) is not None


def find(content: str) -> tables.Table | None:
    header = METEOSTAT_HEADER if re.match(METEOSTAT_ROW, content) else ""
    return tables.find(header + content, columns.is_header)


def no_temperatures(pages: list[text.Page]) -> UnreadableError:
    found = next(filter(None, (tables.find(page.content, columns.has_time) for page in pages)), None)
    return lacking_in(found.cells) if found else tables.no_table(pages, columns.EXPECTED)


def lacking_in(cells: pd.DataFrame) -> UnreadableError:
    roles = [name for role, name in Columns.of(cells).roles.items() if role != "value"]
    held = [name for name in cells if name not in roles and not name.startswith("_")]
    if any(re.match(r"temperature_2m_(m[a-z]+_)?(era5|ecmwf|cerra|best_match)", name) for name in held):
        return UnreadableError(
            f"it holds several models, and ERA5 is not among them: {listed(held)}. Export one model, or rename its "
            "column to temperature_2m_mean"
        )
    return UnreadableError(
        f"it holds {listed(held) or 'only dates and places'}, not air temperature. Name a column of temperatures "
        "tmean_c, tmin_c or tmax_c"
    )


def dated_rows(cells: pd.DataFrame, labels: Labels) -> Iterator[Dated]:
    """One part for the whole table or, if a column says which variable a row holds, one for each."""
    known = Columns.of(cells)
    cells, stated = _without_row_of_units(cells, known)
    if cells.empty:
        raise UnreadableError("it has no rows under its header")
    if known.temperatures and not known.months:
        meanings = {
            name: _clarified(meaning, labels, known)._replace(unit=meaning.unit or stated.get(name))
            for name, meaning in known.temperatures.items()
        }
        yield _dated(cells, replace(known, temperatures=meanings), labels)
        return
    column = MONTHS_COLUMN if known.months else known.roles["value"]
    if known.months:
        cells, known = _with_a_row_a_month(cells, known)
    if "variable" not in known.roles:
        other = re.search(OTHER_QUANTITIES, labels.words)
        if other and "temp" not in labels.words.lower():
            raise UnreadableError(f"its title or name speaks of {other[0]!r}, not of air temperature")
        meaning = _clarified(Temperature("tmean", None, is_plain=True), labels, known)
        yield _dated(cells, replace(known, temperatures={column: meaning}), labels)
        return
    groups = dict(list(cells.groupby(known.roles["variable"], observed=True)))
    wanted = Columns.of(map(text.column_name, groups)).temperatures
    if not wanted:
        raise UnreadableError(f"its variables are {listed(list(groups))}, not air temperature such as tmean_c")
    for written, rows in groups.items():
        if found := wanted.get(text.column_name(written)):
            yield _dated(rows, replace(known, temperatures={column: found}), labels)


def _without_row_of_units(cells: pd.DataFrame, known: Columns) -> tuple[pd.DataFrame, dict[str, Unit]]:
    stated = {name: unit for name in known.temperatures for cell in cells[name][:1] if (unit := units.named(cell))}
    return cells[1:] if stated else cells, stated


def _clarified(meaning: Temperature, labels: Labels, known: Columns) -> Temperature:
    """A lone column that is just called temperature may be maxima or minima, by the title or the file's name."""
    named = quantities.statistics_in(labels.words) if meaning.is_plain and len(known.temperatures) <= 1 else set()
    if len(named) > 1:
        raise UnreadableError("its title speaks of both minima and maxima; add a column, variable, that says which")
    return Temperature(named.pop(), meaning.unit) if named else meaning


def _with_a_row_a_month(cells: pd.DataFrame, known: Columns) -> tuple[pd.DataFrame, Columns]:
    if "year" not in known.roles:
        raise UnreadableError("it has a column for each month, but none for the year")
    is_summary = cells[known.roles["year"]].astype(str).str.fullmatch(r"(?i)mean|average|avg|max|min|normal")
    cells = cells[~is_summary]
    rows = cells[list(dict.fromkeys(known.roles.values()))].iloc[np.arange(len(cells)).repeat(MONTHS_A_YEAR)]
    added = {
        "month": pd.Categorical(np.tile(np.arange(1, MONTHS_A_YEAR + 1).astype(str), len(cells))),
        MONTHS_COLUMN: pd.Categorical(cells[known.months].to_numpy().ravel()),
    }
    roles = {role: name for role, name in known.roles.items() if role not in ("date", "day")} | {"month": "month"}
    return rows.assign(**added), replace(known, roles=roles, temperatures={})


def _dated(cells: pd.DataFrame, known: Columns, labels: Labels) -> Dated:
    when = times.of_rows(cells, known.roles)
    where = {role: _degrees(cells[known.roles[role]]) if role in known.roles else np.nan for role in ("lat", "lon")}
    city = _cities(cells, known.roles, labels, when.times)
    values, notes = _celsius(cells, known.temperatures, city, labels)
    says_anomalies = "anomal" in labels.words.lower() and not any("anom" in name for name in cells)
    if says_anomalies and abs(values.median().mean()) < LARGEST_MEAN_ANOMALY:
        raise UnreadableError("it holds anomalies, by its title or name, and a city needs temperatures")
    rows = pd.DataFrame({"city": city.array, "date": when.times.array, **where}, cells.index).reset_index(drop=True)
    rows[list(values)] = values.to_numpy()
    are_readings = all(meaning.is_plain for meaning in known.temperatures.values())
    return Dated(rows, None if when.step is Step.DAY else when.step, are_readings, notes)


def _degrees(cells: pd.Series) -> np.ndarray:
    """A latitude or longitude, which may be written like 5.77W."""
    if cells.dtype.kind == "f":
        return cells.to_numpy()
    signed = cells.map(lambda cell: re.sub(r"(?i)^(.*\d)\W*[ne]$", r"\1", re.sub(r"(?i)^(.*\d)\W*[sw]$", r"-\1", cell)))
    return parse.numbers(signed.to_frame()).to_numpy().ravel()


def _cities(cells: pd.DataFrame, roles: dict[str, str], labels: Labels, dates: pd.Series) -> pd.Series:
    if "city" in roles:
        city = names.in_one_case(parse.labels(cells[roles["city"]]).astype("category"))
    else:
        city = pd.Series(pd.Categorical([labels.city]).repeat(len(cells)), cells.index)
    if not roles.keys() & {"country", "state", "station", "lat"} or not names.has_repeats(city, dates):
        return city
    details = [cells[roles[role]] for role in ("country", "state", "station") if role in roles]
    if {"lat", "lon"} <= roles.keys():
        details.append(cells[roles["lat"]].astype(str) + ", " + cells[roles["lon"]].astype(str))
    return names.told_apart(city, dates, details)


def _celsius(
    cells: pd.DataFrame, temperatures: dict[str, Temperature], city: pd.Series, labels: Labels
) -> tuple[pd.DataFrame, list[str]]:
    """A column for each variable, and how each was understood. A code for a missing value stays as it is."""
    given = parse.numbers(cells[list(temperatures)], markers=MISSING)
    in_title = units.mentioned(labels.title)
    stated = {name: meaning.unit or in_title for name, meaning in temperatures.items()}
    inferred = Unit.CELSIUS
    if unstated := [name for name, unit in stated.items() if unit is None and given[name].notna().any()]:
        has_decimals = any(re.search("[.,]", "".join(cells[name].unique())) for name in unstated)
        by_variable = given[unstated].rename(columns=lambda name: temperatures[name].variable)
        inferred = degrees.unit_of(by_variable, city, cells, has_decimals=has_decimals)
    values, notes = {}, []
    for name, meaning in temperatures.items():
        unit, column = stated[name] or inferred, given[name].to_numpy()
        if unit is not Unit.CELSIUS:
            is_code = np.isin(column, checks.CODES) & (
                np.abs(column) >= SMALLEST_CODE_IN_TENTHS * (unit is Unit.TENTHS)
            )
            column = np.where(is_code, column, unit.celsius(column))
        values[meaning.variable] = column
        basis = "" if stated[name] else ", by its layout and values"
        notes.append(f"{name} is read as {meaning.variable} in {unit.value}{basis}.")
    return pd.DataFrame(values, copy=False), notes
