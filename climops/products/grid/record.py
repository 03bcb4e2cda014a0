"""The hindcast of regional years, and of cells' one-year and five-year means. It gives their widths and skill."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from climops.core.arrays import window
from climops.core.periods import Step
from climops.models.cells import Normal, SampleForecast
from climops.models.request import GridRequest
from climops.products.grid import regions
from climops.products.grid.means import Sums, Years, globe_over, yearly
from climops.skill.ensemble import Ensemble

REGION = "region"
SPANS = {"year_1": 1, "years_1_5": 5}  # the maps' names, and their lengths
LEADS = 10
COLUMNS = ["kind", "series", "origin", "year", "outcome", "error", "of_globe", "local"]
WIDENINGS = np.linspace(3, 0.3, 28)
OWN_SPREAD_WORTH = 3  # years of outcomes; chosen by eye


def cases(ensemble: Ensemble[GridRequest, SampleForecast], whole: GridRequest) -> pd.DataFrame:
    """One December's, on the sample. `year` is the last of a case, and `series` a region or a cell's position."""
    request, first_year = ensemble.request, ensemble.request.origin.year + 1
    years, areas = Years.span(request.periods, request.cells.start), regions.of_sample(request.grid)
    of_cells = Years.of(request.cells, ensemble.published, globe_over(request.driver, years))
    outcomes = yearly(whole.observed(Step.MONTH.covering(years)), Normal.of(request.cells))
    outcomes[~request.active] = np.nan
    of_regions = of_cells.by_region(Sums.of(areas.areas, of_cells.anomaly))
    regional = Sums.of(areas.areas, outcomes).means()

    def rows(kind: str, series: object, forecast: Years, came: np.ndarray, span: range) -> pd.DataFrame:
        mean, outcome = forecast.mean(span), window(came, years.start, span).mean(axis=1)
        values = (kind, series, request.origin.year, span[-1], outcome, mean.centre - outcome, *mean[1:])
        return pd.DataFrame(dict(zip(COLUMNS, values, strict=True)))

    ahead = range(first_year, first_year + LEADS)
    found = [rows(kind, request.keys.index, of_cells, outcomes, ahead[:length]) for kind, length in SPANS.items()]
    found += [rows(REGION, areas.names, of_regions, regional, range(year, year + 1)) for year in ahead]
    return pd.concat(found).dropna()


def together(by_origin: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(by_origin, ignore_index=True) if by_origin else pd.DataFrame(columns=COLUMNS)


def widening(known: pd.DataFrame, kind: str) -> float:
    """The factor on the local spread under which the errors have been as large as a normal distribution's."""
    rows = known[known.kind == kind]
    if rows.empty:
        return 1
    spreads = np.sqrt(rows.of_globe.to_numpy() + WIDENINGS[:, None] ** 2 * rows.local.to_numpy() + 1e-12)
    fitting = np.interp(np.sqrt(2 / np.pi), (rows.error.abs().to_numpy() / spreads).mean(axis=1), WIDENINGS)
    return float(np.average([fitting, 1], weights=[rows.year.nunique(), OWN_SPREAD_WORTH]))


def regional_skill(every: pd.DataFrame) -> pd.DataFrame:
    """By region, over leads 1-10. Each origin's bands are as wide as the errors known by then made them."""
    rows = every[every.kind == REGION]
    factor = rows.origin.map({origin: widening(rows[rows.year <= origin], REGION) for origin in rows.origin.unique()})
    is_inside = rows.error.abs() <= ndtri(0.95) * (rows.of_globe + factor**2 * rows.local) ** 0.5
    by_region = rows.assign(coverage=is_inside).groupby("series", sort=False)
    errors = _errors(rows)
    return errors.assign(n=by_region.size(), coverage=by_region.coverage.mean()).reset_index()


def skill_map(every: pd.DataFrame, kind: str, cell_count: int) -> np.ndarray:
    """`[cell of the sample]`."""
    return _errors(every[every.kind == kind]).skill.reindex(range(cell_count)).to_numpy(float)


def _errors(rows: pd.DataFrame) -> pd.DataFrame:
    """By series: the RMSE, and the share of the normal's that it lacks."""
    rmse = (rows[["error", "outcome"]].astype(float) ** 2).groupby(rows.series, sort=False).mean() ** 0.5
    return pd.DataFrame({"rmse": rmse.error, "skill": 1 - rmse.error / rmse.outcome})
