"""One origin: every model's forecast, widened and blended by the errors known by then."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from climops.core.forecast import Forecast
from climops.core.periods import Month
from climops.models.model import CheapModel, Fits, FitsByOrigin, Model
from climops.models.request import Request
from climops.skill.blend import PUBLISHED, Calibration, Plausible
from climops.skill.ledger import Ledger

TOO_LITTLE_DATA = "too little data to go on"

type Anchor[RequestT: Request] = Callable[[RequestT, Forecast], np.ndarray | float]


class LeftOutError(Exception):
    """A model has no forecast at this origin. The message says why."""


@dataclass(frozen=True)
class Ensemble[RequestT: Request, ForecastT: Forecast = Forecast]:
    """All forecasts from one origin, by the model's name.

    Attributes:
        raw: As the models gave them.
        forecasts: Widened, with the blend under the name `published`.
        plausible: Where each member entered the blend.
        left_out: Why a model has no forecast.
        crashed: The error of each of those that failed.
    """

    request: RequestT
    raw: dict[str, ForecastT]
    forecasts: dict[str, Forecast]
    calibration: Calibration
    plausible: dict[str, Plausible]
    left_out: dict[str, str]
    crashed: dict[str, str]

    @property
    def published(self) -> Forecast:
        return self.forecasts[PUBLISHED]


def assemble[RequestT: Request, ForecastT: Forecast](
    request: RequestT,
    priors: Mapping[Model[RequestT, ForecastT], float],
    fits: Fits,
    ledger: Ledger,
    outcomes_to: Month,
    plausible: Callable[[RequestT, Forecast], Plausible],
    anchor: Anchor[RequestT] | None = None,
) -> Ensemble[RequestT, ForecastT] | None:
    """None if no member of the blend has a forecast. A model with a prior of 0 is only scored.

    Args:
        outcomes_to: The last month whose outcomes had come out at the request's origin.
    """
    raw, left_out, crashed = {}, {}, {}
    for model in priors:
        try:
            raw[model.name] = _predict(model, request, fits)
        except LeftOutError as reason:
            left_out[model.name] = str(reason)
        except Exception as error:  # one model must not cost the outlook
            crashed[model.name] = repr(error)
            left_out[model.name] = f"it failed: {error!r}"
    present = {model.name: prior for model, prior in priors.items() if model.name in raw}
    if not any(present.values()):
        return None
    calibration = ledger.calibration(present, outcomes_to)
    sensible = {name: plausible(request, raw[name]) for name in calibration.weights}
    forecasts = calibration.apply(raw, request.months_ahead, sensible)
    if anchor:
        calibration = replace(calibration, shift=anchor(request, forecasts[PUBLISHED]))
        forecasts[PUBLISHED] = calibration.shifted(forecasts[PUBLISHED])
    if request.estimates:
        forecasts[PUBLISHED] = forecasts[PUBLISHED].overruled(request.estimates.over(request.periods))
    forecasts = {name: request.as_issued(forecast) for name, forecast in forecasts.items()}
    return Ensemble(request, raw, forecasts, calibration, sensible, left_out, crashed)


def _predict[RequestT: Request, ForecastT: Forecast](
    model: Model[RequestT, ForecastT], request: RequestT, fits: Fits
) -> ForecastT:
    for source in model.needs:
        if not request.history.has(source):
            raise LeftOutError(f"there is no {source} data")
    if isinstance(model, CheapModel):
        forecast = model.predict(request)
    else:
        forecast = model.predict(request, _fit_at(fits.get(model.name, {}), request.origin))
    if forecast is None or np.isnan(forecast.centre[request.active]).all():
        raise LeftOutError(TOO_LITTLE_DATA)
    return forecast.only(request.active[:, None] & (request.leads > 0))


def _fit_at(fits: FitsByOrigin[Any], origin: Month) -> Any:
    """The newest fit that is not from a later origin."""
    usable = [trained_at for trained_at in fits if trained_at <= origin]
    if not usable:
        raise LeftOutError("no stored fit yet; retraining makes one")
    fit = fits[max(usable)]
    if fit is None:
        raise LeftOutError(TOO_LITTLE_DATA)
    return fit
