"""The unit of temperatures whose file does not state it. It is the only one that fits, or the file is refused."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from climops.core.errors import UnreadableError
from climops.sources.formats.units import Unit
from climops.sources.providers.cities import checks

GHCN_STATION = r"(?i)(GHCND:)?[A-Z]{2}[0-9A-Z]{9}"
GHCN_ARCHIVE = ["station", "date", "latitude", "longitude", "elevation", "name"]
GSOD_COLUMN, METEOSTAT_COLUMN = "frshtt", "wpgt"

# A place's *warm level* is the value that a tenth of its own exceed. Chosen by eye: up to these it is in °C, because
# in °F the place would have no summer. From there up to `checks.HOTTEST_MONTH` it could be in either.
WARM_SHARE = 0.1
SURELY_CELSIUS = {"tmin": 30, "tmean": 36, "tmax": 44}
DAYS_A_YEAR = 365


def unit_of(values: pd.DataFrame, city: pd.Series, cells: pd.DataFrame, *, has_decimals: bool) -> Unit:
    """`values` has a column for each variable, and `has_decimals` says whether any is written with them, as 12.0 is."""
    values = values.mask(values.isin(checks.CODES))
    by_city = values.groupby(city.array, observed=True)
    cold, warm = by_city.quantile(WARM_SHARE), by_city.quantile(1 - WARM_SHARE)
    hottest = pd.Series(checks.HOTTEST_MONTH)[values.columns]

    def is_possible(unit: Unit) -> bool:
        return not ((unit.celsius(warm) > hottest) | (unit.celsius(cold) < checks.COLDEST)).any(axis=None)

    is_warm_for_celsius = (warm > pd.Series(SURELY_CELSIUS)[values.columns]).any(axis=1)[warm.notna().any(axis=1)]
    is_whole = not (values % 1).any(axis=None) and (not has_decimals or is_warm_for_celsius.any())
    known = [unit for unit in _providers_units(cells, is_whole) if is_possible(unit)]
    # A spreadsheet drops the decimals of a station that reports whole °C. As °F, its years would have no summer.
    has_no_summer = len(values) >= DAYS_A_YEAR and not is_warm_for_celsius.any()
    if known[:1] == [Unit.FAHRENHEIT] and is_whole and has_no_summer:
        raise _ambiguous([Unit.CELSIUS, Unit.FAHRENHEIT])
    if known:
        return known[0]
    others = [Unit.FAHRENHEIT, Unit.KELVIN, *([Unit.TENTHS] if is_whole else [])] if is_warm_for_celsius.all() else []
    fitting = [unit for unit in (Unit.CELSIUS, *others) if is_possible(unit)]
    if len(fitting) != 1:
        raise _ambiguous(fitting)
    return fitting[0]


def _providers_units(cells: pd.DataFrame, is_whole: bool) -> list[Unit]:
    """The units in which a provider delivers this layout, the usual one first."""
    names = list(cells)
    if GSOD_COLUMN in names:
        return [Unit.FAHRENHEIT]
    if METEOSTAT_COLUMN in names:
        return [Unit.CELSIUS, Unit.FAHRENHEIT]
    is_ghcn = "station" in names and np.all(pd.Index(cells.station.unique(), dtype=str).str.fullmatch(GHCN_STATION))
    if not (is_ghcn and is_whole):
        return []
    if names[: len(GHCN_ARCHIVE)] == GHCN_ARCHIVE:
        return [Unit.TENTHS]
    is_climate_data_online = "name" in names and (names[:2] == ["station", "name"] or "latitude" not in names)
    return [Unit.FAHRENHEIT, Unit.TENTHS] if is_climate_data_online else []


def _ambiguous(fitting: Sequence[Unit]) -> UnreadableError:
    cause = (
        f"they could be in {' or '.join(unit.value for unit in fitting)}" if fitting else "no one unit fits them all"
    )
    return UnreadableError(
        f"it does not state the unit of its temperatures, and {cause}. End each column's name in the unit, as in "
        "tmax_c, tmax_f, tmax_k or tmax_tenths, or name the unit in a line above the header"
    )
