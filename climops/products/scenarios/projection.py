"""Equally likely paths of global warming: the decade forecast, carried on by FaIR."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from scipy.special import ndtr

from climops.core.forecast import Forecast, Shocks, even_normals, with_memory
from climops.products.shared.saved import SavedForecast
from climops.products.warning.paths import Paths
from climops.sources.providers.fair.calibration import FOSSIL, LAST_YEAR, Calibration

if TYPE_CHECKING:
    from climops.models.emulator import Emulator

OTHERS = "ssp245"  # gives the current path its other gases and its land use
DRAWS = 1024
YEARS_BEFORE = 40  # the observed years that are kept, for charts and 20-year means
# Members are weighted by how well they match the warming from 30 years, such as 1981-2010, to the newest ten, such as
# 2016-2025. The spread of what the weather and errors of measurement add to that is chosen by eye.
BASE_YEARS, RECENT_YEARS, OBSERVED_SPREAD = range(-44, -14), range(-9, 1), 0.06


@dataclass(frozen=True)
class Projection:
    """A draw is one member of FaIR, one path of emissions and one path of the decade forecast.

    Attributes:
        forecast: The decade's.
        fossil: `[year, draw]`: the current path's fossil CO2 in Gt, from the last year of the calibration's past.
        current: `[year, draw]`: its warming with the weather, observed and then forecast.
        forced: `[year, draw]`: FaIR's warming under it, since the last observed year.
        emission_draws: `[draw]`: the draw of the warning levels' `Paths` that each follows.
    """

    forecast: Forecast
    emulator: Emulator
    fossil: pd.DataFrame
    current: pd.DataFrame
    forced: pd.DataFrame
    emission_draws: np.ndarray

    @classmethod
    def of(cls, calibration: Calibration, decade: range, parents: Mapping[str, Path]) -> Self:
        """`parents` has the folders of the products that it builds on."""
        from climops.models.emulator import Emulator  # FaIR is slow to load

        record = SavedForecast.load(parents["global"], "global").forecast
        observed = pd.Series(record.centre[0], record.periods)[record.scale[0] == 0]
        last_observed, decade_end = observed.index[-1], decade[-1]

        # Both products' draws come from one sequence, so one is shuffled to keep them independent.
        emission_draws = np.random.default_rng(1).permutation(DRAWS)
        fossil = _current_fossil(
            calibration, Paths.saved(SavedForecast.load(parents["warning"], "warning").of("World"))
        )
        fossil = fossil.iloc[:, emission_draws].set_axis(range(DRAWS), axis=1)

        record = record.over(range(last_observed - YEARS_BEFORE, record.periods.stop))
        years = range(record.periods.start, LAST_YEAR + 1)
        shocks, chance = _shocks(len(years))
        every_member = Emulator.after_the_past(calibration)
        typical = _run(every_member, OTHERS, fossil.loc[:decade_end].median(axis=1).to_frame())
        emulator = every_member.with_members(_chosen_members(typical, observed, record, shocks, chance))

        forced = _since(_run(emulator, OTHERS, fossil), last_observed)
        current = _held_level(record, shocks) + _since(forced, decade_end).reindex(years, fill_value=0)
        return cls(record.over(decade), emulator, fossil, current, forced, emission_draws)

    @property
    def decade(self) -> range:
        return self.forecast.periods

    def warming(self, ssp: str = OTHERS, fossil: pd.DataFrame | None = None) -> pd.DataFrame:
        """`[year, draw]`: the current path, plus what FaIR says another one changes after the last observed year."""
        change = _since(_run(self.emulator, ssp, fossil), self.forced.index[0]) - self.forced
        return self.current + change.reindex(self.current.index, fill_value=0)

    def following(self, index: np.ndarray) -> pd.DataFrame:
        """Fossil CO2 that leaves the current path when the decade begins, as `index` times the year before's.

        `index` is `[year, draw or 1]`, and its last value holds to the end.
        """
        fossil, years = self.fossil.copy(), range(self.decade.start, LAST_YEAR + 1)
        index = np.pad(index[: len(years)], ((0, max(0, len(years) - len(index))), (0, 0)), mode="edge")
        fossil.loc[years.start :] = fossil.loc[years.start - 1].to_numpy() * index
        return fossil


def _current_fossil(calibration: Calibration, world: Paths) -> pd.DataFrame:
    """EIA's figure leaves out cement, so only its growth is carried across. After the decade it stays level."""
    last_past, tonnes = calibration.last_past_year, world.table(0)
    index = tonnes.loc[last_past:] / tonnes.loc[last_past]
    return (
        index.reindex(range(last_past, LAST_YEAR + 1), method="ffill")
        * calibration.emissions[OTHERS][FOSSIL][last_past]
    )


def _run(emulator: Emulator, ssp: str, fossil: pd.DataFrame | None) -> pd.DataFrame:
    warming = emulator.warming(ssp, None if fossil is None else fossil.to_numpy()[1:])
    return pd.DataFrame(warming, emulator.calibration.years[: len(warming)], copy=False)


def _since(warming: pd.DataFrame, year: int) -> pd.DataFrame:
    return warming.loc[year:] - warming.loc[year]


def _shocks(year_count: int) -> tuple[Shocks, np.ndarray]:
    """Those of the weather and the trend, and one more for each draw that helps to choose its member."""
    raw = even_normals(2 + year_count, DRAWS)[None]
    return Shocks(raw[:, :1], with_memory(raw[:, 2:])), raw[0, 1]


def _held_level(record: Forecast, shocks: Shocks) -> pd.DataFrame:
    """The forecast's paths. After its last year they keep that year's level and errors, with new weather."""
    years = range(record.periods.start, LAST_YEAR + 1)
    columns = np.arange(len(years)).clip(max=len(record.periods) - 1)
    held = {name: getattr(record, name)[:, columns] for name in ("centre", "scale", "lasting")}
    return pd.DataFrame(replace(record.over(years), **held).paths(shocks)[0].astype(float), years)


def _chosen_members(
    members: pd.DataFrame, observed: pd.Series, record: Forecast, shocks: Shocks, chance: np.ndarray
) -> np.ndarray:
    """`[draw]`: members in proportion to their fit to the observed warming. `members` is `[year, member]`.

    A member that warms fast in the decade goes with a draw whose forecast does, as far as the members' spread
    accounts for the forecast's lasting error.
    """
    last_observed = observed.index[-1]

    def rise(warming: pd.DataFrame | pd.Series) -> np.ndarray:
        recent, base = (warming.reindex(last_observed + np.array(years)).mean() for years in (RECENT_YEARS, BASE_YEARS))
        return np.asarray(recent - base)

    misfit = np.nan_to_num((rise(members) - rise(observed)) / OBSERVED_SPREAD) ** 2
    weights = np.exp((misfit.min() - misfit) / 2)
    pace = (members.iloc[-1] - members.loc[last_observed]).to_numpy()
    lasting_spread = record.scale[0, -1] * np.sqrt(record.lasting[0, -1])
    share = np.sqrt(min(1, np.cov(pace, aweights=weights, ddof=0) / (lasting_spread**2 + 1e-12)))
    ranks = ndtr(share * shocks.common[0, 0] + np.sqrt(1 - share**2) * chance)
    order = pace.argsort()
    return order[(weights[order].cumsum() / weights.sum()).searchsorted(ranks).clip(max=len(order) - 1)]
