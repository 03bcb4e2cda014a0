"""The grid paper: the ConvLSTM from real inputs, fed its own output, and twenty years out."""

import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.animation import FuncAnimation, PillowWriter

from climops.core.arrays import nanmean
from climops.core.errors import ClimopsError
from climops.core.grid import Grid, thinning
from climops.core.history import History
from climops.core.periods import MONTHS_A_YEAR, Month
from climops.core.progress import bar
from climops.jobs.train import fits_for
from climops.models.papers.grid_networks import CONVLSTM
from climops.models.papers.networks.convlstm import STEPS_IN, Network, initial
from climops.models.papers.networks.trainer import NetworkFit
from climops.papers import grid_regions as regions
from climops.papers.study import Block, Study
from climops.products.grid import GridMaps
from climops.products.grid.spec import SPEC
from climops.report import maps
from climops.skill.blend import PUBLISHED
from climops.skill.hindcast import Hindcast
from climops.sources.providers.grid import snapshots
from climops.store import releases

TITLE = "Predicting climate change with an autoregressive ConvLSTM (2024)"
SOURCES = GridMaps().sources
YEARS_OUT, TEST_SNAPSHOTS, MIN_TEST_MONTHS = 20, 45, 24
REAL, FED = "from real inputs", "fed its own output"
# The paper's RMSE and MAE, on twice-monthly snapshots at 1°. Other regions appear only in its charts.
PAPER = {
    (regions.WHOLE, REAL): (4.642, 3.296), (regions.WHOLE, FED): (5.487, 3.982),
    ("South Africa", REAL): (2.222, 1.822), ("South Africa", FED): (2.998, 2.51),
    ("Northwest Asia", REAL): (6.829, 5.657), ("Northwest Asia", FED): (8.304, 6.957),
}  # fmt: skip


@dataclass(frozen=True)
class Experiment:
    """A network that learnt on the `frames` before step `split`, and is tested on the rest.

    Attributes:
        frames: Over `time, latitude, longitude`.
        rivals: Other forecasts of the test steps, by name.
        area: `[region, cell]`.
    """

    frames: xr.DataArray
    steps_a_year: int
    split: int
    fit: NetworkFit
    rivals: dict[str, np.ndarray]
    area: np.ndarray

    @property
    def truth(self) -> np.ndarray:
        return self.frames.values[self.split :]

    @cached_property
    def forecasts(self) -> dict[str, np.ndarray]:
        count = len(self.frames)
        one_step = [self.rollout(step, 1) for step in bar(range(self.split, count), "Testing")]
        return {REAL: np.concatenate(one_step), FED: self.rollout(self.split, count - self.split)} | self.rivals

    @cached_property
    def colour_limits(self) -> np.ndarray:
        return np.nanquantile(self.truth, [0.01, 0.99])

    def rollout(self, first_step: int, steps: int) -> np.ndarray:
        return Network().rollout(self.fit.weights, self.frames.values[:first_step], steps)

    def area_mean(self, frames: np.ndarray) -> np.ndarray:
        """Over the cells that have ever been observed."""
        ever_observed = np.isfinite(self.frames.values).any(axis=0)
        cells = np.where(ever_observed, frames, np.nan).reshape(len(frames), -1)
        area = np.where(np.isfinite(cells), self.area[0], np.nan)
        return nanmean(cells * area, axis=1) / nanmean(area, axis=1)


def reproduce(study: Study) -> None:
    history = study.history(GridMaps.name)
    grid, release = history.grids["grid"], releases.in_use(study.home, "grid")
    twice_monthly = snapshots(release.files, *thinning(*grid.cube.shape[1:])) if release else None
    test = _on_months(study, history) if twice_monthly is None else _as_in_the_paper(study, grid, twice_monthly)
    _describe(study, test, "simulated data" if study.home.simulated else grid.description)
    _regional_errors(study, test)
    _over_the_test(study, test)
    _last_maps(study, test)
    _twenty_years(study, test)


def _on_months(study: Study, history: History) -> Experiment:
    """The registered model's last fit that leaves two years to test, with our own forecasts of the same months."""
    loop = Hindcast(SPEC, history, SPEC.cheap_members())
    trained_at = loop.training_requests(CONVLSTM, {history.origin: history.origin.year + 1})
    early_enough = [request for request in trained_at if request.origin <= loop.newest - MIN_TEST_MONTHS]
    if not early_enough or not loop.whole:
        raise ClimopsError(
            "The grid is too short: the network needs over eight years to learn from, and two more to be tested on."
        )
    request, cells = early_enough[-1], loop.whole.cells
    fit = fits_for(study.home, study.settings, GridMaps.name, CONVLSTM, [request])[request.origin]
    test = range(request.periods.start, loop.newest + 1)
    ours = next(loop.ensembles({request.origin: loop.newest.year})).forecasts
    rivals = {
        label: ours[name].over(test).centre.T.reshape(-1, *cells.shape)
        for label, name in (("climops", PUBLISHED), ("the normal", SPEC.baseline))
    }
    coords = {
        "time": pd.to_datetime([Month(month).first_day for month in range(cells.start, test.stop)]),
        "latitude": cells.keys.lat.unique(),
        "longitude": cells.keys.lon.unique(),
    }
    frames = xr.DataArray(cells.values.T.reshape(-1, *cells.shape), coords)
    return Experiment(frames, MONTHS_A_YEAR, test.start - cells.start, fit, rivals, regions.weights(cells.keys))


def _as_in_the_paper(study: Study, grid: Grid, frames: xr.DataArray) -> Experiment:
    split, steps_a_year = len(frames) - TEST_SNAPSHOTS, 2 * MONTHS_A_YEAR
    if split < 3 * STEPS_IN:
        raise ClimopsError(f"The paper's sampling needs at least {3 * STEPS_IN + TEST_SNAPSHOTS} snapshots.")
    learnt = frames.values[:split]
    fit = Network().train(learnt, deadline=time.monotonic() + study.settings.train_budget_s)
    normal = np.array([nanmean(learnt[step % steps_a_year :: steps_a_year], 0) for step in range(split, len(frames))])
    return Experiment(frames, steps_a_year, split, fit, {"the normal": normal}, regions.weights(grid.sample.keys))


def _describe(study: Study, test: Experiment, data: str) -> None:
    _, rows, columns = test.frames.shape
    parameters = sum(weight.size for weight in initial().values())
    study.say(
        f"{'Monthly means' if test.steps_a_year == MONTHS_A_YEAR else 'Twice-monthly snapshots'} from {data}, "
        f"thinned to {rows} by {columns} cells. The network has {parameters:,} parameters (the paper prints 10,003). "
        f"It learnt up to {test.frames.indexes['time'][test.split - 1]:%Y-%m}, for {len(test.fit.log)} "
        f"epochs{'' if test.fit.finished else ', and ran out of time'}; the {len(test.truth)} later steps are the "
        "test. The paper's figures are for snapshots, which vary far more than monthly means: compare models only on "
        "the same data."
    )


def _regional_errors(study: Study, test: Experiment) -> None:
    rows = []
    for region, area in zip(regions.BOXES, test.area, strict=True):
        for model, forecast in test.forecasts.items():
            error = (forecast - test.truth).reshape(len(forecast), -1)
            weights = area * np.isfinite(error)
            if weights.sum():
                rmse = np.sqrt(np.nansum(weights * error**2) / weights.sum())
                mae = np.nansum(weights * np.abs(error)) / weights.sum()
                rows.append((region, model, rmse, mae, *PAPER.get((region, model), (np.nan, np.nan))))
    columns = ["region", "forecast", "RMSE", "MAE", "paper's RMSE", "paper's MAE"]
    study.table("errors", "Figure 3: area-weighted errors by region, °C", pd.DataFrame(rows, columns=columns))


def _over_the_test(study: Study, test: Experiment) -> None:
    when = test.frames.indexes["time"][test.split :]
    figure, (errors, means) = study.plot(1, 2)
    means.plot(when, test.area_mean(test.truth), color="black", label="observed")
    for (model, forecast), style in zip(test.forecasts.items(), ("-", "--", ":", "-."), strict=False):
        errors.plot(when, np.sqrt(test.area_mean((forecast - test.truth) ** 2)), style, label=model)
        means.plot(when, test.area_mean(forecast), style)
    errors.set_ylabel("RMSE, °C")
    means.set_ylabel("area mean, °C")
    figure.autofmt_xdate()
    figure.legend(loc="outside lower center", ncols=3)
    study.figure("Figure 1: errors and mean temperature over the test", figure)


def _last_maps(study: Study, test: Experiment) -> None:
    observed = test.frames[-1]
    figure, panels = study.plot(2, 2)
    for axes, (name, frames) in zip(panels.flat, {"observed": test.truth, **test.forecasts}.items(), strict=False):
        mesh = maps.paint(
            axes, observed.copy(data=frames[-1]).where(observed.notnull()), "viridis", *test.colour_limits
        )
        axes.set_title(name)
    figure.colorbar(mesh, ax=panels, label="°C")
    study.figure(f"Figure 2: {test.frames.indexes['time'][-1]:%Y-%m}", figure)


def _twenty_years(study: Study, test: Experiment) -> None:
    year, end = test.steps_a_year, test.frames.indexes["time"][-1]
    ahead = test.rollout(len(test.frames), YEARS_OUT * year)
    years = end.year + end.month / MONTHS_A_YEAR + np.arange(len(ahead)) / year
    path, last_observed = test.area_mean(ahead), test.area_mean(test.frames.values[-year:])
    change = path[-year:].mean() - np.nanmean(last_observed)
    observed_range = np.nanmax(last_observed) - np.nanmin(last_observed)
    rows = [("The paper", 11.0, np.nan, np.nan), ("Ours", change, np.ptp(path[-year:]), observed_range)]
    columns = ["network", "change of the area mean", "seasonal range at the end", "observed range"]
    study.table("twenty_years", "Twenty years out, °C", pd.DataFrame(rows, columns=columns))

    figure, axes = study.plot()
    axes.plot(years, path)
    axes.locator_params("x", integer=True)
    axes.set_ylabel("area mean, °C")
    study.figure("Figure 4: twenty years of the network's own output. This is not a forecast of ours", figure)
    season = year // 4
    _animate(study, test, ahead[::season], years[::season])


def _animate(study: Study, test: Experiment, frames: np.ndarray, years: np.ndarray) -> None:
    observed = test.frames[-1]
    figure, axes = study.plot()
    mesh = maps.paint(axes, observed, "viridis", *test.colour_limits)
    figure.colorbar(mesh, label="°C")
    title = axes.set_title("ConvLSTM")
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    subject = "Simulated data: the ConvLSTM's own output" if study.home.simulated else "The ConvLSTM's own output"

    def show(step: int) -> list:
        mesh.set_array(np.where(np.isfinite(observed), frames[step], np.nan))
        title.set_text(f"{subject}, {int(years[step])}")
        return []

    FuncAnimation(figure, show, len(frames)).save(study.folder / "twenty_years.gif", PillowWriter(fps=6), dpi=70)
    study.blocks.append(Block("The twenty years, season by season", image="twenty_years.gif"))
