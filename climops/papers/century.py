"""Yang and Li (2024), the temperature half: BiLSTM against SARIMA, the century outlook, and its sensitivity."""

from dataclasses import replace

import numpy as np
import pandas as pd

from climops.models.papers import bilstm, sarima
from climops.models.papers.transforms import compounded, growth_rates
from climops.models.per_series import quietly
from climops.papers.study import Study, rmse

TITLE = "Yang and Li (2024): a century of land maximum temperature"
SOURCES = ("berkeley",)
LAST_YEAR, TEST_YEARS, CENTURY, SEEDS = 2022, 5, 100, 5
HINDCAST_LEADS = (100, 80, 60, 40, 20)
CHANGES = np.arange(-20, 21, 5)


def reproduce(study: Study) -> None:
    levels = study.annual("berkeley", LAST_YEAR)
    rates = growth_rates(levels.to_numpy())
    study.say(
        f"Berkeley Earth's absolute land maximum, whole years {levels.index[0]}-{levels.index[-1]}. The paper counts "
        f"the part year {LAST_YEAR} too."
    )
    held_out = [TEST_YEARS, 0, *(lead for lead in HINDCAST_LEADS if len(rates) - lead > 40)]
    series = [rates[: len(rates) - count] for count in held_out for _ in range(SEEDS)]
    seeds = [seed for _ in held_out for seed in range(SEEDS)]
    paths = bilstm.continue_rates(series, CENTURY, [bilstm.WIDE], seeds).reshape(len(held_out), SEEDS, -1)
    _table_1(study, rates, paths[0, :, :TEST_YEARS])
    _outlook(study, levels, compounded(levels.iloc[-1], paths[1]))
    rows = []
    for lead, path in zip(held_out[2:], paths[2:], strict=True):
        past, truth = levels.iloc[:-lead], levels.iloc[-lead:]
        line = np.polyval(np.polyfit(past.index[-30:], past.iloc[-30:], 1), truth.index)
        network = compounded(past.iloc[-1], path[:, :lead]) - truth.to_numpy()
        rows.append(
            (past.index[-1], lead, rmse(network, 1).mean(), rmse(line - truth), rmse(past.iloc[-30:].mean() - truth))
        )
    columns = ["origin", "years ahead", f"BiLSTM, mean of {SEEDS} seeds", "30-year trend", "30-year normal"]
    study.table("hindcasts", "The same extrapolation from past origins: RMSE, °C", pd.DataFrame(rows, columns=columns))
    _sensitivity(study, rates)


def _table_1(study: Study, rates: np.ndarray, networks: np.ndarray) -> None:
    training, truth = rates[:-TEST_YEARS], rates[-TEST_YEARS:]
    with quietly():
        fit = sarima.search(training)
        seasonal = sarima.continue_rates(training, fit, TEST_YEARS)
    p, q, big_p, big_q, period = fit[:5].astype(int)
    errors = {
        f"BiLSTM, mean of {SEEDS} seeds": networks - truth,
        f"SARIMA({p},0,{q})({big_p},0,{big_q})[{period}]": [seasonal - truth],
        "Mean growth so far": [training.mean() - truth],
    }
    rows = [("The paper's BiLSTM", 0.0056, 0.0, 0.0064), ("The paper's SARIMA(4,0,4)(4,0,4)[5]", 0.006, 0.0001, 0.0071)]
    rows += [(name, np.abs(each).mean(), np.square(each).mean(), rmse(each, 1).mean()) for name, each in errors.items()]
    study.table(
        "table1",
        "Table 1: errors in growth rate over the last five years",
        pd.DataFrame(rows, columns=["model", "MAE", "MSE", "RMSE"]),
    )
    spread = rmse(networks - truth, 1)
    study.say(
        "Ours are one to five steps ahead; the paper does not say. Seeds alone move the BiLSTM's RMSE from "
        f"{spread.min():.4f} to {spread.max():.4f}; the paper's gap between its two models is 0.0007. Our order "
        "search moves one order at a time, within the paper's limits."
    )


def _outlook(study: Study, levels: pd.Series, paths: np.ndarray) -> None:
    years, last = levels.index[-1] + 1 + np.arange(CENTURY), levels.iloc[-CENTURY:]
    rows = [
        ("The paper, past century", 14.3967, 15.27, 13.837),
        ("Observed, past century", last.mean(), last.max(), last.min()),
    ]
    rows += [("The paper, next century", 15.7569, 16.827, 14.9791)]
    rows += [
        (f"BiLSTM, next century, seed {seed}", path.mean(), path.max(), path.min()) for seed, path in enumerate(paths)
    ]
    study.table(
        "century", "Land maximum temperature, °C", pd.DataFrame(rows, columns=["series", "mean", "highest", "lowest"])
    )
    study.say(
        "If the paper's past century differs from the observed one, its series is not quite this one, and its errors "
        "are not comparable."
    )
    figure, axes = study.plot()
    axes.plot(levels, color="black", label="observed")
    axes.plot(
        years, paths.T, linewidth=0.8, linestyle="--", label=[f"BiLSTM, seed {seed}" for seed in range(len(paths))]
    )
    axes.set_ylabel("°C")
    axes.legend()
    study.figure("Figure 3: the paper's extrapolation", figure)
    study.say(
        "This is an extrapolation, not a forecast of ours: it knows nothing of emissions, and a tiny bias in growth "
        "compounds for a hundred years."
    )


def _sensitivity(study: Study, rates: np.ndarray) -> None:
    base = bilstm.WIDE.widths
    widest = tuple(round(1.2 * width) for width in base)
    cases = [(layer, change) for layer in range(len(base)) for change in CHANGES]
    networks = []
    for layer, change in cases:
        alive = list(base)
        alive[layer] = round(base[layer] * (1 + change / 100))
        networks.append(replace(bilstm.WIDE, widths=widest, alive=tuple(alive)))
    paths = bilstm.continue_rates([rates[:-TEST_YEARS]] * len(cases), TEST_YEARS, networks)
    errors = rmse(paths - rates[-TEST_YEARS:], 1)
    table = pd.DataFrame(errors.reshape(len(base), -1).T, CHANGES, ["H1", "H2", "H3"])
    study.table(
        "sensitivity", "Figure 6: test RMSE as one layer's width changes", table.rename_axis("change, %").reset_index()
    )
    figure, axes = study.plot()
    table.plot(ax=axes, style=["o-", "s--", "^:"], xlabel="change in width, %", ylabel="RMSE of growth rate")
    study.figure("Figure 6: sensitivity to width. The paper's best is 0.0059", figure)
