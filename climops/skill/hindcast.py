"""The one hindcast loop. A live outlook is its last step, so `published` is always what `run` would issue."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from climops.core.forecast import Forecast
from climops.core.history import History
from climops.core.periods import december
from climops.models import MODELS
from climops.models.base import Model, Task
from climops.skill import scores
from climops.skill.blend import PUBLISHED, Ledger
from climops.skill.issuer import Fits, Issue, Issuer, Plausible


@dataclass(frozen=True)
class Problem:
    """What a product asks of the models.

    Attributes:
        task: The task at the end of a history, up to a year; None if no series has earned a forecast.
        first_origin: The first year from whose end errors are collected.
        scored_from: The first origin in the track record.
        leads: The years ahead that are hindcast.
        bands: The longest lead, in months, of each range that has its own weights and widths.
        baseline: The model that skill is measured against.
        groups: Named sets of series that are scored apart, as a weight for each series.
        driver: The problem whose published forecast the tasks carry.
        plausible: Where a member's forecast may enter the blend.
    """

    name: str
    task: Callable[[History, int], Task | None]
    first_origin: int
    scored_from: int
    baseline: str
    groups: Callable[[Task], dict[str, np.ndarray]]
    leads: int = 10
    bands: tuple[int, ...] = (17, 65)
    driver: "Problem | None" = None
    has_tiers: bool = False
    plausible: Plausible = lambda task, name, forecast: True

    def models(self, without: Iterable[str] = ()) -> list[Model]:
        """The members of the blend."""
        return [model for model in MODELS.values() if model.prior.get(self.name) and model.name not in without]


@dataclass
class Hindcast:
    """Steps through a history. Each December adds to the errors from which later origins learn.

    `members` make the blend; `others` are only scored. `sums` grows into the track record.
    """

    problem: Problem
    history: History
    members: Sequence[Model]
    others: Sequence[Model] = ()
    fits: Fits = field(default_factory=dict)
    sums: list[pd.DataFrame] = field(default_factory=list)

    def __post_init__(self) -> None:
        priors = {model.name: model.prior[self.problem.name] for model in self.members}
        ledger = Ledger(self.problem.bands, self.problem.leads)
        self.issuer = Issuer([*self.members, *self.others], priors, self.fits, ledger, self.problem.plausible)
        self.first_year_errors = np.zeros((2, 1))  # squared, by series: the blend's and the baseline's
        self.whole = self.problem.task(self.history, self.history.cut // 12 + 1)
        self.newest = (int(self.whole.last.max()) + 1) * self.whole.months - 1 if self.whole else 0

    def tasks(self, cuts: Mapping[int, int]) -> Iterator[Task]:
        """The tasks at `cuts` (month: last year to forecast), and at the Decembers that they learn from."""
        if self.whole is None:
            return
        problem = self.problem
        learnt = [year for year in range(problem.first_origin, max(cuts) // 12) if december(year) < self.newest]
        steps = {december(year): year + problem.leads for year in learnt}
        steps |= {cut: max(last, steps.get(cut, last)) for cut, last in cuts.items()}
        drivers = {}
        if problem.driver:
            cheap = [model for model in problem.driver.models() if not model.train]
            for issue in Hindcast(replace(problem.driver, scored_from=9999), self.history, cheap).issues(steps):
                years = range(issue.task.start, issue.task.periods.stop)
                drivers[issue.task.history.cut] = (
                    issue.forecasts[PUBLISHED].over(years).given(issue.task.observed(years))
                )
        for cut, last_year in sorted(steps.items()):
            if task := problem.task(self.history.until(cut), last_year):
                yield replace(task, driver=drivers.get(cut))

    def issues(self, cuts: Mapping[int, int]) -> Iterator[Issue]:
        for task in self.tasks(cuts):
            raw, issue = self.issuer.issue(task)
            if not issue:
                continue
            cut = task.history.cut
            if cut % 12 == 11 and cut // 12 >= self.problem.first_origin:
                self._learn(raw, issue)
            if cut in cuts:
                yield issue

    def _learn(self, raw: dict[str, Forecast], issue: Issue) -> None:
        task, year = issue.task, issue.task.history.cut // 12
        last = min(12 * (year + 1 + self.problem.leads), self.newest + 1)
        ahead = range(12 * (year + 1) // task.months, last // task.months)
        if not ahead:
            return
        task, observed = replace(task, periods=ahead), self.observed(ahead)
        raw, issued = ({name: f.over(ahead) for name, f in each.items()} for each in (raw, issue.forecasts))
        self.issuer.ledger.enter(task, raw, issued, observed)
        if year >= self.problem.scored_from:
            self.sums.append(score(self.problem, task, issued, observed))
            pair = [issued.get(name, issued[PUBLISHED]) for name in (PUBLISHED, self.problem.baseline)]
            errors = [np.nansum((each.centre - observed)[:, : 12 // task.months] ** 2, axis=1) for each in pair]
            self.first_year_errors = self.first_year_errors + np.array(errors)

    def observed(self, periods: range) -> np.ndarray:
        assert self.whole
        return self.whole.observed(periods)


def score(problem: Problem, task: Task, forecasts: Mapping[str, Forecast], observed: np.ndarray) -> pd.DataFrame:
    """Weighted sums of every score, by model, group and years from the origin."""
    origin, groups = task.history.cut // 12, problem.groups(task)
    weights = np.array(list(groups.values()), float)
    years = np.array(next(iter(forecasts.values())).periods) * task.months // 12 - origin
    leads, starts = np.unique(years, return_index=True)
    totals = []
    for forecast in forecasts.values():
        cases = scores.cases(forecast, observed, scale=task.history.scale if problem.has_tiers else None)
        seen = np.isfinite(cases["mse"])
        sums = {"n": (weights > 0) @ seen.astype(float), "weight": weights @ seen}
        sums |= {name: weights @ np.where(seen, values, 0) for name, values in cases.items()}
        totals.append(np.add.reduceat(np.stack(list(sums.values()), axis=-1), starts, axis=1))
    index = pd.MultiIndex.from_product([forecasts, groups, [origin], leads], names=["model", "group", "origin", "lead"])
    table = pd.DataFrame(np.reshape(totals, (len(index), -1)), index, list(sums)).reset_index()
    return table[table.n > 0].astype({"n": int})
