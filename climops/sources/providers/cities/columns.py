"""What the columns of a table of temperatures are called. Every layout is read by these names and `units`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from climops.core.periods import MONTH_NAMES
from climops.sources.formats import units
from climops.sources.formats.units import Unit

# Each role's `column_name`s. Where a table has several, the first here is used.
ROLES = {
    "city": ("city", "city_name", "station_name", "site_name", "name", "site", "location", "place", "town", "series",
             "station", "stn"),
    "country": ("country",),
    "state": ("state", "province"),
    "station": ("station", "station_id", "id"),
    "lat": ("lat", "latitude", "latitude_y"),
    "lon": ("lon", "longitude", "long", "lng", "longitude_x"),
    "date": ("date", "valid_time", "date_time", "datetime", "dt", "timestamp", "local_date", "yyyymmdd", "time"),
    "year": ("year", "yr", "yyyy"),
    "month": ("month", "mon", "mo", "mm"),
    "day": ("day", "dy", "dd"),
    "hour": ("hour", "hr"),
    "variable": ("variable", "element", "parameter", "datatype"),
    "value": ("value", "data_value"),
}  # fmt: skip

# A temperature's name, without underscores, is a word for air and a statistic, in either order.
_AIR = r"(?:t|tas|t2m|temperature2m|(?:air)?temp(?:erature)?)"
_EVERY = r"(?:daily|monthly|annual)?"
STATISTICS = {"tmean": "mean|avg|ave|average", "tmin": "min|minimum", "tmax": "max|maximum"}
SHORT_NAMES = {"tg": "tmean", "tn": "tmin", "tx": "tmax"}
BARE_NAMES = ("t", *"|".join(STATISTICS.values()).split("|"))
ERA5 = "_era5"  # Open-Meteo adds each model's name, if it is asked for several

FULL_MONTH_NAMES = ("january", "february", "march", "april", "may", "june", "july", "august", "september",
                    "october", "november", "december")  # fmt: skip
EXPECTED = "date, or year with or without month, and a temperature such as tmean_c, tmin_c or tmax_c"


class Temperature(NamedTuple):
    """A plain one is just called temperature, so its name does not say whether it is a mean."""

    variable: str
    unit: Unit | None
    is_plain: bool = False


def temperature(column: str) -> Temperature | None:
    name, unit = units.split_off(column)
    name = name.removesuffix(ERA5).replace("_", "")
    if name in SHORT_NAMES:
        return Temperature(SHORT_NAMES[name], unit)
    if re.fullmatch(_EVERY + _AIR, name):
        return Temperature("tmean", unit, is_plain=True)
    for variable, statistic in STATISTICS.items():
        if re.fullmatch(rf"{_EVERY}(?:{_AIR}(?:{statistic})|(?:mean)?(?:{statistic}){_EVERY}{_AIR}?)", name):
            return Temperature(variable, unit)
    return None


@dataclass(frozen=True)
class Columns:
    """A header's columns, by what they hold.

    Attributes:
        temperatures: By column, with one column for each variable.
        months: The twelve columns of a table with a row for each year, or none.
    """

    roles: dict[str, str]
    temperatures: dict[str, Temperature]
    months: list[str]

    @classmethod
    def of(cls, header: Iterable[str]) -> Self:
        names = list(header)
        roles = {role: name for role, known in ROLES.items() for name in reversed(known) if name in names}
        months = [
            name
            for short, full in zip(MONTH_NAMES, FULL_MONTH_NAMES, strict=True)
            for name in [name for name in (short, full, full[:4]) if name in names][:1]
        ]
        if "year" not in roles and "date" not in roles and (when := roles.get("day") or roles.get("month")):
            roles["date"] = when
        found = {name: meaning for name in names if (meaning := temperature(name))}
        if not {"min", "max"} <= found.keys():  # these could be of anything, unless they come as a pair
            found = {name: meaning for name, meaning in found.items() if name not in BARE_NAMES}
        # The clearest name wins: it says that it is a mean, it is in °C, and it is the longest.
        ranked = sorted(
            found, key=lambda name: (found[name].is_plain, found[name].unit is not Unit.CELSIUS, -len(name))
        )
        best = {found[name].variable: name for name in reversed(ranked)}
        temperatures = {name: meaning for name, meaning in found.items() if name in best.values()}
        return cls(roles, temperatures, months if len(months) == len(MONTH_NAMES) else [])

    @property
    def has_time(self) -> bool:
        return "date" in self.roles or "year" in self.roles

    @property
    def has_values(self) -> bool:
        return bool(self.temperatures or self.months or {"variable", "value"} <= self.roles.keys())


def is_header(names: list[str]) -> bool:
    columns = Columns.of(names)
    return columns.has_time and columns.has_values


def has_time(names: list[str]) -> bool:
    return Columns.of(names).has_time
