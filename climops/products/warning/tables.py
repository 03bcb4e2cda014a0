"""Forecasts of growth as tables: levels by year and by span, what they rest on, and the list of countries."""

from itertools import compress

import numpy as np
import pandas as pd

from climops.core.arrays import window
from climops.core.forecast import BANDS, QUANTILES, Forecast
from climops.core.tiers import ODDS, Scale, median_level
from climops.models.ours.pooled import POOLED, running_year
from climops.models.ours.pooled.economy import Economy
from climops.models.request import AnnualRequest
from climops.products.shared.annual import forecast_rows
from climops.products.warning import estimates
from climops.products.warning.paths import Paths, never_certain, quantiles, spans_of
from climops.products.warning.spec import MIN_YEARS, TINY_MEGATONNES, megatonnes
from climops.skill.ensemble import Ensemble
from climops.sources.providers.cities.places import country_names

LEVELS_FILE, SPANS_FILE = "warning_levels.csv", "warning_spans.csv"
TONNES = {"mt_q05": 0.05, "mt_q50": 0.5, "mt_q95": 0.95}
COLUMNS = ["series", "year", "kind", "level", *ODDS, *BANDS, *TONNES, "p_falling", "p_peaked", "basis"]
BY_YEAR = ["series", "year"]


def levels(keys: pd.DataFrame, scale: Scale, forecast: Forecast) -> pd.DataFrame:
    is_certain = forecast.scale == 0
    certain = np.eye(len(ODDS))[scale.level(forecast.centre) - 1]
    odds = np.where(is_certain[..., None], certain, scale.odds(forecast))  # [series, year, level]
    falling = np.where(is_certain, forecast.centre < 0, forecast.odds_up_to(0))
    rows = forecast_rows(keys, forecast, **_level_and_odds(odds), p_falling=falling)
    rows[BANDS] = rows[BANDS].clip(lower=-1)  # emissions cannot fall by more than all
    return rows.filter(COLUMNS).astype({"series": str})


def _level_and_odds(odds: np.ndarray) -> dict[str, np.ndarray]:
    return {"level": median_level(odds)} | {name: odds[..., position] for position, name in enumerate(ODDS)}


def with_emissions(rows: pd.DataFrame, paths: Paths) -> pd.DataFrame:
    """Rows of `levels` with million tonnes, and the odds that those have peaked."""
    earlier = np.repeat(paths.earlier[..., None], len(TONNES), axis=2)
    tonnes = np.concatenate([earlier, quantiles(paths.tonnes, list(TONNES.values()))], axis=1)
    years = range(paths.years.stop - tonnes.shape[1], paths.years.stop)
    index = pd.MultiIndex.from_product([paths.series, years], names=BY_YEAR)
    more = pd.DataFrame(tonnes.reshape(len(index), -1), index, list(TONNES)).round(3)
    return rows.join(more.assign(p_peaked=paths.odds_peaked().ravel()), on=BY_YEAR).filter(COLUMNS)


def with_basis(rows: pd.DataFrame, ensemble: Ensemble[AnnualRequest]) -> pd.DataFrame:
    """`basis` is `observed`, or `estimate` or `forecast` with what that rests on."""
    request = ensemble.request
    years = range(request.start, request.periods.stop)
    at = pd.Index(request.keys.series).get_indexer(rows.series), rows.year.to_numpy() - years.start
    estimated = {name: used[at] for name, used in estimates.sources_used(request, years).items()}
    forecast = {"history": np.ones(len(rows), bool)}
    if POOLED.name in ensemble.calibration.weights:
        last = (request.last - years.start).clip(0)[at[0]]
        forecast["weo"] = Economy.of(request).covers(at[0], last, at[1] - last)
        forecast["carbon_monitor"] = window(running_year.signal(request).share, request.periods.start, years)[at] > 0
    cases = [np.isfinite(request.observed(years))[at], np.any(list(estimated.values()), axis=0)]
    words: list[str | np.ndarray] = ["observed", "estimate: " + _named(estimated)]
    return rows.assign(basis=np.select(cases, words, "forecast: " + _named(forecast)))


def _named(used: dict[str, np.ndarray]) -> np.ndarray:
    """For each row, the names that it uses."""
    return np.array([" + ".join(compress(used, row)) for row in zip(*used.values(), strict=True)], object)


def spans(paths: Paths, decade: range, scale: Scale) -> pd.DataFrame:
    """Each series' mean yearly growth over each span. `p_peaked` is that of its first year."""
    peaked, tables = paths.odds_peaked(), []
    for span in spans_of(decade):
        draws = paths.mean_growth(span).astype(float)
        columns = {"series": paths.series, "first_year": span[0], "last_year": span[-1]}
        bands = dict(zip(QUANTILES, quantiles(draws, list(QUANTILES.values())).T, strict=True))
        meaning = {"p_falling": never_certain((draws < 0).mean(axis=1))}
        meaning["p_peaked"] = peaked[:, span[0] - paths.years.stop]
        odds = never_certain(scale.counted_odds(draws), len(ODDS))
        figures = _level_and_odds(odds) | {"mean": draws.mean(axis=1)} | bands | meaning
        tables.append(pd.DataFrame(columns | figures))
    return pd.concat(tables).sort_index(kind="stable").dropna(subset="mean").reset_index(drop=True)


def countries(request: AnnualRequest) -> pd.DataFrame:
    size, years = megatonnes(request), np.isfinite(request.target.annual).sum(axis=1)
    notes = {
        f"No forecast: fewer than {MIN_YEARS} years of growth": years < MIN_YEARS,
        "No forecast: the series has ended": ~request.active,
        f"Under {TINY_MEGATONNES} Mt a year: growth is largely rounding": size < TINY_MEGATONNES,
    }
    series = request.keys.series
    names = series.map(country_names()).fillna(series)
    members = [" ".join(request.history.groups.get(name, ())) for name in series]
    note = np.select(list(notes.values()), list(notes), "")
    return request.keys[["series"]].assign(name=names, megatonnes=size, years=years, note=note, members=members)
