"""What a policy desk asks: the carbon budget, the cut that holds a limit, and what each warning level would cost."""

import numpy as np
import pandas as pd

from climops.core.ssps import LAST_SCENARIO_YEAR
from climops.core.tiers import Scale
from climops.products.global_mean.warming import crossing, long_term
from climops.products.scenarios import tables
from climops.products.scenarios.projection import OTHERS, Projection
from climops.sources.providers.fair.calibration import LAND, LAST_YEAR

LIMITS = (1.5, 1.7, 2.0)
ODDS = (0.17, 0.33, 0.5, 0.67, 0.83)  # of staying below, as the IPCC gives them
OTHERS_IF_CUTTING = "ssp126"  # a world that cuts its CO2 also cuts methane, and the aerosols that cool it
# Warming is nearly linear in total emissions, so a few runs are enough to interpolate between.
BUDGET_RUNS = 5
CUTS = np.array([0.5, 0.1, 0.04, 0.02, 0.01, 0])


def budgets(projection: Projection) -> pd.DataFrame:
    """A row for each limit and each odds of keeping to it."""
    rows = pd.MultiIndex.from_product([ODDS, LIMITS], names=["odds", "limit"]).to_frame(index=False)[["limit", "odds"]]
    rows = rows.assign(gigatonnes=_gigatonnes(projection).ravel(), **_cuts(projection))
    land = projection.emulator.calibration.emissions[OTHERS][LAND]
    emitted = projection.fossil.add(land, axis=0).loc[projection.decade.start : LAST_SCENARIO_YEAR].cumsum()
    spent = pd.DataFrame([dict(crossing(emitted, budget)) for budget in rows.gigatonnes])[["q05", "q50", "q95"]]
    spent = spent.astype("Int64").mask(rows.gigatonnes == 0).add_prefix("spent_")
    return rows.join(spent).sort_values(["limit", "odds"])


def _gigatonnes(projection: Projection) -> np.ndarray:
    """`[odds, limit]`: all CO2 from the decade's first year, on a straight path to net zero. None left is 0."""
    start = projection.decade.start
    land = projection.emulator.calibration.emissions[OTHERS_IF_CUTTING][LAND]
    before = projection.fossil.loc[start - 1].median() + land[start - 1]
    totals, peaks = [], []
    for years_left in np.linspace(1, LAST_SCENARIO_YEAR - start, BUDGET_RUNS):
        path = before * to_net_zero(years_left, LAST_YEAR + 1 - start)
        fossil = projection.fossil.copy()
        fossil.loc[start:] = np.tile(path - land.loc[start:].to_numpy(), (fossil.shape[1], 1)).T
        totals.append(path.sum())
        peaks.append(np.quantile(long_term(projection.warming(OTHERS_IF_CUTTING, fossil)).max(), ODDS))
    # Beyond the slowest path, the last two stand for a line.
    totals.append(totals[-1] + 10 * (totals[-1] - totals[-2]))
    peaks.append(peaks[-1] + 10 * (peaks[-1] - peaks[-2]))
    return np.array([np.interp(LIMITS, by_run, totals) for by_run in np.transpose(peaks)]).round()


def to_net_zero(years_left: float, year_count: int) -> np.ndarray:
    """`[year]`: each year's share of the emissions of the year before the first."""
    return (1 - np.arange(1, year_count + 1) / years_left).clip(0)


def _cuts(projection: Projection) -> dict[str, np.ndarray]:
    """The yearly cut in fossil CO2 that never passes a limit, and the one that is below it by 2100. NaN if none is."""
    years = np.arange(1, LAST_YEAR + 2 - projection.decade.start)[:, None]
    fine_cuts = np.linspace(CUTS[0], 0, 501)
    fine_totals, totals = (((1 - cuts) ** years).sum(axis=0) for cuts in (fine_cuts, CUTS))
    runs = [long_term(projection.warming(OTHERS_IF_CUTTING, projection.following((1 - cut) ** years))) for cut in CUTS]

    def needed(by_run: list[pd.Series]) -> np.ndarray:
        allowed = [np.interp(LIMITS, warming, totals, left=np.nan) for warming in np.quantile(by_run, ODDS, axis=1)]
        return np.interp(np.ravel(allowed), fine_totals, fine_cuts).round(3)

    return {
        "yearly_cut": needed([run.max() for run in runs]),
        "yearly_cut_with_overshoot": needed([run.iloc[-1] for run in runs]),
    }


def warning_levels(projection: Projection, scale: Scale) -> pd.DataFrame:
    """Warming if fossil CO2 grew at a boundary of the levels until `lasts_to`, and then stayed level."""
    decade, rows = projection.decade, []
    for level, growth in ((1, scale.low), (2, scale.high)):
        for lasts_to in (decade[-1], LAST_SCENARIO_YEAR):
            index = (1 + growth) ** np.arange(1, lasts_to + 2 - decade.start)[:, None]
            warming = projection.warming(OTHERS, projection.following(index)).loc[tables.milestones(decade)]
            labels = {"top_of_level": level, "growth": growth, "lasts_to": lasts_to}
            rows.append(tables.yearly_bands(warming, **labels))
    return pd.concat(rows)
