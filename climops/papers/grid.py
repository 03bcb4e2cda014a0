"""The grid paper: the ConvLSTM from real inputs, fed its own output, and twenty years out."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.animation import FuncAnimation, PillowWriter

from climops.core.errors import ClimopsError
from climops.core.grid import Field, thinned
from climops.core.history import History, nanmean
from climops.core.periods import first_day
from climops.core.progress import bar
from climops.jobs.train import fits_at, training_tasks
from climops.models.base import Fit
from climops.models.papers.grid_networks import CONVLSTM
from climops.models.papers.networks.convlstm import STEPS_IN, Network, initial
from climops.papers.study import Study
from climops.products import grid_regions as regions
from climops.products.grid import PRODUCT
from climops.report import maps
from climops.skill.blend import PUBLISHED
from climops.skill.hindcast import Hindcast
from climops.sources.providers.grid import snapshots
from climops.store import releases

TITLE = "Predicting climate change with an autoregressive ConvLSTM (2024)"
SOURCES = PRODUCT.sources
YEARS_OUT, TEST_SNAPSHOTS, MIN_TEST_MONTHS = 20, 45, 24
REAL, FED = "from real inputs", "fed its own output"
# The paper's RMSE and MAE, on twice-monthly snapshots at 1°. Other regions appear only in its charts.
PAPER = {
    (regions.WHOLE, REAL): (4.642, 3.296), (regions.WHOLE, FED): (5.487, 3.982),
    ("South Africa", REAL): (2.222, 1.822), ("South Africa", FED): (2.998, 2.51),
    ("Northwest Asia", REAL): (6.829, 5.657), ("Northwest Asia", FED): (8.304, 6.957),
}  # fmt: skip


def reproduce(study: Study) -> None:
    history = study.history("grid")
    grid = history.panels["grid"]
    assert isinstance(grid, Field)
    twice_monthly = snapshots(
        releases.files(study.home, releases.in_use(study.home)["grid"]), *thinned(*grid.cube.shape[1:])
    )
    frames, split, fit, rivals = (
        _monthly(study, history, grid) if twice_monthly is None else _as_in_the_paper(study, twice_monthly)
    )
    network, values, per_year = Network(), frames.values, 12 if twice_monthly is None else 24
    when = frames.indexes["time"]
    study.say(
        f"{'Monthly means' if per_year == 12 else 'Twice-monthly snapshots'} from "
        f"{'simulated data' if study.home.simulated else grid.origin}, thinned to {values.shape[1]} by "
        f"{values.shape[2]} cells. The network has {sum(w.size for w in initial().values()):,} parameters (the paper "
        f"prints 10,003). It learnt up to {when[split - 1]:%Y-%m}, for {len(fit['log'])} "
        f"epochs{', and ran out of time' if fit['unfinished'] else ''}; the {len(values) - split} later steps are the "
        "test. The paper's figures are for snapshots, which vary far more than monthly means: compare models only on "
        "the same data."
    )
    one_step = np.concatenate(
        [network.rollout(fit, values[:step], 1) for step in bar(range(split, len(values)), "Testing")]
    )
    forecasts = {REAL: one_step, FED: network.rollout(fit, values[:split], len(values) - split)} | rivals
    area, truth = regions.weights(grid.keys), values[split:]
    rows = []
    for name, weights in zip(regions.BOXES, area, strict=True):
        for model, forecast in forecasts.items():
            error = (forecast - truth).reshape(len(truth), -1)
            if (counted := weights * np.isfinite(error)).sum():
                scores = [np.nansum(counted * each) / counted.sum() for each in (error**2, np.abs(error))]
                rows.append((name, model, np.sqrt(scores[0]), scores[1], *PAPER.get((name, model), (np.nan, np.nan))))
    study.table(
        "errors",
        "Figure 3: area-weighted errors by region, °C",
        pd.DataFrame(rows, columns=["region", "forecast", "RMSE", "MAE", "paper's RMSE", "paper's MAE"]),
    )

    def mean(maps_: np.ndarray) -> np.ndarray:
        flat = np.where(np.isfinite(values).any(axis=0), maps_, np.nan).reshape(len(maps_), -1)
        return nanmean(flat * area[0], 1) / nanmean(flat * 0 + area[0], 1)

    figure, (left, right) = study.plot(1, 2)
    right.plot(when[split:], mean(truth), color="black", label="observed")
    for (model, forecast), style in zip(forecasts.items(), ("-", "--", ":", "-."), strict=False):
        left.plot(when[split:], np.sqrt(mean((forecast - truth) ** 2)), style, label=model)
        right.plot(when[split:], mean(forecast), style)
    left.set_ylabel("RMSE, °C")
    right.set_ylabel("area mean, °C")
    figure.autofmt_xdate()
    figure.legend(loc="outside lower center", ncols=3)
    study.figure("Figure 1: errors and mean temperature over the test", figure)

    figure, panels = study.plot(2, 2)
    limits = np.nanquantile(truth, [0.01, 0.99])
    last = {"observed": truth, **forecasts}
    for axes, (name, each) in zip(panels.flat, last.items(), strict=False):
        mesh = maps.paint(
            axes, frames[-1].copy(data=np.where(np.isfinite(truth[-1]), each[-1], np.nan)), "viridis", *limits
        )
        axes.set_title(name)
    figure.colorbar(mesh, ax=panels, label="°C")
    study.figure(f"Figure 2: {when[-1]:%Y-%m}", figure)

    ahead = network.rollout(fit, values, YEARS_OUT * per_year)
    path, years = mean(ahead), when[-1].year + (when[-1].month + np.arange(len(ahead)) * 12 / per_year) / 12
    before = mean(values[-per_year:])
    summary = [
        ("The paper", 11.0, np.nan, np.nan),
        (
            "Ours",
            path[-per_year:].mean() - np.nanmean(before),
            np.ptp(path[-per_year:]),
            np.nanmax(before) - np.nanmin(before),
        ),
    ]
    study.table(
        "twenty_years",
        "Twenty years out, °C",
        pd.DataFrame(
            summary, columns=["network", "change of the area mean", "seasonal range at the end", "observed range"]
        ),
    )
    figure, axes = study.plot()
    axes.plot(years, path)
    axes.locator_params("x", integer=True)
    axes.set_ylabel("area mean, °C")
    study.figure("Figure 4: twenty years of the network's own output. This is not a forecast of ours", figure)
    _animate(study, frames[-1], ahead[:: per_year // 4], years[:: per_year // 4], limits)


def _monthly(study: Study, history: History, grid: Field) -> tuple[xr.DataArray, int, Fit, dict[str, np.ndarray]]:
    """The frames, where the test starts, the network, and our own forecasts of the same months."""
    loop = Hindcast(PRODUCT.problem, history, [model for model in PRODUCT.problem.models() if not model.train])
    tasks = [
        task
        for task in training_tasks(CONVLSTM, loop, {history.cut: history.cut // 12 + 1})
        if task.history.cut <= loop.newest - MIN_TEST_MONTHS
    ]
    if not tasks or not loop.whole:
        raise ClimopsError(
            "The grid is too short: the network needs over eight years to learn from, and two more to be tested on."
        )
    cut, whole = tasks[-1].history.cut, loop.whole
    fit = fits_at(study.home, study.settings, "grid", CONVLSTM, tasks[-1:])[cut]
    test = range(tasks[-1].periods.start, loop.newest + 1)
    issue = next(replace(loop).issues({cut: loop.newest // 12}))
    rivals = {
        label: issue.forecasts[name].over(test).centre.T.reshape(-1, *grid.sample_shape)
        for label, name in (("climops", PUBLISHED), ("the normal", "climatology"))
    }
    coords = {
        "time": pd.to_datetime([first_day(month) for month in range(whole.start, loop.newest + 1)]),
        "latitude": grid.keys.lat.unique(),
        "longitude": grid.keys.lon.unique(),
    }
    return (xr.DataArray(whole.values.T.reshape(-1, *grid.sample_shape), coords), test.start - whole.start, fit, rivals)


def _as_in_the_paper(study: Study, frames: xr.DataArray) -> tuple[xr.DataArray, int, Fit, dict[str, np.ndarray]]:
    split = len(frames) - TEST_SNAPSHOTS
    if split < 3 * STEPS_IN:
        raise ClimopsError(f"The paper's sampling needs at least {3 * STEPS_IN + TEST_SNAPSHOTS} snapshots.")
    fit = Network().train(frames.values[:split], deadline=time.monotonic() + study.settings.train_budget_s)
    normal = np.array([nanmean(frames.values[step % 24 : split : 24], 0) for step in range(split, len(frames))])
    return frames, split, fit, {"the normal": normal}


def _animate(study: Study, like: xr.DataArray, frames: np.ndarray, years: np.ndarray, limits: np.ndarray) -> None:
    figure, axes = study.plot()
    mesh = maps.paint(axes, like, "viridis", *limits)
    figure.colorbar(mesh, label="°C")
    title = axes.set_title("ConvLSTM")
    figure.draw_without_rendering()
    figure.set_layout_engine("none")

    def show(step: int) -> list:
        mesh.set_array(np.where(np.isfinite(like), frames[step], np.nan))
        title.set_text(f"{'Simulated data: ' * study.home.simulated}the ConvLSTM's own output, {int(years[step])}")
        return []

    FuncAnimation(figure, show, len(frames)).save(study.folder / "twenty_years.gif", PillowWriter(fps=6), dpi=70)
    study.blocks.append(("image", "The twenty years, season by season", "twenty_years.gif"))
