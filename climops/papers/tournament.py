"""Niyogi and Srinivasan: the exploration, and the tournament with its winner picked in two ways."""

import numpy as np
import pandas as pd

from climops.models.papers.tournament import search
from climops.models.papers.tournament.algorithms import REGRESSION, TIME_SERIES
from climops.models.per_series import quietly
from climops.papers.study import Study, rmse

TITLE = "Niyogi and Srinivasan: a tournament of algorithms on GISTEMP"
SOURCES = ("gistemp",)
LAST_YEAR, TEST_SIZES, FOLDS = 2020, (5, 10, 15), 3
TABLE_1 = {
    "count": 141,
    "mean": 0.0504,
    "std": 0.3579,
    "min": -0.48,
    "25%": -0.2,
    "50%": -0.07,
    "75%": 0.23,
    "max": 1.02,
    "kurtosis": 0.043,
    "skewness": 0.9049,
}
PAPER_BEST = {
    ("time series", 5): 0.044,
    ("time series", 10): 0.088,
    ("time series", 15): 0.081,
    ("regression", 5): 0.0218,
    ("regression", 10): 0.0642,
    ("regression", 15): 0.0729,
}


def reproduce(study: Study) -> None:
    series = study.annual("gistemp", LAST_YEAR).round(2)  # as in GISS's J-D column
    _explore(study, series)
    values = series.to_numpy()
    splits = {size: [len(values) - size * back for back in range(FOLDS + 1, 0, -1)] for size in TEST_SIZES}
    every_split = sorted({split for each in splits.values() for split in each})  # the test sizes share many fits
    results = search.run(
        values,
        (*TIME_SERIES, *REGRESSION),
        every_split,
        max(TEST_SIZES),
        study.draws,
        study.settings.dask_scheduler,
        study.folder / "cache",
    )
    rows = []
    for size, (*folds, test) in splits.items():
        for entry in results.forecasts:
            misses = results.misses(entry, test, size)
            scores = (results.error(entry, folds, size), rmse(misses), abs(misses.mean()))
            rows.append(
                (
                    entry.family,
                    size,
                    entry.code,
                    str(entry.preparation),
                    dict(entry.choices).get("window", "-"),
                    *scores,
                    entry,
                )
            )
    table = pd.DataFrame(
        rows,
        columns=[
            "family",
            "test size",
            "algorithm",
            "preparation",
            "window",
            "fold RMSE",
            "test RMSE",
            "RMSE of mean",
            "entry",
        ],
    )
    _winners(study, series, table, results)
    tuned = table.loc[table.groupby(["family", "test size", "algorithm", "preparation"])["fold RMSE"].idxmin()]
    effect = tuned.pivot_table("test RMSE", ["family", "test size"], "preparation", "median").reset_index()
    study.table("preparation", "The effect of preparation: median test RMSE of the tuned algorithms, °C", effect)
    for family, rows_of in tuned.groupby("family"):
        wide = rows_of.assign(run=rows_of.preparation + "-T" + rows_of["test size"].astype(str)).pivot(
            index="algorithm", columns="run", values="test RMSE"
        )
        study.table(
            str(family).replace(" ", "_"),
            f"Test RMSE of each {family} algorithm, tuned on the folds (the paper's Tables 3, 6 and 7)",
            wide.round(3).reset_index(),
        )
    if results.failures:
        study.table(
            "failures",
            "Algorithms with a candidate that failed",
            pd.DataFrame(
                [(*key, why) for key, why in results.failures.items()], columns=["family", "algorithm", "cause"]
            ),
        )


def _winners(study: Study, series: pd.Series, table: pd.DataFrame, results: search.Results) -> None:
    groups = table.groupby(["family", "test size"])
    picks = pd.concat(
        [
            table.loc[groups[score].idxmin()].assign(**{"picked on": how})
            for how, score in (("test years", "test RMSE"), ("training folds", "fold RMSE"))
        ]
    )
    picks = picks.sort_values(["family", "test size"], kind="stable")
    picks["the paper"] = [
        PAPER_BEST[family, size] if how == "test years" else np.nan
        for family, size, how in picks[["family", "test size", "picked on"]].to_numpy()
    ]
    picks["steps ahead"] = np.where(picks.family == "regression", "one", "many")
    columns = [
        "family",
        "test size",
        "steps ahead",
        "picked on",
        "algorithm",
        "preparation",
        "window",
        "test RMSE",
        "the paper",
        "RMSE of mean",
    ]
    study.table("winners", "The winners, °C", picks[columns])
    study.say(
        f"{len(results.forecasts):,} candidates ran, up to {study.draws} for each algorithm and preparation. A winner "
        "picked on the test years is the luckiest of them, and its score falls as the search grows; the paper's "
        "search was larger, with every window tried. Only a winner picked on the training folds says what to expect "
        "of a forecast. A regression sees each test year's real predecessors, so it forecasts one step only. Box-Cox "
        "offsets come from the training years, where the paper's come from the whole series."
    )
    figure, axes = study.plot()
    axes.plot(series.iloc[-20:], "o-", color="black", label="observed")
    size = TEST_SIZES[0]
    for row, style in zip(
        picks[picks["test size"] == size].to_dict("records"), ("s--", "s:", "^--", "^:"), strict=False
    ):
        path = results.forecasts[row["entry"]][len(series) - size][:size]
        axes.plot(
            series.index[-size:], path, style, label=f"{row['family']} {row['algorithm']}, picked on {row['picked on']}"
        )
    axes.set(ylabel="°C above 1951-1980", xticks=series.index[-20::2])
    axes.legend()
    study.figure("Figures 12 and 18: the winners on five test years", figure)


def _explore(study: Study, series: pd.Series) -> None:
    from scipy import stats
    from sklearn.ensemble import IsolationForest
    from statsmodels.tsa.stattools import adfuller, kpss

    ours = series.describe().to_dict() | {"kurtosis": series.kurt(), "skewness": series.skew()}
    study.table(
        "table1",
        "Table 1: descriptive statistics",
        pd.DataFrame({"the paper": TABLE_1, "ours": ours}).rename_axis("statistic").reset_index(),
    )
    with quietly():
        tests = [
            (name, stats.shapiro(each).pvalue, adfuller(each)[1], kpss(each)[1])
            for name, each in (("as given", series), ("differenced", series.diff().dropna()))
        ]
    study.table(
        "tests",
        "P-values. The paper: not normal, and stationary only once differenced",
        pd.DataFrame(tests, columns=["series", "normal (Shapiro)", "unit root (ADF)", "stationary (KPSS)"]),
    )
    low, high = series.quantile([0.25, 0.75])
    by_range = ~series.between(low - 1.5 * (high - low), high + 1.5 * (high - low))
    by_forest = IsolationForest(contamination=0.05, random_state=0).fit_predict(series.to_numpy()[:, None]) < 0
    figure, axes = study.plot()
    axes.plot(series, color="black", linewidth=1)
    axes.plot(series[by_range], "o", fillstyle="none", markersize=10, label=f"interquartile range: {by_range.sum()}")
    axes.plot(series[by_forest], "x", label=f"isolation forest, at 5%: {by_forest.sum()}")
    axes.set_ylabel("°C above 1951-1980")
    axes.legend()
    study.figure("Figures 1 and 6: the series and its outliers. The paper finds the last eight years", figure)
