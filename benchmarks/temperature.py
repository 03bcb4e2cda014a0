"""Global and city skill beside statsforecast. Usage: python -m benchmarks.temperature DATA PEER_PYTHON"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import history, peer, show
from climops.core.arrays import nanmean
from climops.core.forecast import Forecast
from climops.core.periods import Month
from climops.models.per_series import unbroken
from climops.products import PRODUCTS
from climops.skill import scores
from climops.skill.hindcast import Hindcast

CITY_SOURCES = {
    "berkeley_monthly.csv": "Berkeley cells",
    "open_meteo_annual.csv": "Open-Meteo",
    "stations_monthly.csv": "Stations and others",
}
SPANS = {"all": (1900, 2100), "to 2010": (1900, 2010), "from 2011": (2011, 2100)}
BLOCK_YEARS, DRAWS = 3, 5000


def cases(data: Path, product: str, origins: range, python: Path, rivals: dict[str, int]) -> tuple[pd.DataFrame, dict]:
    """The keys, and each model's scores as `[series, origin, lead]`. `rivals` gives the years that each sees."""
    spec = PRODUCTS[product].spec
    loop = Hindcast(spec, history(data, product), spec.cheap_members())
    ensembles = list(loop.ensembles({Month.december(year): year + 10 for year in origins}))
    for name, years in rivals.items():
        series = [
            unbroken(ensemble.request, row, years).tolist()
            for ensemble in ensembles
            for row in np.flatnonzero(ensemble.request.active)
        ]
        answers = iter(peer(python, "statsforecast", name, series, 25)[1])
        for ensemble in ensembles:
            centre, spread = np.full((2, *ensemble.request.leads.shape), np.nan)
            for row in np.flatnonzero(ensemble.request.active):
                centre[row], spread[row] = np.array(next(answers))[:, ensemble.request.leads[row].clip(1, 25) - 1]
            ensemble.forecasts[name] = Forecast.normal(ensemble.request.periods, centre, spread**2, 0)
    found = {}
    for name in ensembles[-1].forecasts:
        spans = [range(year + 1, year + 11) for year in origins]
        each = [
            scores.cases(ensemble.forecasts[name].over(span), loop.observed(span))
            for ensemble, span in zip(ensembles, spans, strict=True)
        ]
        found[name] = {score: np.stack([one[score] for one in each], axis=1) for score in each[0]}
    return ensembles[0].request.keys, found


def by_lead(title: str, own: dict) -> None:
    table = pd.DataFrame(
        {name: nanmean(own[name].reshape(-1, 10), 0) for name in ("mse", "coverage", "width", "bias")}, range(1, 11)
    )
    show(title, table.assign(rmse=np.sqrt(table.pop("mse"))).T)


def resampled(score: np.ndarray, origins: range, span: tuple[int, int]) -> np.ndarray:
    """The mean of a score over a span of target years, then the same for each draw of a block bootstrap.

    Forecasts of one year share its weather, so whole target years are drawn, in blocks.
    """
    year = np.broadcast_to(np.array(origins)[:, None] + np.arange(1, 11), score.shape)
    chosen = np.isfinite(score) & (span[0] <= year) & (year <= span[1])
    block = (year[chosen] - year[chosen].min()) // BLOCK_YEARS
    sums, counts = np.bincount(block, score[chosen]), np.bincount(block)
    draws = np.random.default_rng(0).integers(len(sums), size=(DRAWS, len(sums)))
    return np.r_[score[chosen].mean(), sums[draws].sum(axis=1) / counts[draws].sum(axis=1)]


def gains(found: dict, origins: range, models: tuple[str, ...]) -> None:
    rows = {}
    for label, span in SPANS.items():
        for name in models:
            pair = np.array([found[name]["mse"], found["trend"]["mse"]])
            pair[:, np.isnan(pair).any(axis=0)] = np.nan  # the same cases get the same draws
            own, trend = (np.sqrt(resampled(each, origins, span)) for each in pair)
            gain = 1 - own / trend
            rows[label, name] = {
                "rmse": own[0],
                "the trend's": trend[0],
                "gain": gain[0],
                "5%": np.quantile(gain[1:], 0.05),
                "95%": np.quantile(gain[1:], 0.95),
            }
    show("Gain in RMSE over the 30-year trend, by target years", pd.DataFrame(rows).T)


def global_mean(data: Path, python: Path) -> None:
    origins = range(1984, 2025)
    _, found = cases(data, "global", origins, python, {"AutoETS": 200, "AutoARIMA": 200, "AutoTheta": 50})
    table = {
        name: {
            "rmse": np.nanmean(c["mse"]) ** 0.5,
            "crps": np.nanmean(c["crps"]),
            "year ahead 2000-2024": c["mse"][0, 15:40, 0].mean() ** 0.5,
            "coverage": np.nanmean(c["coverage"]),
        }
        for name, c in found.items()
    }
    show("Global mean, origins 1984-2024, leads 1-10", pd.DataFrame(table).T)
    by_lead("Published, by lead", found["published"])
    shares = resampled(found["published"]["coverage"], origins, SPANS["all"])
    print("90% bootstrap interval of coverage:", np.quantile(shares[1:], [0.05, 0.95]).round(3))
    gains(found, origins, ("published", "forced", "forced-drift"))

    spec, past, rows = PRODUCTS["global"].spec, history(data, "global"), {}
    for month in (3, 7, 10):
        loop, sums = Hindcast(spec, past, spec.cheap_members()), []
        for ensemble in loop.ensembles({Month.of(year, month): year + 1 for year in range(1984, 2025)}):
            sums.append(scores.cases(ensemble.forecasts["published"], loop.observed(ensemble.request.periods)))
        for lead, year in enumerate(("this year", "next year")):
            mse, coverage = (np.mean([each[score][0, lead] for each in sums]) for score in ("mse", "coverage"))
            rows[month, year] = {"rmse": mse**0.5, "coverage": coverage}
    show("From the end of a month, 1984-2024", pd.DataFrame(rows).T)


def cities(data: Path, python: Path) -> None:
    origins = range(1990, 2025)
    keys, found = cases(data, "cities", origins, python, {"AutoETS": 200})
    groups = {
        "All series": keys.series.notna(),
        "Means only": keys.variable == "tmean",
        "All but Los Angeles": keys.series != "Los Angeles",
    }
    groups |= {
        label: keys.series.isin(pd.read_csv(data / "cities" / name).city) for name, label in CITY_SOURCES.items()
    }
    rows = {}
    for label, chosen in groups.items():
        annual = {name: np.nanmean(c["mse"][chosen]) ** 0.5 for name, c in found.items()}
        decade = {name: np.nanmean(c["bias"][chosen].mean(axis=2) ** 2) ** 0.5 for name, c in found.items()}
        rows[label] = {
            "annual": annual["published"],
            "/ trend": annual["published"] / annual["trend"],
            "decade": decade["published"],
            "/ normal": decade["published"] / decade["normal"],
            "/ AutoETS": decade["published"] / decade["AutoETS"],
            "coverage": np.nanmean(found["published"]["coverage"][chosen]),
        }
    show("Cities, origins 1990-2024: RMSE of years, and of the means of whole decades", pd.DataFrame(rows).T)
    by_lead("Published, by lead", found["published"])
    gains(found, origins, ("published", "scaled"))


if __name__ == "__main__":
    for benchmark in (global_mean, cities):
        benchmark(Path(sys.argv[1]), Path(sys.argv[2]))
