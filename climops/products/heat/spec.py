"""What the heat indices ask of the models."""

import zlib

import numpy as np

from climops.core.forecast import Forecast
from climops.core.history import History
from climops.models.baselines.plain import NORMAL, TREND
from climops.models.heat_request import HeatRequest
from climops.models.model import AnyModel
from climops.models.ours.rebased import REBASED, Rebased
from climops.models.request import AnnualRequest
from climops.products.cities import spec as cities
from climops.products.heat.observed import observed_indices
from climops.products.heat.stations import calibrated
from climops.products.shared.annual import annual_request, has_earned_a_forecast
from climops.skill.blend import Plausible
from climops.skill.hindcast import HindcastSpec

PRIORS: dict[AnyModel, float] = {REBASED: 1, TREND: 0.1, NORMAL: 0.02}
SAMPLE_PLACES = 40
LAST_RESORT = 1e-30


def _request(history: History, last_year: int) -> HeatRequest | None:
    temperatures = calibrated(history.panels["cities"])
    annual = annual_request(history, temperatures, last_year)
    if annual is None or temperatures.monthly is None:
        return None
    target = observed_indices(history.indices, temperatures)
    active = (
        has_earned_a_forecast(target.annual, target.start, history.origin) & annual.active[target.keys.temperature_row]
    )
    if not active.any():
        return None
    plain = AnnualRequest.for_panel(history, target, target.annual, active, last_year)
    return HeatRequest(**vars(plain), temperatures=temperatures)


def _sample(history: History) -> History:
    """Places with days come first, in an order that depends on their names alone."""
    panel = history.panels["cities"]
    places = panel.keys.groupby("series")[["has_days", "has_months"]].any()
    if len(places) <= SAMPLE_PLACES:
        return history
    places["lot"] = [zlib.crc32(name.encode()) for name in places.index]
    chosen = places.sort_values(list(places), ascending=False).index[:SAMPLE_PLACES]
    return history.with_panel("cities", panel.rows(panel.keys.series.isin(chosen).to_numpy()))


def _groups(request: HeatRequest) -> dict[str, np.ndarray]:
    return {name: request.judged & (request.keys.variable == name).to_numpy() for name in request.history.indices}


def _plausible(request: HeatRequest, forecast: Forecast) -> Plausible:
    """A year that has begun is left to a model that knows its days."""
    return isinstance(forecast, Rebased) or np.where(request.so_far.has_begun, LAST_RESORT, 1)


SPEC: HindcastSpec[HeatRequest] = HindcastSpec(
    request=_request,
    priors=PRIORS,
    baseline=TREND.name,
    first_year=1981,
    scored_from=1990,
    origin_step=3,
    groups=_groups,
    driver=cities.SPEC,
    sample=_sample,
    plausible=_plausible,
)
