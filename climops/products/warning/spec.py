"""What the warning levels ask of the models: the yearly growth of CO2 emissions, with the world first."""

from dataclasses import replace

import numpy as np
import pandas as pd

from climops.core.arrays import last_index, yearly_growth
from climops.core.history import History
from climops.core.panel import Panel
from climops.models.baselines.plain import CLIMATOLOGY, PERSISTENCE
from climops.models.ours.pooled import POOLED
from climops.models.papers.bilstm_svm_rf import BILSTM_SVM_RF
from climops.models.request import AnnualRequest
from climops.products.warning import fuels
from climops.skill.hindcast import HindcastSpec

MIN_YEARS = 10
MAX_YEARS_BEHIND_WORLD = 2  # a series that stopped earlier belongs to a state that has broken up or merged
TINY_MEGATONNES, LARGE_MEGATONNES = 1, 100
# Growth across a change of borders measures the border, not the emissions.
BORDER_CHANGES = {"SDN": 2012, "SRB": 2008}


def growth(eia: Panel) -> Panel:
    series = ["World", *sorted(set(eia.keys.series[eia.keys.variable == "co2"]) - {"World"})]
    emissions = eia.annual_of("co2", series, eia.years)
    rates = yearly_growth(np.where(emissions > 0, emissions, np.nan))
    for name, year in BORDER_CHANGES.items():
        if name in series and year in eia.years:
            rates[series.index(name), year - eia.start] = np.nan
    return Panel(pd.DataFrame({"series": series, "variable": "growth"}), eia.start, rates, rates)


def growth_request(history: History, last_year: int) -> AnnualRequest | None:
    """Years that have fuel data but no CO2 data are estimated from the fuels, and count as past values."""
    target = history.panels["growth"]
    known = np.isfinite(target.annual)
    last = last_index(known)
    active = (known.sum(axis=1) >= MIN_YEARS) & (last >= last[0] - MAX_YEARS_BEHIND_WORLD)
    if not active[0]:
        return None
    observed = AnnualRequest.for_panel(history, target, target.annual, active, last_year)
    estimates = fuels.estimates(history.panels["eia"], list(target.keys.series), target.annual).only(active[:, None])
    estimated_years = target.start + np.flatnonzero(np.isfinite(estimates.centre).any(axis=0))
    return replace(
        observed,
        values=np.where(known, target.annual, estimates.centre),
        periods=range(min([observed.periods.start, *estimated_years]), last_year + 1),
        estimates=estimates,
        tiers=history.scale,
    )


def megatonnes(request: AnnualRequest) -> np.ndarray:
    """Each series' last known emissions."""
    emitted = request.history.panels["eia"].annual_of("co2", request.keys.series, request.target.years)
    return emitted[np.arange(len(emitted)), last_index(np.isfinite(emitted))]


def _groups(request: AnnualRequest) -> dict[str, np.ndarray]:
    size = megatonnes(request)
    return {
        "World": (request.keys.series == "World").to_numpy(),
        f"Above {LARGE_MEGATONNES} Mt": size > LARGE_MEGATONNES,
        f"{TINY_MEGATONNES} to {LARGE_MEGATONNES} Mt": (size >= TINY_MEGATONNES) & (size <= LARGE_MEGATONNES),
    }


SPEC: HindcastSpec[AnnualRequest] = HindcastSpec(
    request=growth_request,
    priors={POOLED: 1, PERSISTENCE: 0.02, CLIMATOLOGY: 0.1, BILSTM_SVM_RF: 0.02},
    baseline=CLIMATOLOGY.name,
    first_year=1991,
    scored_from=2000,
    groups=_groups,
    lead_years=15,
)
