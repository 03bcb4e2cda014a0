"""One origin: every model's forecast, widened and blended by the errors known by then."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from climops.core.forecast import Forecast
from climops.models.base import Fit, Model, Task
from climops.skill.blend import PUBLISHED, Ledger, blend

Fits = Mapping[str, Mapping[int, Fit]]  # by model, then by origin
Plausible = Callable[[Task, str, Forecast], np.ndarray | bool]


@dataclass(frozen=True)
class Issue:
    """Every model's forecast at one origin, with the blend under the name `published`."""

    task: Task
    forecasts: dict[str, Forecast]
    weights: dict[str, np.ndarray]
    left_out: dict[str, str]


@dataclass(frozen=True)
class Issuer:
    """It holds no data, so it is cheap to send to a worker. Models without a prior are only scored."""

    models: Sequence[Model]
    priors: Mapping[str, float]
    fits: Fits
    ledger: Ledger
    plausible: Plausible

    def issue(self, task: Task) -> tuple[dict[str, Forecast], Issue | None]:
        """The models' own forecasts, and the issue made of them."""
        raw, left_out = {}, {}
        wanted = task.active[:, None] & (task.leads > 0)
        for model in self.models:
            forecast = self._predict(model, task)
            if isinstance(forecast, str):
                left_out[model.name] = forecast
            else:
                raw[model.name] = replace(forecast, centre=np.where(wanted, forecast.centre, np.nan))
        priors = {name: prior for name, prior in self.priors.items() if name in raw}
        if not priors:
            return raw, None
        issued = {name: self.ledger.widened(name, task, forecast) for name, forecast in raw.items()}
        weights = self.ledger.weights(priors, task.history.cut)
        members = {
            name: replace(
                issued[name], centre=np.where(self.plausible(task, name, raw[name]), issued[name].centre, np.nan)
            )
            for name in priors
        }
        # The blend is not widened by its own past errors: the members' widths already answer for those.
        issued[PUBLISHED] = blend(members, weights, self.ledger.band(task))
        if task.estimates:
            issued[PUBLISHED] = issued[PUBLISHED].overruled(task.estimates.over(task.periods))
        return raw, Issue(task, issued, weights, left_out)

    def _predict(self, model: Model, task: Task) -> Forecast | str:
        if absent := [source for source in model.needs if not task.history.has(source)]:
            return f"there is no {absent[0]} data"
        fit: Fit = {}
        if model.train:
            origins = [origin for origin in self.fits.get(model.name, {}) if origin <= task.history.cut]
            if not origins:
                return "no stored fit yet; retraining makes one"
            if not (fit := self.fits[model.name][max(origins)]):
                return "too little data to go on"
        try:
            forecast = model.predict(task, fit)
        except Exception as error:  # one model must not cost the outlook; the report names it
            return f"it failed: {error!r}"
        if forecast is None or np.isnan(forecast.centre[task.active]).all():
            return "too little data to go on"
        return forecast
