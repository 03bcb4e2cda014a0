"""Scoring a hindcast's issues and writing them down: a CSV table, or NetCDF for the grid."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from climops.core.csv_files import write_csv
from climops.core.forecast import window
from climops.core.grid import Field
from climops.core.progress import bar, log
from climops.models.base import Task
from climops.products import PRODUCTS, grid_file
from climops.products.grid_cells import every_cell
from climops.skill.hindcast import Hindcast, score
from climops.skill.issuer import Issue


@dataclass(frozen=True)
class Output:
    """Both ways of writing yield the weighted sums of scores of each origin."""

    loop: Hindcast
    cuts: Mapping[int, int]
    models: Sequence[str]
    path: Path | None
    simulated: bool

    def _issues(self) -> Iterator[tuple[Issue, range]]:
        absent: dict[str, str] = {}
        for issue in bar(self.loop.issues(self.cuts), "Hindcasting", len(self.cuts)):
            task, cut = issue.task, issue.task.history.cut
            absent |= {name: why for name, why in issue.left_out.items() if name in self.models}
            yield issue, range((cut + 1) // task.months, 12 * (self.cuts[cut] + 1) // task.months)
        for name, why in absent.items():
            log.info("%s is missing from some origins: %s", name, why)

    def table(self) -> Iterator[pd.DataFrame]:
        problem, rows_of = self.loop.problem, PRODUCTS[self.loop.problem.name].table
        assert rows_of
        with self.path.open("w", encoding="utf-8") if self.path else nullcontext() as stream:
            for issue, periods in self._issues():
                task, cut = issue.task, issue.task.history.cut
                forecasts = {name: forecast.over(periods) for name, forecast in issue.forecasts.items()}
                yield score(problem, task, forecasts, self.loop.observed(periods))
                for name in self.models:
                    if stream and name in forecasts:
                        rows = rows_of(task, forecasts[name])
                        rows = rows.assign(
                            model=name, origin=cut // 12, origin_month=cut % 12 + 1, lead=rows.year - cut // 12
                        )
                        write_csv(
                            rows.assign(data="simulated") if self.simulated else rows, stream, header=not stream.tell()
                        )

    def maps(self, scheduler: str | None) -> Iterator[pd.DataFrame]:
        grid, cuts = self.loop.history.panels["grid"], sorted(self.cuts)
        assert isinstance(grid, Field)
        problem, columns, shown = self.loop.problem, len(grid.longitude), self.models if self.path else []
        leads = np.arange(1, 12 * (self.cuts[cuts[0]] + 1) - cuts[0])
        dims = {"model": len(self.models), "origin": len(cuts), "lead": len(leads)}
        with (
            grid_file.create(self.path, grid, dims, self.simulated, coordinates="time")
            if self.path
            else nullcontext() as file
        ):
            if file is not None:
                grid_file.add(file, "model", ["model"], self.models)
                grid_file.add(file, "origin", ["origin"], np.array(cuts, "int32") // 12, long_name="origin year")
                grid_file.add(file, "lead", ["lead"], leads.astype("int32"), long_name="months after the origin")
                grid_file.add(
                    file,
                    "time",
                    ["origin", "lead"],
                    [grid_file.days(list(cut + leads)) for cut in cuts],
                    **grid_file.TIME,
                )
            for issue, periods in self._issues():

                def digest(
                    task: Task, found: Issue | None, outcomes: np.ndarray, periods: range = periods
                ) -> tuple[pd.DataFrame, list[np.ndarray]]:
                    forecasts = {name: f.over(periods) for name, f in found.forecasts.items()} if found else {}
                    outcomes = window(outcomes, task.periods.start, periods)
                    maps = [grid_file.maps(forecasts.get(name), outcomes.shape, columns) for name in shown]
                    return score(problem, task, forecasts, outcomes) if found else pd.DataFrame(), maps

                for band, (sums, maps) in every_cell(self.loop, issue, digest, scheduler, with_outcomes=True):
                    yield sums
                    for model, values in enumerate(maps):
                        assert file is not None
                        for name, each in zip(grid_file.NAMES, values, strict=True):
                            file[name][model, cuts.index(issue.task.history.cut), :, band] = each
