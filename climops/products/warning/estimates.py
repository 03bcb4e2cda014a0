"""Growth in the years that EIA lacks, from other data about those years.

Each piece of evidence, and the forecast that there would be without any, counts as far as it has matched EIA's figure
for that series. Nothing is spliced in.
"""

from dataclasses import dataclass

import numpy as np

from climops.core.arrays import last_index, window, yearly_growth
from climops.core.forecast import Forecast, student_shape
from climops.models.ours.pooled.habit import robust_filter
from climops.models.ours.pooled.regression import TAIL, GrowthModel
from climops.models.request import AnnualRequest
from climops.products.warning import fuels

FUEL_USE, GCB = "fuel use", "gcb"
MIN_YEARS = 10
# In volatilities. It is a quarter from the Global Carbon Budget's edition of 2024 to that of 2025, for large emitters.
NEWEST_YEAR_REVISION = 0.25
# Chosen by eye.
USUAL_MISS, WILDEST_MISS = 0.5, 4  # in volatilities
USUAL_MISS_WORTH, HALF_LIFE = 4, 7  # in years
CATCHING_UP = 0.2  # the share of one year's gap between the two inventories that the next year takes back
DISAGREEMENT_WORTH = 0.3


@dataclass(frozen=True)
class Evidence:
    """Both are `[series, year]`. `revision` is the scale of what a later release will change."""

    growth: np.ndarray
    revision: np.ndarray


def evidence(request: AnnualRequest) -> dict[str, Evidence]:
    """Over the years of the target, for every year that has any."""
    panels, years = request.history.panels, request.target.years
    series, observed = list(request.keys.series), request.target.annual
    from_fuels = np.full(observed.shape, np.nan)
    for name, account in fuels.accounts(panels["eia"], series, observed, years).items():
        from_fuels[series.index(name)] = account.implied
    found = {FUEL_USE: Evidence(from_fuels, np.zeros(observed.shape))}
    if "gcb" in panels:
        emitted = panels["gcb"].annual_of("co2", series, years)
        growth = yearly_growth(np.where(emitted > 0, emitted, np.nan))
        volatility = robust_filter(observed).volatility
        last_gap = np.nan_to_num(np.roll(observed - growth, 1, axis=1)).clip(-2 * volatility, 2 * volatility)
        is_newest = np.arange(len(years)) == last_index(np.isfinite(growth))[:, None]
        found[GCB] = Evidence(growth - CATCHING_UP * last_gap, NEWEST_YEAR_REVISION * volatility * is_newest)
    return found


def estimates(request: AnnualRequest) -> Forecast:
    """Over the years of the target. Each year's estimate counts as a past value in the next year's."""
    found, observed = evidence(request), request.target.annual
    wanted = _lacking(request) & np.any([np.isfinite(each.growth) for each in found.values()], axis=0)
    centre, scale = np.full(observed.shape, np.nan), np.full(observed.shape, np.nan)
    if wanted.any():
        model = GrowthModel.fitted(request, robust_filter(observed), longest_lead=1)
    for year in np.flatnonzero(wanted.any(axis=0)).tolist():
        habits = robust_filter(np.where(np.isnan(observed), centre, observed))
        years_before = (np.arange(observed.shape[1]) - 1).clip(0)
        forecast, forecast_scale = model.forecast(habits, years_before, np.ones(1, int))
        volatility = habits.volatility[:, year - 1]
        sources = [Evidence(forecast, np.zeros(observed.shape)), *found.values()]
        usual_misses = [forecast_scale[:, year], *(USUAL_MISS * volatility for _ in found)]
        rows = wanted[:, year]
        combined = combine(sources, np.array(usual_misses), observed, volatility, year)
        centre[rows, year], scale[rows, year] = (part[rows] for part in combined)
    return Forecast(request.target.years, centre, scale, np.zeros(observed.shape), student_shape(TAIL))


def _lacking(request: AnnualRequest) -> np.ndarray:
    """`[series, year]`: where growth is unknown for want of a figure, after a series' first ten years."""
    emitted = request.history.panels["eia"].annual_of("co2", request.keys.series, request.target.years)
    has_a_record = np.isfinite(request.target.annual).cumsum(axis=1) >= MIN_YEARS
    return np.isnan(emitted + np.roll(emitted, 1, axis=1)) & has_a_record & request.active[:, None]


def combine(
    sources: list[Evidence], usual_misses: np.ndarray, observed: np.ndarray, volatility: np.ndarray, year: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each series' centre and scale in one year. `usual_misses`, `[source, series]`, hold until errors are known.

        weight ∝ 1 / (the source's mean miss² + its revision²)
        centre = Σ weight * growth
        scale² = the mean miss of that sum² + (Σ weight * revision)² + 0.3² Σ weight * (growth - centre)²

    Sources err together, so the scale comes from the past errors of the sum itself. The last term widens it when
    they disagree.
    """
    growth = np.array([each.growth for each in sources])  # [source, series, year]
    revision = np.array([each.revision[:, year] for each in sources])
    misses = _mean_miss(growth - observed, usual_misses, volatility)
    has_year = np.isfinite(growth[..., year])
    weights = has_year / (misses**2 + revision**2)
    weights /= weights.sum(axis=0)
    combined = (weights[..., None] * np.where(has_year[..., None], growth, 0)).sum(axis=0)
    if_independent = (has_year / misses**2).sum(axis=0) ** -0.5
    disagreement = np.nansum(weights * (growth[..., year] - combined[:, year]) ** 2, axis=0)
    variance = _mean_miss(combined - observed, if_independent, volatility) ** 2
    variance += (weights * revision).sum(axis=0) ** 2 + DISAGREEMENT_WORTH**2 * disagreement
    return combined[:, year], np.sqrt(variance)


def _mean_miss(errors: np.ndarray, usual: np.ndarray, volatility: np.ndarray) -> np.ndarray:
    """The mean size of `errors`, `[..., series, year]`, which is the scale of Student's t with 4 degrees of freedom.

    A year counts half as much as one seven years later, and `usual` counts as four of the newest.
    """
    known = np.isfinite(errors)
    age = last_index(known)[..., None] - np.arange(errors.shape[-1])
    weights = known * 0.5 ** (age / HALF_LIFE)
    sizes = np.nan_to_num(np.minimum(np.abs(errors), WILDEST_MISS * volatility[:, None]))
    return ((weights * sizes).sum(axis=-1) + USUAL_MISS_WORTH * usual) / (weights.sum(axis=-1) + USUAL_MISS_WORTH)


def sources_used(request: AnnualRequest, years: range) -> dict[str, np.ndarray]:
    """`[series, year]` for each kind of evidence: where an estimate rests on it."""
    is_estimate = np.isnan(request.target.annual) & np.isfinite(request.values)
    used = {name: np.where(is_estimate, each.growth, np.nan) for name, each in evidence(request).items()}
    return {name: np.isfinite(window(growth, request.start, years)) for name, growth in used.items()}
