"""Yang and Li (2024), the early-warning half: Tables 2 to 5."""

import numpy as np
import pandas as pd

from climops.core.errors import ClimopsError
from climops.core.periods import Month
from climops.core.progress import bar
from climops.core.tiers import Scale
from climops.models.model import TrainingTerms
from climops.models.papers import bilstm_svm_rf
from climops.models.papers.bilstm_svm_rf import FUELS, svm_rf
from climops.models.papers.tier_clusters import cluster
from climops.models.per_series import quietly
from climops.models.request import AnnualRequest
from climops.papers.study import Study
from climops.products.warning.spec import growth_request

TITLE = "Yang and Li (2024): the early-warning system"
SOURCES = ("eia", "berkeley")
LAST_YEAR, SHUFFLES = 2021, 30
# The paper's figures.
TABLE_2 = {
    "years": (18, 17, 6),
    "mean": (-0.0032, 0.0233, 0.0524),
    "median": (0.0001, 0.0222, 0.0531),
    "max": (0.0108, 0.0342, 0.0622),
    "min": (-0.0544, 0.0123, 0.0394),
}
TABLE_3 = {
    "coal": (-0.0055, 0.0284, 0.0664),
    "oil": (-0.001, 0.0162, 0.031),
    "gas": (0.0074, 0.0339, 0.0533),
    "electricity": (0.0197, 0.0349, 0.0529),
    "biofuels": (0.0782, 0.0941, 0.2041),
}
TABLE_4 = {
    "coal": (0.0164, -0.0073, -0.0086, -0.0123, 0.0004, 0.0141, 0.0099, 0.0076, -0.0011, 0.0534),
    "oil": (0.0138, 0.0139, 0.0169, 0.0194, 0.016, 0.0171, 0.0093, 0.0061, -0.0067, 0.0179),
    "gas": (0.0062, 0.0352, 0.0056, 0.0138, 0.0323, 0.0354, 0.0283, 0.0127, 0.0197, 0.0268),
    "electricity": (0.0359, 0.0217, 0.0272, 0.031, 0.0334, 0.0314, 0.0258, 0.02, 0.0365, 0.0395),
    "biofuels": (0.0366, 0.083, 0.0674, 0.0535, 0.0217, -0.0013, 0.0775, 0.0571, -0.0609, 0.0904),
    "level": (2, 1, 1, 1, 2, 2, 2, 1, 1, 2),
}


def reproduce(study: Study) -> None:
    request = growth_request(study.history("warning").until(Month.december(LAST_YEAR)), LAST_YEAR + 10)
    if request is None or not (fuels := bilstm_svm_rf.fuel_growth(request)):
        raise ClimopsError(f"This needs {bilstm_svm_rf.MIN_YEARS} years of world CO2 and fuel use up to {LAST_YEAR}.")
    growth = pd.DataFrame({"co2": request.target.annual[0], **fuels}, request.target.years).dropna()
    dropped = ", ".join(fuel for fuel in FUELS if fuel not in fuels) or "none"
    study.say(
        f"World growth rates for {growth.index[0]}-{growth.index[-1]}. Series dropped for lack of data: {dropped}."
    )
    _tiers(study, growth)
    _accuracy(study, growth)
    _decade(study, request)
    _stationarity(study, request, list(fuels))


def _tiers(study: Study, growth: pd.DataFrame) -> None:
    from sklearn.metrics import silhouette_score

    best, scale = cluster(growth.co2.to_numpy()), Scale()
    levels = {"k-means": best.scale.level(growth.co2), "paper's boundaries": scale.level(growth.co2)}
    rows = [pd.DataFrame(TABLE_2, [1, 2, 3]).assign(tiers="the paper")]
    rows += [
        growth.co2.groupby(each)
        .agg(years="size", mean="mean", median="median", max="max", min="min")
        .assign(tiers=name)
        for name, each in levels.items()
    ]
    study.table(
        "table2",
        "Table 2: CO2 growth by level",
        pd.concat(rows).rename_axis("level").reset_index()[["tiers", "level", *TABLE_2]],
    )
    column = growth[["co2"]]
    squared = silhouette_score(column, levels["paper's boundaries"], metric="sqeuclidean")
    before, after = (cluster(growth.co2.loc[:year].to_numpy()).scale.low for year in (2019, 2020))
    study.say(
        f"The best of all three-way splits has boundaries {best.scale.low:.2%} and {best.scale.high:.2%}, and "
        f"silhouette {best.silhouette:.2f}. The paper reports 0.7314. With its boundaries and squared distances, "
        f"which some packages use by default, ours is {squared:.2f}. K-means from a random start can settle on a "
        "split that is not the best, and EIA has revised its figures since. The split is not stable: adding 2020 "
        f"moves the lower boundary from {before:.2%} to {after:.2%}, which is why climops pins its scale."
    )
    ours = (
        growth.drop(columns="co2")
        .groupby(levels["paper's boundaries"])
        .mean()
        .assign(source="ours, paper's boundaries")
    )
    both = (
        pd.concat([pd.DataFrame(TABLE_3, [1, 2, 3]).assign(source="the paper"), ours])
        .rename_axis("level")
        .reset_index()
    )
    study.table("table3", "Table 3: mean growth of energy use by level", both[["source", "level", *FUELS]])
    study.say(
        "The paper measures fuels in tons, barrels and cubic feet. Where ours are in energy units, their growth "
        "differs a little."
    )
    figure, axes = study.plot()
    for level, marker in zip((1, 2, 3), "os^", strict=True):
        chosen = growth.co2[levels["paper's boundaries"] == level]
        axes.scatter(chosen.index, 100 * chosen, marker=marker, label=f"level {level}")
    for bound in (scale.low, scale.high):
        axes.axhline(100 * bound, color="grey", linestyle=":")
    axes.set_ylabel("CO2 growth, % a year")
    axes.legend()
    study.figure("Figure 4: the years by level", figure)


def _accuracy(study: Study, growth: pd.DataFrame) -> None:
    x, y, rng = growth.drop(columns="co2").to_numpy(), Scale().level(growth.co2), np.random.default_rng(0)
    tenth, shuffled = round(len(y) / 10), []
    for _ in bar(range(SHUFFLES), "Shuffling"):
        order = rng.permutation(len(y))
        train, test = order[2 * tenth :], order[:tenth]
        shuffled.append(np.mean(svm_rf(x[train], y[train])(x[test]) == y[test]))
    later = range(len(y) // 2, len(y))
    forward = [svm_rf(x[:year], y[:year])(x[[year]])[0] == y[year] for year in later]
    commonest = [np.bincount(y[:year]).argmax() == y[year] for year in later]
    rows = [
        ("The paper: best of several shuffles", tenth, 1.0),
        (f"Best of {SHUFFLES} shuffles", tenth, max(shuffled)),
        (f"Mean of {SHUFFLES} shuffles", tenth, np.mean(shuffled)),
        (f"Walk-forward from {growth.index[later[0]]}", len(later), np.mean(forward)),
        ("The commonest level so far", len(later), np.mean(commonest)),
    ]
    study.table("accuracy", "Accuracy of the SVM-RF", pd.DataFrame(rows, columns=["test", "test years", "accuracy"]))
    study.say(
        "On so few test years, some shuffle is likely to score perfectly. And emissions are computed from fuel use, "
        "so mapping a year's fuel growth to the same year's level is close to accounting, not forecast skill. "
        "`climops hindcast warning` scores the forecast."
    )


def _decade(study: Study, request: AnnualRequest) -> None:
    fit = bilstm_svm_rf.train([request], TrainingTerms())[request.origin]
    if fit is None:
        raise ClimopsError(f"This needs {bilstm_svm_rf.MIN_YEARS} years in which all fuels and CO2 are known.")
    years = fit.first_year + np.arange(10)
    ours = pd.DataFrame(fit.growth[:10], years, fit.fuels).assign(
        level=request.history.scale.level(fit.centre[:10]), source="ours"
    )
    paper = pd.DataFrame(TABLE_4, range(LAST_YEAR + 1, LAST_YEAR + 11)).assign(source="the paper")
    both = pd.concat([paper, ours]).rename_axis("year").reset_index().sort_values("year", kind="stable")
    study.table("table4", "Table 4: BiLSTM growth and level for the next decade", both[["year", "source", *TABLE_4]])
    agree = (ours.level.reindex(paper.index) == paper.level).sum()
    study.say(
        f"The levels agree in {agree} of 10 years. The paper gives no widths, window or epochs, and a network trained "
        "on forty values draws different wiggles from each start, so single years cannot be expected to match."
    )


def _stationarity(study: Study, request: AnnualRequest, fuels: list[str]) -> None:
    from statsmodels.tsa.stattools import adfuller

    series = {
        fuel: pd.Series(request.history.panels["eia"].annual_of(fuel, ["World"], request.target.years)[0]).dropna()
        for fuel in fuels
    }
    if study.has("berkeley"):
        series = {"land maximum": study.annual("berkeley", LAST_YEAR + 1)} | series
    rows = []
    for name, levels in series.items():
        for kind, values in (("level", levels), ("growth", levels.pct_change().dropna())):
            with quietly():
                rejects = {
                    terms: ", ".join(str(int(adfuller(values, lag, terms, None)[1] < 0.05)) for lag in (0, 1))
                    for terms in "nc"
                }
            paper = "1, 1" if kind == "growth" and name != "electricity" else "0, 0"
            rows.append((name, kind, paper, rejects["n"], rejects["c"]))
    table = pd.DataFrame(rows, columns=["series", "as", "the paper", "ours, no constant", "ours, with constant"])
    study.table("table5", "Table 5: ADF tests at lags 0 and 1 (1 rejects a unit root at 5%)", table)
    study.say(
        "The paper does not say whether its test has a constant. Without one, steady positive growth, as "
        "electricity's is, looks like a unit root."
    )
