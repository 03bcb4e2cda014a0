"""From the sample's forecast to every cell's, a band of latitudes at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from climops.core.arrays import window
from climops.core.cluster import spread
from climops.core.forecast import Forecast
from climops.core.grid import Cells, Grid
from climops.models.cells import MONTHS_USED, SampleForecast
from climops.models.request import GridRequest
from climops.products.grid.spec import long_enough
from climops.skill.ensemble import Ensemble

BAND_CELLS = 4000

type GridEnsemble = Ensemble[GridRequest, SampleForecast]


@dataclass(frozen=True)
class Band:
    """Some latitudes' cells, with every model's forecast and the blend. A masked cell's forecasts are NaN.

    `outcomes` is `[cell, month]`, over the months that are forecast, if they were asked for.
    """

    cells: Cells
    active: np.ndarray
    forecasts: dict[str, Forecast]
    outcomes: np.ndarray


def every_band[Summary](
    ensemble: GridEnsemble, summarise: Callable[[Band], Summary], scheduler: str | None, later: Grid | None = None
) -> Iterator[tuple[slice, Summary]]:
    """Each band's latitudes and `summarise(band)`. `later` is a grid that has the outcomes.

    The work may be done on another machine, so neither it nor `summarise` may refer to the ensemble or its grid.
    """
    grid, months = ensemble.request.grid, ensemble.request.periods
    height = max(1, BAND_CELLS // len(grid.longitude))
    latitudes = [slice(row, row + height) for row in range(0, len(grid.latitude), height)]
    extensions = {name: forecast.extend for name, forecast in ensemble.raw.items()}
    calibration, plausible = ensemble.calibration, ensemble.plausible
    months_ahead = ensemble.request.months_ahead[:1]  # the same for every cell

    def inputs(rows: slice) -> tuple[Cells, Cells | None]:
        past = grid.band(rows, range(months.start - MONTHS_USED, months.start))
        return past, later.band(rows, months) if later else None

    def work(job: tuple[Cells, Cells | None]) -> Summary:
        cells, since = job
        active = long_enough(cells)
        raw = {name: extend(cells).only(active[:, None]) for name, extend in extensions.items()}
        outcomes = window(since.values, since.start, months) if since else np.empty((len(active), 0))
        return summarise(Band(cells, active, calibration.apply(raw, months_ahead, plausible), outcomes))

    return zip(latitudes, spread(work, map(inputs, latitudes), scheduler), strict=True)
