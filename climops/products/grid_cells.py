"""From the sample's forecast to every cell's, a few latitudes at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from climops.core.cluster import spread
from climops.core.forecast import window
from climops.core.grid import Field
from climops.core.history import History, Panel
from climops.models.base import Task
from climops.models.ours import seasonal
from climops.skill.hindcast import Hindcast
from climops.skill.issuer import Issue

CHUNK_CELLS = 4000
MIN_YEARS = 8


def long_enough(values: np.ndarray, start: int) -> np.ndarray:
    """The cells with eight of each calendar month in the last 30 years."""
    recent = values[:, -360:]
    return (
        np.isfinite(seasonal.by_month(recent, start + values.shape[1] - recent.shape[1])).sum(axis=1).min(axis=1)
        >= MIN_YEARS
    )


def every_cell(
    loop: Hindcast,
    issue: Issue,
    digest: Callable[[Task, Issue | None, np.ndarray], Any],
    scheduler: str | None,
    *,
    with_outcomes: bool = False,
) -> Iterator[tuple[slice, Any]]:
    """`digest(task, issue, outcomes)` of each band of latitudes. A band that is all masked has no issue."""
    sample, grid = issue.task, issue.task.target
    assert isinstance(grid, Field)
    height = max(1, CHUNK_CELLS // len(grid.longitude))
    bands = [slice(row, row + height) for row in range(0, len(grid.latitude), height)]
    bare = History(sample.history.cut, {})
    issuer = replace(
        loop.issuer, fits={name: {0: {"applied": np.empty(0)}} for name in issue.forecasts}
    )  # the sample has applied them

    def jobs() -> Iterator[tuple[Task, np.ndarray]]:
        for band in bands:
            keys, values, start = grid.cells(band, sample.periods.start - 1, 12 * seasonal.YEARS_USED)
            later = (
                grid.cells(band, sample.periods[-1], len(sample.periods))[1:] if with_outcomes else (values[:, :0], 0)
            )
            target = Panel(keys, start // 12, values[:, :0], values[:, :0])
            task = replace(
                sample, history=bare, target=target, values=values, start=start, active=long_enough(values, start)
            )
            yield task, window(*later, sample.periods)

    def work(job: tuple[Task, np.ndarray]) -> Any:
        task, outcomes = job
        found = issuer.issue(task)[1] if task.active.any() else None
        if found and (lost := found.left_out.keys() - issue_left_out):
            raise RuntimeError(f"{min(lost)} worked on the sample, but {found.left_out[min(lost)]}")
        return digest(task, found, outcomes)

    issue_left_out = set(issue.left_out)
    return zip(bands, spread(work, jobs(), scheduler), strict=True)
