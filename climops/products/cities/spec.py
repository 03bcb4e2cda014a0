"""What the cities ask of the models."""

import numpy as np

from climops.models.baselines.classical import ARIMA, ETS, THETA
from climops.models.baselines.plain import DRIFT, NORMAL, PERSISTENCE, TREND
from climops.models.ours.scaled import SCALED
from climops.models.papers.deforestation import DEFORESTATION_LSTM
from climops.models.request import AnnualRequest
from climops.products.global_mean import spec as global_mean
from climops.products.shared.annual import annual_request
from climops.skill.hindcast import HindcastSpec


def _groups(request: AnnualRequest) -> dict[str, np.ndarray]:
    """All cities and, if there are several providers, each one's."""
    groups = {"All cities": request.active}
    providers = request.keys.provider.unique()
    if len(providers) > 1:
        groups |= {str(provider): (request.keys.provider == provider).to_numpy() for provider in providers}
    return groups


SPEC: HindcastSpec[AnnualRequest] = HindcastSpec(
    request=lambda history, last_year: annual_request(history, history.panels["cities"], last_year),
    priors={
        SCALED: 1,
        TREND: 0.03,
        NORMAL: 0.02,
        DRIFT: 0.02,
        PERSISTENCE: 0.02,
        DEFORESTATION_LSTM: 0.02,
        ARIMA: 0,
        ETS: 0,
        THETA: 0,
    },
    baseline=TREND.name,
    first_year=1980,
    scored_from=1990,
    overlap=global_mean.SPEC.overlap,
    learns_tails=True,
    groups=_groups,
    driver=global_mean.SPEC,
)
