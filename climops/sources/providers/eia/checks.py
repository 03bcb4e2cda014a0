"""EIA's figures against each other.

A fifth of real country-years move by over 10%, so size alone proves little. A figure is held back only if it is
off by about a change of unit, or if another figure contradicts it. The limits lie beyond anything in 1980-2021.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.sources.providers.eia.carbon import FOSSIL
from climops.sources.validation.outliers import Departures, departures, median
from climops.sources.validation.rules import Rule, Scope, by_series

CO2 = ("co2", *(f"co2_{fuel}" for fuel in FOSSIL))  # the total, and then its parts
WORLD_CO2 = "series == 'World' and variable == 'co2'"
WORLD_MEGATONNES = 10_000, 100_000
# The factors by which a figure may differ from the years before: any of the world's, and the CO2 of a large and of a
# small country. Real ones reach 1.13, 1.7 and 14.
WORLD_JUMP, LARGE_JUMP, SMALL_JUMP = 1.25, 3, 30
# The same for the world's and a country's use of a fuel, where CO2 does not confirm it. Real ones reach 1.11 and 163.
WORLD_USE_JUMP, USE_JUMP = 1.15, 200
LARGE_MEGATONNES, MATERIAL_MEGATONNES = 100, 0.01
UNIT_REVISION = 3
SUM_TOLERANCE, SUM_ROUNDING_MEGATONNES = 0.05, 0.15  # files of one release agree exactly
REVISED = 0.01


@dataclass(frozen=True)
class Table:
    """The rows of a release as arrays of `[series, year]`, variable by variable."""

    rows: pd.DataFrame
    series: pd.Index
    years: range
    row: np.ndarray
    column: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        row, series = pd.factorize(rows.series.astype(str))
        years = range(rows.period.min(), rows.period.max() + 1)
        return cls(rows, series, years, row, rows.period.to_numpy() - years.start)

    @property
    def is_world(self) -> np.ndarray:
        return np.asarray(self.series == "World")

    def get(self, variable: str, column: str = "value") -> np.ndarray:
        chosen = (self.rows.variable == variable).to_numpy()
        values = np.full((len(self.series), len(self.years)), np.nan)
        values[self.row[chosen], self.column[chosen]] = self.rows[column].to_numpy(float)[chosen]
        return values

    def is_accepted(self, variable: str) -> np.ndarray:
        return self.get(variable, "accepted") == 1

    def is_revised(self, variable: str) -> np.ndarray:
        value, previous = self.get(variable), self.get(variable, "previous")
        return np.abs(value - previous) > REVISED * np.abs(previous)

    def is_new(self, variable: str) -> np.ndarray:
        return np.isnan(self.get(variable, "previous"))

    def by_row(self, by_variable: dict[str, np.ndarray]) -> np.ndarray:
        """Arrays of `[series, year]` as a column. Rows without a value, and other variables, get NaN."""
        found = np.full(len(self.rows), np.nan)
        for variable, values in by_variable.items():
            chosen = ((self.rows.variable == variable) & self.rows.value.notna()).to_numpy()
            found[chosen] = values[self.row[chosen], self.column[chosen]]
        return found


def log(values: np.ndarray) -> np.ndarray:
    """NaN where a value is not positive."""
    return np.log(np.where(values > 0, values, np.nan))


def has_the_world(named: str) -> Rule:
    def years(rows: pd.DataFrame) -> int:
        return (rows.eval(WORLD_CO2) & rows.value.between(*WORLD_MEGATONNES)).sum()

    fault = f"it has {{measure:.0f}} years of world CO2 emissions in million tonnes ({named}); at least 10 are needed"
    return Rule("Years of world CO2", years, 10, None, fault, is_about_length=True)


WORLD_IN_MEGATONNES = Rule(
    "Usual world CO2, million tonnes",
    lambda rows: rows.value[rows.eval(WORLD_CO2)].median(),
    *WORLD_MEGATONNES,
    "its world CO2 is usually {measure:g}, which cannot be in million tonnes",
)


def _unit_revision(rows: pd.DataFrame) -> pd.Series:
    factor = pd.Series(np.abs(log(rows.value.to_numpy()) - log(rows.previous.to_numpy())), rows.index)
    return np.exp(by_series(rows, factor).transform("median")).where(factor > np.log(UNIT_REVISION))


def _share_of_world(rows: pd.DataFrame) -> pd.Series:
    same = ["variable", "unit", "period"]
    world = rows[(rows.series == "World") & ~rows.accepted]
    of_world = pd.Series(world.value.to_numpy(), tidy.row_ids(world, same)).groupby(level=0).first()
    return rows.value / of_world.reindex(tidy.row_ids(rows, same)).where(lambda value: value > 0).to_numpy()


def _jumps(rows: pd.DataFrame) -> pd.DataFrame:
    """A country's CO2 by fuel can start from next to nothing, so it is held only along with its total."""
    table = Table.of(rows)
    total = table.get("co2")
    limit_of_total = np.where(median(total) > LARGE_MEGATONNES, LARGE_JUMP, SMALL_JUMP)
    found = {"co2": _jumps_of(table, "co2", WORLD_JUMP, limit_of_total)}
    is_total_wrong = (found["co2"].excess > 1) & ~table.is_accepted("co2")
    for part in CO2[1:]:
        found[part] = _jumps_of(table, part, WORLD_JUMP, np.inf)
        found[part].excess[is_total_wrong] = np.inf
    for fuel in FOSSIL:
        found[fuel] = _jumps_of_use(table, fuel, np.where(is_total_wrong, np.nan, total))
    found["electricity"] = _jumps_of(table, "electricity", WORLD_JUMP, USE_JUMP)
    found["biofuels"] = _jumps_of(table, "biofuels", LARGE_JUMP, np.inf)
    excess = {variable: each.excess for variable, each in found.items()}
    expected = {variable: each.expected for variable, each in found.items()}
    return pd.DataFrame({"measure": table.by_row(excess), "expected": table.by_row(expected)}, rows.index)


def _jumps_of(table: Table, variable: str, of_world: float, of_country: Any, is_explained: Any = False) -> Departures:
    """Only the world's figures are steady enough to have a drift."""
    values = log(table.get(variable))
    limit = np.log(np.where(table.is_world, of_world, of_country))
    drift = np.where(table.is_world, np.nan_to_num(median(np.diff(values, prepend=np.nan))), 0)
    found = departures(values, table.is_accepted(variable), drift, limit, explained=is_explained)
    return Departures(np.exp(found.expected), np.where(is_explained, np.nan, found.excess))


def _jumps_of_use(table: Table, fuel: str, sound_total: np.ndarray) -> Departures:
    """A country's first power station multiplies its use of coal by thousands. Its CO2 tells that from a wrong unit."""
    use, emitted, is_world = table.get(fuel), table.get(f"co2_{fuel}"), table.is_world[:, None]
    megatonnes_a_unit = np.exp(median(log(emitted) - log(use)))[:, None]
    implied = use * megatonnes_a_unit
    tolerance = np.log(np.where(is_world, WORLD_USE_JUMP, SMALL_JUMP))
    is_confirmed = np.isfinite(sound_total) & (np.abs(log(implied) - log(emitted)) < tolerance)
    # CO2 is published later than use. Until then, a country's rise is believed if its total has room for it.
    last_total = pd.DataFrame(sound_total).ffill(axis=1).to_numpy()
    has_room = ~is_world & np.isnan(emitted) & (np.diff(use, prepend=np.nan) > 0) & (implied < last_total)
    found = _jumps_of(table, fuel, WORLD_USE_JUMP, USE_JUMP, is_explained=is_confirmed | has_room)
    is_material = np.fmax(use, found.expected) * megatonnes_a_unit > MATERIAL_MEGATONNES
    return found._replace(excess=np.where(is_material | is_world, found.excess, np.nan))


def _sum_of_fuels(rows: pd.DataFrame) -> pd.DataFrame:
    """Where a total is not the sum of its fuels, the figures that are off by a unit are to blame.

    Failing that, those that are new or revised are. If that does not tell either, all four are held back.
    """
    table = Table.of(rows)
    figures = np.array([table.get(variable) for variable in CO2])  # [figure, series, year]
    total, parts = figures[0], figures[1:]
    added = parts.sum(axis=0)
    misadds = np.abs(total - added) > SUM_TOLERANCE * np.minimum(total, added) + SUM_ROUNDING_MEGATONNES
    is_accepted = np.any([table.is_accepted(variable) for variable in CO2], axis=0)
    sound = np.array([pd.DataFrame(np.where(misadds, np.nan, each)).ffill(axis=1).bfill(axis=1) for each in figures])
    is_wild = np.abs(log(figures) - log(sound)) > np.log(SMALL_JUMP)
    is_changed = np.array([table.is_revised(variable) | table.is_new(variable) for variable in CO2])
    to_blame = np.where(is_wild.any(axis=0), is_wild, np.where(is_changed.any(axis=0), is_changed, True))
    columns = {
        "measure": dict(zip(CO2, to_blame & misadds & ~is_accepted, strict=True)),
        "total": dict.fromkeys(CO2, total),
        "added": dict.fromkeys(CO2, added),
    }
    return pd.DataFrame({name: table.by_row(values) for name, values in columns.items()}, rows.index)


SAME_UNIT = Rule(
    "Factor by which a series is revised",
    _unit_revision,
    None,
    UNIT_REVISION,
    "{row.series} {row.variable} for {period} moved from {row.previous:g} to {row.value:g}, as if in another unit",
    Scope.SERIES,
    waivable=True,
)
WITHIN_THE_WORLD = Rule(
    "Share of the world's figure",
    _share_of_world,
    None,
    1.001,
    "{row.series} {row.variable} is {row.value:g} in {period}, which is more than the whole world's",
    Scope.VALUE,
    waivable=True,
)
NO_JUMPS = Rule(
    "Jump from earlier years",
    _jumps,
    None,
    1,
    "{row.series} {row.variable} is {row.value:g} in {period}, where earlier years lead one to expect about "
    "{row.expected:.3g}",
    Scope.VALUE,
    waivable=True,
)
FUELS_ADD_UP = Rule(
    "CO2 that is not the sum of its fuels",
    _sum_of_fuels,
    None,
    0,
    "{row.series} {row.variable} for {period} does not fit: CO2 is {row.total:g} Mt, but its fuels add up to "
    "{row.added:g}",
    Scope.VALUE,
    waivable=True,
)
