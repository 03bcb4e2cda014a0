"""What the warning levels ask of the models: the yearly growth of CO2 emissions, with the world first."""

from dataclasses import replace

import numpy as np
import pandas as pd

from climops.core.arrays import last_index, last_known, window
from climops.core.history import History
from climops.core.panel import Panel
from climops.models.baselines.plain import CLIMATOLOGY, PERSISTENCE
from climops.models.ours.pooled import POOLED
from climops.models.papers.bilstm_svm_rf import BILSTM_SVM_RF
from climops.models.request import AnnualRequest
from climops.products.warning import scorecard
from climops.products.warning.estimates import MIN_YEARS, estimates
from climops.skill.ensemble import Ensemble
from climops.skill.hindcast import HindcastSpec

MAX_YEARS_BEHIND_WORLD = 2  # a series that stopped earlier belongs to a state that has broken up or merged
TINY_MEGATONNES, LARGE_MEGATONNES = 1, 100
LARGE = f"Above {LARGE_MEGATONNES} Mt"
# The months from the end of a period until it is out. EIA's year comes in the second October after it.
DELAYS = {"eia": 22, "gcb": 10, "carbon_monitor": 3}


def growth_request(history: History, last_year: int) -> AnnualRequest | None:
    """Years that EIA lacks are estimated from other data where there is any, and then count as past values."""
    target = _as_far_as_the_evidence(history)
    known = np.isfinite(target.annual)
    last = last_index(known)
    active = (known.sum(axis=1) >= MIN_YEARS) & (last >= last[0] - MAX_YEARS_BEHIND_WORLD)
    if not active[0]:
        return None
    observed = AnnualRequest.for_panel(history, target, target.annual, active, last_year)
    estimated = estimates(observed)
    estimated_years = target.start + np.flatnonzero(np.isfinite(estimated.centre).any(axis=0))
    return replace(
        observed,
        values=np.where(known, target.annual, estimated.centre),
        periods=range(min([observed.periods.start, *estimated_years]), last_year + 1),
        estimates=estimated,
        tiers=history.scale,
    )


def _as_far_as_the_evidence(history: History) -> Panel:
    """EIA's growth, with room for the later years that the Global Carbon Budget has."""
    growth = history.panels["growth"]
    years = range(
        growth.start, max(history.panels[name].years.stop for name in ("growth", "gcb") if name in history.panels)
    )
    values = window(growth.annual, growth.start, years)
    return replace(growth, annual=values, filled=values)


def megatonnes(request: AnnualRequest) -> np.ndarray:
    """Each series' last known emissions."""
    return last_known(request.history.panels["eia"].annual_of("co2", request.keys.series, request.target.years))


def _groups(request: AnnualRequest) -> dict[str, np.ndarray]:
    size = np.where(request.keys.series.isin(request.history.groups), np.nan, megatonnes(request))
    return {
        "World": (request.keys.series == "World").to_numpy(),
        LARGE: size > LARGE_MEGATONNES,
        f"{TINY_MEGATONNES} to {LARGE_MEGATONNES} Mt": (size >= TINY_MEGATONNES) & (size <= LARGE_MEGATONNES),
    }


def _scorecard(ensemble: Ensemble[AnnualRequest], whole: AnnualRequest) -> pd.DataFrame:
    return scorecard.cases(ensemble, whole, _groups(ensemble.request)[LARGE])


SPEC: HindcastSpec[AnnualRequest] = HindcastSpec(
    request=growth_request,
    priors={POOLED: 1, PERSISTENCE: 0.02, CLIMATOLOGY: 0.1, BILSTM_SVM_RF: 0.02},
    baseline=CLIMATOLOGY.name,
    first_year=1991,
    scored_from=2000,
    groups=_groups,
    lead_years=15,
    delays=DELAYS | {"growth": DELAYS["eia"]},
    outcome_delay=DELAYS["eia"],
    own_scores=_scorecard,
)
