"""The city paper: its forecasts, grid search and VAR, and a test of whether deforestation is what predicts."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from climops.core.arrays import window
from climops.core.errors import ClimopsError
from climops.core.history import History
from climops.core.periods import Month
from climops.core.progress import bar
from climops.models.papers import deforestation
from climops.models.papers.deforestation import Case, ClearedArea
from climops.models.papers.networks.batched import OneStepLstm
from climops.models.per_series import quietly
from climops.papers.study import Study, rmse

TITLE = "Forecasting worldwide temperature from Amazon deforestation"
SOURCES = ("prodes", "cities", "gistemp")
FIRST_YEAR, LAST_YEAR, TARGET_YEAR = 2001, 2021, 2030
UNITS, HELD_OUT = (16, 32, 64, 128), 4
ORIGINS, LEADS, RANDOM_SERIES = range(2004, 2020, 3), 5, 3
RESAMPLES = 2000
ASSUMED, ACTUAL, CALENDAR = "Deforestation, assumed to grow", "Deforestation, as it really went", "The calendar year"
# The paper's Table 3: mean, minimum and maximum in 2021, then in 2030.
TABLE_3 = {
    "Buenos Aires": (18.5, 14.5, 22.5, 18.39, 14.96, 23.64), "Guangzhou": (24.3, 18.8, 29.8, 25.75, 18.63, 35.26),
    "London": (11.9, 8.8, 15.0, 13.34, 10.38, 16.32), "Mexico City": (18.05, 11.9, 24.2, 19.41, 12.69, 25.24),
    "Delhi": (25.4, 18.4, 32.4, 25.75, 18.11, 33.74), "Cairo": (23.75, 18.4, 29.1, 24.19, 19.37, 30.54),
    "Istanbul": (15.65, 12.0, 19.3, 16.29, 11.97, 20.03), "Kinshasa": (26.85, 22.6, 31.1, 28.02, 23.48, 31.97),
    "Kuala Lumpur": (28.55, 24.3, 32.8, 29.35, 25.88, 34.28), "Lima": (19.35, 17.2, 21.5, 19.39, 17.08, 21.48),
    "Los Angeles": (17.3, 12.9, 21.7, 18.32, 15.42, 23.0), "Madrid": (15.05, 8.3, 21.8, 15.67, 9.0, 22.81),
    "Manila": (28.6, 25.2, 32.0, 29.45, 24.73, 33.52), "Moscow": (6.3, 2.5, 10.1, 6.15, 2.61, 10.26),
    "New York": (13.7, 8.7, 18.7, 14.3, 8.84, 18.65), "Sao Paulo": (21.0, 16.2, 25.8, 21.35, 16.48, 26.07),
    "Shanghai": (18.55, 13.7, 23.4, 18.81, 14.13, 25.68), "Sydney": (18.2, 13.5, 22.9, 17.41, 14.24, 23.92),
    "Tokyo": (16.6, 12.5, 20.7, 16.59, 12.56, 21.17), "Jakarta": (27.9, 23.7, 32.1, 28.15, 23.81, 35.43),
}  # fmt: skip


def reproduce(study: Study) -> None:
    history = study.history("cities")
    if not history.has("prodes"):
        raise ClimopsError("This needs prodes data, and there is none.")
    then = history.until(Month.december(LAST_YEAR))
    drivers = {by: driver for by in ("municipality", "state") if (driver := deforestation.cumulative(then, by))}
    if not drivers:
        raise ClimopsError(f"This needs prodes data from before {LAST_YEAR}.")
    places = " and ".join(f"{driver.places} by {by}, from {driver.first_year}" for by, driver in drivers.items())
    study.say(
        f"Deforestation series: {places}. The paper has 297 municipalities, from {FIRST_YEAR}. Its temperatures are "
        "WeatherSpark's, so levels differ; compare changes."
    )
    first = next(iter(drivers.values()))
    _table_3(study, then, drivers)
    _grid_search(study, _temperatures(then, first).loc[("World", "anomaly")].to_numpy(), first)
    _var(study, then, drivers)
    _premise(study, history)


def _temperatures(history: History, driver: ClearedArea, years: int | None = None) -> pd.DataFrame:
    """The globe and every city, for the years that follow the driver's."""
    span = range(driver.first_year + 1, driver.first_year + 1 + (years or driver.known))
    panels = history.panels["gistemp"], history.panels["cities"]
    index = pd.MultiIndex.from_frame(pd.concat([panel.keys[["series", "variable"]] for panel in panels]))
    return pd.DataFrame(
        np.concatenate([window(panel.annual, panel.start, span) for panel in panels]), index, span
    ).head(deforestation.MAX_SERIES)


def _forecast(known: pd.DataFrame, driver: ClearedArea) -> pd.DataFrame:
    known = known[known.count(axis=1) >= deforestation.MIN_YEARS]
    paths = deforestation.forecast([Case(driver, row) for row in known.to_numpy()])
    return pd.DataFrame(paths, known.index, driver.first_year + 1 + np.arange(paths.shape[1]))


def _table_3(study: Study, history: History, drivers: dict[str, ClearedArea]) -> None:
    paper = pd.DataFrame(
        [
            (city, variable, row[at], row[at + 3] - row[at])
            for city, row in TABLE_3.items()
            for at, variable in enumerate(("tmean", "tmin", "tmax"))
        ],
        columns=["series", "variable", "paper 2021", "paper change"],
    )
    table = paper.set_index(["series", "variable"])
    figure, axes = study.plot()
    for (by, driver), style in zip(drivers.items(), ("--", ":"), strict=False):
        known = _temperatures(history, driver)
        known.loc[:, : FIRST_YEAR - 1] = np.nan
        paths = _forecast(known, driver)
        table = table.join(
            pd.DataFrame({f"{by} 2021": paths[LAST_YEAR], f"{by} change": paths[TARGET_YEAR] - paths[LAST_YEAR]}),
            how="outer",
        )
        axes.plot(paths.loc[("World", "anomaly"), FIRST_YEAR:TARGET_YEAR], style, label=f"LSTM, by {by}")
    table = table.dropna(subset=table.columns[2:], how="all")
    study.table("table3", f"Table 3: {LAST_YEAR}, and the change to {TARGET_YEAR}, °C", table.reset_index())
    if len(common := table.filter(like="change").dropna()) > 2:
        study.say(
            f"Over the {len(common)} series in common, the paper's mean change is {common.iloc[:, 0].mean():+.2f} °C "
            f"and ours {common.iloc[:, 1].mean():+.2f} °C; "
            f"their correlation across series is {common.corr().iloc[0, 1]:.2f}. Our {LAST_YEAR} is the network's "
            "value, since several records end earlier."
        )
    axes.plot(study.annual("gistemp", TARGET_YEAR).loc[FIRST_YEAR:], color="black", label="observed")
    axes.axvline(LAST_YEAR + 0.5, color="grey")
    axes.set_ylabel("°C above 1951-1980")
    axes.legend()
    study.figure(
        f"Figure 8: the global mean, with deforestation growing {history.deforestation_growth:.0%} a year after "
        f"{LAST_YEAR}",
        figure,
    )


def _grid_search(study: Study, globe: np.ndarray, driver: ClearedArea) -> None:
    known = np.flatnonzero(np.isfinite(globe))
    early = np.where(np.arange(len(globe)) < known[-HELD_OUT], globe, np.nan)
    rows = []
    for units, dense in bar(list(product(UNITS, UNITS)), "Grid search"):
        paths = deforestation.forecast([Case(driver, globe), Case(driver, early)], OneStepLstm(units, dense))
        whole, part = paths[:, known] - globe[known]
        rows.append((units, dense, rmse(whole), rmse(part[-HELD_OUT:])))
    table = pd.DataFrame(
        rows, columns=["LSTM units", "dense units", "training RMSE", f"RMSE on {HELD_OUT} held-out years"]
    )
    study.table(
        "grid_search",
        "Figure 4: the grid search on the global mean, °C. The paper picks 64 and 64, by training loss",
        table,
    )


def _var(study: Study, history: History, drivers: dict[str, ClearedArea]) -> None:
    from statsmodels.tsa.api import VAR

    rows = []
    for by, driver in drivers.items():
        globe = study.annual("gistemp", LAST_YEAR).reindex(driver.first_year + np.arange(driver.known)).to_numpy()
        data = np.c_[globe, driver.values[: driver.known]][np.isfinite(globe)]
        data = data[:, data.std(axis=0) > 0]
        with quietly():
            path = VAR(data).fit(1).forecast(data[-1:], TARGET_YEAR - LAST_YEAR)[:, 0]
        rows.append((by, data.shape[1] + 1, len(data) - 1, data[-1, 0], path[-1]))
    columns = [
        "deforestation by",
        "parameters an equation",
        "years",
        f"{LAST_YEAR}, °C",
        f"VAR(1) for {TARGET_YEAR}, °C",
    ]
    study.table("var", "The VAR comparison, on the global mean", pd.DataFrame(rows, columns=columns))
    study.say("The paper drops the VAR as over-parameterised. With more parameters than years, it has no unique fit.")


def _premise(study: Study, history: History) -> None:
    """The same network and years, with other rising series in deforestation's place."""
    real = deforestation.cumulative(history)
    origins = [year for year in ORIGINS if real and deforestation.MIN_YEARS <= year - real.first_year < real.known - 1]
    if real is None or not origins:
        study.say("The deforestation record is too short to test the paper's premise.")
        return
    truth = _temperatures(history, real, len(real.values))
    truth = truth[truth.index.get_level_values("variable").isin(["anomaly", "tmean"])]
    rng = np.random.default_rng(0)
    random = {
        f"Random rising series {n + 1}": rng.exponential(size=real.values.shape).cumsum(axis=0)
        for n in range(RANDOM_SERIES)
    }
    known_in_advance = {ACTUAL: real.values, CALENDAR: np.arange(len(real.values), dtype=float)[:, None], **random}
    inputs = {ASSUMED: {origin: _assumed_after(real, origin, history.deforestation_growth) for origin in origins}}
    inputs |= {name: dict.fromkeys(origins, replace(real, values=values)) for name, values in known_in_advance.items()}
    squares = pd.DataFrame(
        {name: _mean_squares(inputs[name], truth.to_numpy()) for name in bar(inputs, "Testing the premise")}
    )

    errors = np.sqrt(squares.mean())
    resampled = np.sqrt(squares.to_numpy()[rng.integers(len(squares), size=(RESAMPLES, len(squares)))].mean(axis=1))
    resampled = pd.DataFrame(resampled, columns=squares.columns)
    ratios = resampled.div(resampled[CALENDAR], axis=0)
    low, high = ratios.quantile(0.05), ratios.quantile(0.95)
    table = pd.DataFrame({"RMSE, °C": errors, "over the calendar year's: 5%": low, "95%": high})
    cases = f"{len(truth)} mean temperatures, origins {', '.join(map(str, origins))}, leads 1-{LEADS}"
    study.table("premise", f"Does deforestation predict? {cases}", table.rename_axis("input").reset_index())
    is_better = high[[ASSUMED, ACTUAL]].min() < 1 and errors[[ASSUMED, ACTUAL]].min() < errors[list(random)].min()
    study.say(
        f"Deforestation {'does' if is_better else 'does not'} predict clearly better than both the calendar year and "
        "the random rising series (intervals resample the origins). Any series that rises with time tracks warming, "
        "so a good fit is no evidence of cause, either way."
    )


def _assumed_after(real: ClearedArea, origin: int, growth: float) -> ClearedArea:
    known = real.values[: origin - real.first_year + 1]
    years_after = np.arange(1, len(real.values) - len(known) + 1)[:, None]
    return replace(real, values=np.r_[known, known[-1] * (1 + growth) ** years_after])


def _mean_squares(inputs: dict[int, ClearedArea], truth: np.ndarray) -> pd.Series:
    """By origin, over all series of `truth` that have enough years before it and any after it."""
    cases, outcomes, origins = [], [], []
    for origin, cleared in inputs.items():
        split = origin - cleared.first_year
        for series in truth:
            past, outcome = series[:split], series[split : split + LEADS]
            if np.isfinite(past).sum() >= deforestation.MIN_YEARS and np.isfinite(outcome).any():
                cases.append(Case(cleared, past))
                outcomes.append(outcome)
                origins.append(origin)
    squares = [
        np.nanmean((path[len(case.temperatures) :][:LEADS] - outcome) ** 2)
        for path, case, outcome in zip(deforestation.forecast(cases), cases, outcomes, strict=True)
    ]
    return pd.Series(squares).groupby(origins).mean()
