"""Portfolios: named sets of sites, whose figures are added up and counted world by world."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from climops.core.forecast import BANDS, Forecast
from climops.core.joint import Worlds
from climops.core.wording import listed
from climops.products.product import ProductRun
from climops.products.shared import odds
from climops.products.shared.trajectories import DRAWS
from climops.settings.schema import Portfolio

COLUMNS = ["series", "variable", "statistic", "year", "kind", *BANDS]
ODDS_COLUMNS = ["series", "variable", "event", "above", "year", "at_least", "odds"]
ALWAYS_LISTED = 100  # past this many sites, the odds stop at the first count that no draw reached


@dataclass(frozen=True)
class Tally:
    """One variable over one portfolio's sites. Each is `[year, draw]`."""

    weighted_sum: np.ndarray
    records: np.ndarray
    sites_above: np.ndarray


def files_of(product: str) -> tuple[str, str]:
    return f"{product}_portfolios.csv", f"{product}_portfolio_odds.csv"


def write(run: ProductRun, product: str, keys: pd.DataFrame, record: Forecast, worlds: Worlds) -> list[str]:
    """Returns a note for each portfolio that lacks a variable. `record` runs from the first observation."""
    bands, events, notes = [], [], []
    for name, portfolio in run.settings.portfolios.items():
        lacking: dict[str, list[str]] = {}
        for variable, having in keys.groupby("variable", sort=False):
            rows = pd.Series(having.index, having.series).reindex(list(portfolio.sites))
            if rows.hasnans:  # a figure for only some of the sites would pass for the whole
                lacking.setdefault(listed(list(rows.index[rows.isna()]), 5), []).append(str(variable))
                continue
            above, labels = portfolio.above.get(str(variable), np.nan), {"series": name, "variable": variable}
            tally = _tally(portfolio, rows.to_numpy(), record, worlds, run.decade, above)
            bands.append(_bands(portfolio, tally, record.rows(rows.to_numpy()), run.decade).assign(**labels))
            events += [table.assign(**labels) for table in _events(tally, len(rows), run.decade, above)]
        notes += [
            f"The portfolio {name} has no {listed(names)}: there is no forecast for {sites}."
            for sites, names in lacking.items()
        ]
    if bands:
        bands_file, odds_file = files_of(product)
        run.write(bands_file, pd.concat(bands)[COLUMNS])
        run.write(odds_file, pd.concat(events)[ODDS_COLUMNS])
    return notes


def _tally(
    portfolio: Portfolio, rows: np.ndarray, record: Forecast, worlds: Worlds, decade: range, above: float
) -> Tally:
    weights = np.array(list(portfolio.sites.values()))
    weighted_sum, records, sites_above = np.zeros((3, len(decade), DRAWS))
    for first in range(0, len(rows), odds.SERIES_PER_BATCH):
        batch = slice(first, first + odds.SERIES_PER_BATCH)
        ahead, highest_before = odds.open_years(record.rows(rows[batch]), decade)
        paths = ahead.paths(worlds.shocks(rows[batch], ahead.periods, DRAWS))
        in_decade = paths[:, -len(decade) :]
        weighted_sum += np.tensordot(weights[batch], in_decade, axes=1)
        records += odds.is_record(paths, highest_before)[:, -len(decade) :].sum(axis=0)
        sites_above += (in_decade > above).sum(axis=0)
    return Tally(weighted_sum, records, sites_above)


def _bands(portfolio: Portfolio, tally: Tally, record: Forecast, decade: range) -> pd.DataFrame:
    """The years that every site has observed, and then the decade."""
    weights = np.array(list(portfolio.sites.values()))
    is_observed = pd.Series((record.scale == 0).all(axis=0), record.periods)
    observed = pd.Series(weights @ record.centre, record.periods)[is_observed].loc[: decade.start - 1]
    sums = pd.concat([pd.DataFrame(dict.fromkeys(BANDS, observed)), odds.bands(tally.weighted_sum).set_axis(decade)])
    both = pd.concat([(sums / weights.sum()).assign(statistic="mean"), sums.assign(statistic="sum")])
    return both.assign(year=both.index, kind=np.where(is_observed[both.index], "observed", "forecast"))


def _events(tally: Tally, site_count: int, decade: range, above: float) -> Iterator[pd.DataFrame]:
    yield _at_least(tally.records, site_count, decade).assign(event="record_year", above=np.nan)
    if np.isfinite(above):
        yield _at_least(tally.sites_above, site_count, decade).assign(event="year_above", above=above)


def _at_least(counts: np.ndarray, site_count: int, decade: range) -> pd.DataFrame:
    """`counts` is `[year, draw]`."""
    at_least = np.arange(1, min(site_count, max(ALWAYS_LISTED, int(counts.max()) + 1)) + 1)
    shares = [1 - np.searchsorted(np.sort(year), at_least) / len(year) for year in counts]
    index = pd.MultiIndex.from_product([decade, at_least], names=["year", "at_least"])
    return pd.DataFrame({"odds": odds.as_published(np.ravel(shares))}, index).reset_index()
