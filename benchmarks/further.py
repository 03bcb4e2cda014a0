"""Temperature skill beyond the series that climops publishes. Usage: python -m benchmarks.further ROOT

ROOT holds a `--from` folder as `latest`, the days of other places as `daily`, and what `other_records` reads.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from benchmarks import other_records
from benchmarks.common import daily_history, history, show
from climops.core.arrays import nanmean, split_years, window
from climops.core.history import History
from climops.core.panel import Panel
from climops.core.periods import Month, Step
from climops.products import PRODUCTS
from climops.skill import scores
from climops.skill.hindcast import Hindcast

GLOBAL_ORIGINS, CITY_ORIGINS, LEADS = range(1984, 2024), range(1990, 2025), 10
PERIODS = (range(1991, 2001), range(2001, 2011), range(2011, 2022), range(2022, 2026))
MODELS = ("published", "trend", "normal")


@dataclass(frozen=True)
class Cases:
    """Each array is `[series, origin, lead]`. `odds_below` is what the published forecast gave the outcome."""

    years: np.ndarray
    errors: dict[str, np.ndarray]
    crps: np.ndarray
    odds_below: np.ndarray

    @classmethod
    def of(cls, past: History, product: str, origins: range) -> Self:
        spec = PRODUCTS[product].spec
        loop = Hindcast(spec, past, spec.cheap_members(), keeps_score=False)
        by_origin = []
        for ensemble in loop.ensembles({Month.december(year): year + LEADS for year in origins}):
            years = range(ensemble.request.origin.year + 1, ensemble.request.origin.year + LEADS + 1)
            observed, published = loop.observed(years), ensemble.published.over(years)
            errors = [ensemble.forecasts[name].over(years).mean - observed for name in MODELS]
            judged = scores.crps(published, observed), published.odds_up_to(observed)
            by_origin.append([np.broadcast_to(years, observed.shape), *judged, *errors])
        years, crps, odds_below, *errors = np.stack(by_origin, axis=2)
        return cls(years, dict(zip(MODELS, errors, strict=True)), crps, odds_below)

    def figures(self, chosen: np.ndarray | bool = True) -> dict[str, float]:
        own, trend, normal = (np.where(chosen, self.errors[name], np.nan) for name in MODELS)
        odds = self.odds_below[np.isfinite(own)]
        return {
            "rmse": rmse(own),
            "/ trend": rmse(own) / rmse(trend),
            "decade / normal": rmse(own.mean(axis=2)) / rmse(normal.mean(axis=2)),
            "bias": np.nanmean(own),
            "crps": self.crps[np.isfinite(own)].mean(),
            **tails(odds),
        }


def rmse(errors: np.ndarray) -> float:
    return float(np.sqrt(nanmean(errors.ravel() ** 2, axis=0)))


def tails(odds_below: np.ndarray) -> dict[str, float]:
    odds = odds_below[np.isfinite(odds_below)]
    beyond = {"lowest 1%": odds < 0.01, "lowest 5%": odds < 0.05, "top 5%": odds > 0.95, "top 1%": odds > 0.99}
    return {name: each.mean() for name, each in beyond.items()}


def large_areas(root: Path, past: History) -> list[Cases]:
    zones = {
        name: panel for grid in other_records.GRIDS for name, panel in other_records.zonal_means(root, grid).items()
    }
    records = zones | other_records.unseen(root) | {"GISTEMP": past.panels["gistemp"]}
    found = {
        name: Cases.of(past.with_panel("gistemp", panel), "global", GLOBAL_ORIGINS) for name, panel in records.items()
    }
    table = pd.DataFrame({name: cases.figures() for name, cases in found.items()}).T
    show("Origins 1984-2023, leads 1-10", table)
    print(f"The grids' eight series: {table['/ trend'][list(zones)].mean():.3f} of the trend's RMSE on average")
    odds_above = 1 - found["GISTEMP"].odds_below[0, GLOBAL_ORIGINS.index(2022), 0]
    print(f"From the end of 2022, the odds of a 2023 as warm as it was: {odds_above:.2%}")
    return list(found.values())


def all_places(root: Path, past: History) -> Panel:
    """The folder's cities, and those of the daily places that are not among them."""
    first, second = past.panels["cities"], daily_history(root, "cities").panels["cities"]
    both = first, second.rows(~second.keys.series.isin(first.keys.series).to_numpy())
    years = range(1940, past.origin.year + 1)
    annual, filled = (
        np.concatenate([window(getattr(panel, name), panel.start, years) for panel in both])
        for name in ("annual", "filled")
    )
    monthly = split_years(np.concatenate([panel.months(Step.MONTH.covering(years)) for panel in both]))
    return Panel(pd.concat([panel.keys for panel in both], ignore_index=True), years.start, annual, filled, monthly)


def cities(past: History) -> Cases:
    """Every other place, by name, was used for design, and the rest were scored once."""
    keys, found = past.panels["cities"].keys, Cases.of(past, "cities", CITY_ORIGINS)
    for_design = keys.series.isin(sorted(set(keys.series))[::2]).to_numpy()[:, None, None]
    groups = {"all": True, "design": for_design, "set aside": ~for_design}
    groups |= {f"{years[0]}-{years[-1]}": np.isin(found.years, years) for years in PERIODS}
    table = pd.DataFrame({name: found.figures(chosen) for name, chosen in groups.items()}).T
    show(f"{keys.series.nunique()} places, origins 1990-2024", table)
    return found


def alone_and_together(past: History) -> None:
    spec, panel, last_year = PRODUCTS["cities"].spec, past.panels["cities"], past.origin.year + LEADS

    def forecast(rows: np.ndarray) -> np.ndarray:
        """`[series, median and width]` of the last year."""
        loop = Hindcast(spec, replace(past, panels={**past.panels, "cities": panel.rows(rows)}), spec.cheap_members())
        low, median, high = loop.latest(last_year).published.quantiles([0.05, 0.5, 0.95])[:, -1].T
        return np.column_stack([median, high - low])

    together = forecast(np.arange(len(panel.keys)))
    gaps = []
    for rows in list(panel.keys.groupby("series").indices.values())[::3]:
        alone = forecast(rows)
        gaps += list(zip((alone - together[rows])[:, 0], (alone / together[rows] - 1)[:, 1], strict=True))
    table = pd.DataFrame(gaps, columns=["median, °C", "width, share"]).abs().agg(["mean", "max"])
    show("Every third place alone, against its forecast among all", table)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    latest = history(folder / "latest", "cities")
    everywhere = latest.with_panel("cities", all_places(folder, latest))
    every = [*large_areas(folder, latest), cities(everywhere)]
    pooled = {"large areas": every[:-1], "with the cities": every}
    show(
        "Outcomes in the tails",
        {name: tails(np.concatenate([each.odds_below.ravel() for each in some])) for name, some in pooled.items()},
    )
    alone_and_together(everywhere)
