"""What the global mean asks of the models. Cities and the grid are driven by the same forecast."""

from climops.models.baselines.classical import ARIMA, ETS, THETA
from climops.models.baselines.plain import DRIFT, NORMAL, PERSISTENCE, TREND
from climops.models.ours.forced import ADJUSTED_TREND, FORCED, FORCED_DRIFT
from climops.models.papers.bilstm import BILSTM
from climops.models.papers.deforestation import DEFORESTATION_LSTM
from climops.models.papers.sarima import SARIMA
from climops.models.papers.tournament import TOURNAMENT
from climops.models.request import AnnualRequest
from climops.products.shared.annual import annual_request
from climops.skill.hindcast import HindcastSpec

SPEC: HindcastSpec[AnnualRequest] = HindcastSpec(
    request=lambda history, last_year: annual_request(history, history.panels["gistemp"], last_year),
    priors={
        FORCED: 1,
        FORCED_DRIFT: 1,
        ADJUSTED_TREND: 1.7,
        TREND: 0.5,
        NORMAL: 0.02,
        DRIFT: 0.02,
        PERSISTENCE: 0.02,
        DEFORESTATION_LSTM: 0.02,
        TOURNAMENT: 0.02,
        BILSTM: 0.02,
        SARIMA: 0.02,
        ARIMA: 0.02,
        ETS: 0.02,
        THETA: 0.02,
    },
    baseline=TREND.name,
    first_year=1974,
    scored_from=1984,
    overlap=(1, 5, 10),  # each band's longest lead, in years
    learns_tails=True,
    groups=lambda request: {"World": request.active},
)
