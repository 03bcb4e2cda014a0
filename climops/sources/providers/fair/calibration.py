"""FaIR's files put together: its members' parameters, and each scenario's emissions joined to the past."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from climops.core import tidy
from climops.core.errors import UnreadableError
from climops.core.ssps import SSPS

MEMBERS, SPECIES, HISTORY, NATURAL = "parameters", "species", "past emissions", "solar and volcanic forcing"
LAST_YEAR = 2110  # a 20-year mean around 2100 needs ten more years
FOSSIL, LAND = "co2_ffi", "co2_afolu"
OFFSET_ENDS = 2080  # the year by which a scenario's CO2 is back on its published path
MT_IN_A_GT = 1000


@dataclass(frozen=True)
class Calibration:
    """Names are in lower case, with `_` for any punctuation, such as `forcing_scale_cfc_11`.

    Attributes:
        members: `[member, parameter]`. A *member* is one set of parameters that fits the past.
        species: `[species, property]`: what all members share.
        emissions: By SSP, `[year, species]` in FaIR's units, from the first year of the past to `LAST_YEAR`.
        natural: `[year, solar or volcanic]`: W/m² at the start of each of those years, and of the next.
        last_past_year: Up to this year, all scenarios have the same emissions.
    """

    members: pd.DataFrame
    species: pd.DataFrame
    emissions: dict[str, pd.DataFrame]
    natural: pd.DataFrame
    last_past_year: int

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        parts = {str(part): _matrix(str(part), rows) for part, rows in table.groupby("provider", observed=True)}
        if lacking := [part for part in (MEMBERS, SPECIES, HISTORY, NATURAL, *SSPS) if part not in parts]:
            raise UnreadableError(f"the files have no {', no '.join(lacking)}")
        past = _by_year(parts[HISTORY])
        years = range(past.index[0], LAST_YEAR + 1)
        calibration = cls(
            members=_whole(MEMBERS, parts[MEMBERS]),
            species=parts[SPECIES],
            emissions={ssp: _whole(ssp, joined(past, _by_year(parts[ssp])).reindex(years)) for ssp in SSPS},
            natural=_whole(NATURAL, _by_year(parts[NATURAL]).reindex([*years, years.stop])),
            last_past_year=int(past.index[-1]),
        )
        if unknown := [name for name in past if name not in calibration.species.index]:
            raise UnreadableError(f"the species do not go with the past emissions: they lack {unknown[0]}")
        return calibration

    @property
    def years(self) -> range:
        return range(self.natural.index[0], LAST_YEAR + 1)

    def shared(self, name: str, species: Sequence[str]) -> np.ndarray:
        """`[species]`: a property, which is 0 where it does not apply."""
        return self.species.reindex(index=species, columns=[name]).fillna(0).to_numpy()[:, 0]

    def own(self, name: str, species: Sequence[str]) -> np.ndarray:
        """`[member, species]`: each member's own value of a property, where it has one."""
        own = self.members.reindex(columns=[f"{name}_{each}" for each in species]).to_numpy()
        return np.where(np.isnan(own), self.shared(name, species), own)


def with_every_part(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """A `combine`. Every row is dated by the last year of the past, so no earlier outlook can see it."""
    table = tidy.concat(tables).drop_duplicates()
    return table.assign(period=np.int32(Calibration.from_table(table).last_past_year))


def joined(past: pd.DataFrame, scenario: pd.DataFrame) -> pd.DataFrame:
    """The past, and then a scenario without a jump. All are `[year, species]`.

    A gas is scaled by its ratio in the past's last year, which also converts its unit. CO2 can change its sign, so
    it gets an offset that fades.
    """
    last = past.index[-1]
    scenario = scenario.rename(columns={_letters(name): name for name in past}).reindex(columns=past.columns)
    scenario = scenario.reindex(scenario.index.union(range(last, LAST_YEAR + 1)))
    scenario = scenario.interpolate("index", limit_area="inside").loc[last:]
    future = scenario * (past.loc[last] / scenario.loc[last]).mask(scenario.loc[last] == 0, 1)
    fading = np.interp(scenario.index, [last, OFFSET_ENDS], [1, 0])
    for name in past.columns.intersection([FOSSIL, LAND]):
        co2 = scenario[name] / MT_IN_A_GT
        future[name] = co2 + (past[name][last] - co2[last]) * fading
    return pd.concat([past, future.iloc[1:]])


def _letters(name: str) -> str:
    """As RCMIP spells a gas."""
    return name.replace("_", "")


def _matrix(part: str, rows: pd.DataFrame) -> pd.DataFrame:
    row, row_names = pd.factorize(rows.series)
    column, column_names = pd.factorize(rows.variable)
    values = np.full((len(row_names), len(column_names)), np.nan)
    values[row, column] = rows.value
    if np.isfinite(values).sum() < len(rows):
        raise UnreadableError(f"the files have two versions of the {part}")
    return pd.DataFrame(values, row_names.astype(str), column_names.astype(str)).sort_index()


def _by_year(matrix: pd.DataFrame) -> pd.DataFrame:
    return matrix.T.rename(index=int).sort_index()


def _whole(part: str, matrix: pd.DataFrame) -> pd.DataFrame:
    rows, columns = np.nonzero(matrix.isna().to_numpy())
    if len(rows):
        raise UnreadableError(f"{part}: there is no {matrix.columns[columns[0]]} for {matrix.index[rows[0]]}")
    return matrix
