"""CO2 growth with heavy tails, from each series' own record, its GDP, and what all countries say about those.

`habit` sums up a record, `regression` learns from all countries what follows from a habit, `economy` supplies GDP,
and `running_year` adds the months that have been seen. Each source is optional.
"""

import numpy as np

from climops.core.forecast import Forecast, student_shape
from climops.models.model import CheapModel
from climops.models.ours.pooled import running_year
from climops.models.ours.pooled.habit import robust_filter
from climops.models.ours.pooled.regression import TAIL, GrowthModel
from climops.models.request import AnnualRequest

LASTING_SHARE = 0.05  # chosen by eye


def predict(request: AnnualRequest) -> Forecast:
    habits, last = robust_filter(request.values), (request.last - request.start).clip(0)
    centre, scale = GrowthModel.fitted(request, habits).forecast(habits, last[:, None], request.leads.clip(1))
    forecast = Forecast(request.periods, centre, scale, np.full(scale.shape, LASTING_SHARE), student_shape(TAIL))
    return running_year.updated(forecast, running_year.signal(request))


POOLED = CheapModel("pooled", "Heavy-tailed growth from past growth and GDP, pooled across countries", predict)
