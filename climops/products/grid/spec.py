"""What the grid asks of the models: the months of its sample."""

from dataclasses import replace

import numpy as np

from climops.core.arrays import last_index, nanmean
from climops.core.forecast import Forecast
from climops.core.grid import Cells
from climops.core.history import History
from climops.core.periods import MONTHS_A_YEAR, Month, Step
from climops.models.baselines.plain import MONTHLY_CLIMATOLOGY
from climops.models.cells import Normal, SampleForecast, recent_years
from climops.models.ours.seasonal import DAMPED, LIM
from climops.models.papers.grid_networks import CONVLSTM, CONVLSTM_ANOMALY
from climops.models.request import RECENT_YEARS, GridRequest
from climops.products.global_mean import spec as global_mean
from climops.products.grid import anchor, record, regions
from climops.products.shared.annual import MAX_AGE_YEARS
from climops.skill.hindcast import HindcastSpec

MIN_YEARS = 8
WILD_SPREADS, WILD_MEAN_C = 4, 2.5  # chosen by eye; see `plausible`
ALL_CELLS = "All cells, by area"


def long_enough(cells: Cells) -> np.ndarray:
    """The cells with eight of each calendar month in the last 30 years."""
    return np.isfinite(recent_years(cells)).sum(axis=1).min(axis=1) >= MIN_YEARS


def grid_request(history: History, last_year: int) -> GridRequest | None:
    grid = history.grids["grid"]
    month_count = last_index(np.isfinite(grid.sample.values).any(axis=0)) + 1
    cells = replace(grid.sample, values=grid.sample.values[:, :month_count])
    first_open = Month(cells.start + month_count)
    if not month_count or first_open.year < history.origin.year - MAX_AGE_YEARS:
        return None
    active = long_enough(cells)
    if not active.any():
        return None
    return GridRequest(
        history=history,
        grid=grid,
        keys=cells.keys,
        values=cells.values,
        start=cells.start,
        active=active,
        periods=range(first_open, Month.january(last_year + 1)),
    )


def groups(request: GridRequest) -> dict[str, np.ndarray]:
    """El Niño can be foreseen over the tropical oceans, so those are also scored apart."""
    oceans = regions.of_sample(request.grid).area_of(regions.TROPICAL_OCEANS)
    return {ALL_CELLS: request.area, regions.TROPICAL_OCEANS: oceans * request.active}


def plausible(request: GridRequest, forecast: Forecast) -> np.ndarray:
    """`[month]`: true until a forecast first drifts from physical sense.

    With `d` each cell's departure from its normal, and `w` the global warming since that normal, sense means that
    `|mean(d) - w| < 2.5 °C + |w|` and that `mean((d - mean(d))² / (variance + w²)) < 4²`, in means by area.
    """
    normal = Normal.of(request.cells).forecast(request.periods).rows(request.active)
    area = request.area[request.active]
    departure = np.nan_to_num(forecast.centre[request.active] - normal.centre, nan=1e3)
    warming = _warming_since_normal(request)
    mean_departure = np.average(departure, axis=0, weights=area)
    squared_spreads = (departure - mean_departure) ** 2 / (normal.scale**2 + warming**2)
    has_sane_pattern = np.sqrt(np.average(squared_spreads, axis=0, weights=area)) < WILD_SPREADS
    has_sane_mean = np.abs(mean_departure - warming) < WILD_MEAN_C + np.abs(warming)
    return np.minimum.accumulate(has_sane_pattern & has_sane_mean)


def _warming_since_normal(request: GridRequest) -> np.ndarray:
    if request.driver is None:
        return np.zeros(len(request.periods))
    years = Step.MONTH.year(np.array(request.periods))
    normal_length = min(RECENT_YEARS, request.values.shape[1] // MONTHS_A_YEAR)
    then = nanmean(request.driver.over(range(years[0] - normal_length, years[0])).centre, axis=1)
    return request.driver.centre[0, years - request.driver.periods.start] - then


SPEC: HindcastSpec[GridRequest, SampleForecast] = HindcastSpec(
    request=grid_request,
    priors={MONTHLY_CLIMATOLOGY: 0.02, LIM: 1, DAMPED: 0.3, CONVLSTM: 0.02, CONVLSTM_ANOMALY: 0.1},
    baseline=MONTHLY_CLIMATOLOGY.name,
    first_year=1990,
    scored_from=2000,
    groups=groups,
    bands=(1, 3, 12, 60),
    driver=global_mean.SPEC,
    plausible=plausible,
    anchor=anchor.shift,
    own_scores=record.cases,
)
