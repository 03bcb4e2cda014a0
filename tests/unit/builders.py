"""Small hand-made inputs, so that the right answer can be worked out on paper."""

import numpy as np
import pandas as pd

from climops.core.editions import Editions
from climops.core.forecast import Forecast
from climops.core.history import History
from climops.core.panel import Panel
from climops.core.periods import Month
from climops.models.request import AnnualRequest
from climops.products.warning.series import with_growth


def panel(start, **series):
    """Yearly values by `SERIES_variable`, such as `World_co2=[1, 2]`."""
    keys = pd.DataFrame([name.split("_", 1) for name in series], columns=["series", "variable"])
    values = np.array(list(series.values()), float)
    return Panel(keys, start, values, values)


def annual_request(values, last_year, start=2000):
    """For one series."""
    target = panel(start, A_tmean=values)
    history = History(Month.december(target.years[-1]), {"target": target})
    return AnnualRequest.for_panel(history, target, target.annual, np.array([True]), last_year)


def forecast(years, centre, scale=1.0, lasting=0.0, shape=None):
    """For one series. A single figure stands for every year."""
    return Forecast(years, *(np.full((1, len(years)), part, float) for part in (centre, scale, lasting)), shape)


def emissions_history(eia, origin=None, groups=(), weo=None, **panels):
    """Prepared for the warning product."""
    origin = origin or Month.december(max(each.years[-1] for each in (eia, *panels.values())))
    editions = {"weo": weo} if weo else {}
    return with_growth(History(origin, {"eia": eia, **panels}, editions=editions, groups=dict(groups)))


def editions(*rows):
    """Each row is a series, the month of its edition, a first year, and the figures from that year on."""
    flat = [
        (name, edition, first + i, value) for name, edition, first, values in rows for i, value in enumerate(values)
    ]
    table = pd.DataFrame(flat, columns=["series", "period", "target_year", "value"])
    return Editions.from_table(table.astype({"series": "category", "period": int, "value": float}))
