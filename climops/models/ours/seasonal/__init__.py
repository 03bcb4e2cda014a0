"""Monthly forecasts of grid cells: the seasonal cycle, then warming, El Niño, a level, patterns and persistence.

Each cause is learnt once, on the sample, from what the causes before it leave unexplained. Given the causes, every
cell is forecast on its own, so a large grid can go band by band.
"""

from collections.abc import Sequence
from functools import partial

from climops.core.forecast import Forecast
from climops.core.grid import Cells
from climops.models.cells import SampleForecast
from climops.models.model import CheapModel
from climops.models.ours.seasonal.causes import Cause, Enso, Level, Patterns, Persistence, Warming
from climops.models.ours.seasonal.decomposition import Decomposition, Timeline
from climops.models.request import GridRequest


def predict(request: GridRequest, kinds: Sequence[type[Cause]]) -> SampleForecast | None:
    if request.driver is None:
        return None
    timeline = Timeline.of(request)
    sample = Decomposition(request.cells, timeline)
    causes = []
    for kind in kinds:
        causes.append(kind.learn(sample, request))
        causes[-1].explain(sample)
    return SampleForecast.of(sample.forecast(), partial(_extend, timeline, causes))


def _extend(timeline: Timeline, causes: Sequence[Cause], cells: Cells) -> Forecast:
    parts = Decomposition(cells, timeline)
    for cause in causes:
        cause.explain(parts)
    return parts.forecast()


DAMPED = CheapModel("damped", "Warming and damped persistence", partial(predict, kinds=(Warming, Level, Persistence)))
LIM = CheapModel(
    "lim",
    "Warming, El Niño and a linear inverse model of patterns",
    partial(predict, kinds=(Warming, Enso, Level, Patterns, Persistence)),
)
