"""The one hindcast loop. A live outlook is its last step, so `published` is always what `run` would issue."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from climops.forecast import Forecast
from climops.history import History
from climops.models import MODELS
from climops.models.base import Fit, Model, Task
from climops.months import december
from climops.skill import scores
from climops.skill.blend import PUBLISHED, Ledger, blend

Fits = Mapping[str, Mapping[int, Fit]]  # by model, then by origin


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

    def models(self, without: Iterable[str] = ()) -> list[Model]:
        """The members of the blend."""
        return [
            model for model in MODELS.values() if model.prior.get(self.name) and model.name not in without
        ]


@dataclass(frozen=True)
class Issue:
    """Every model's forecast at one origin, with the blend under the name `published`."""

    task: Task
    forecasts: dict[str, Forecast]
    weights: dict[str, np.ndarray]
    left_out: dict[str, str]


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
        self.ledger = Ledger(self.problem.bands)
        self.whole = self.problem.task(self.history, self.history.cut // 12 + 1)
        self.newest = (int(self.whole.last.max()) + 1) * self.whole.months - 1 if self.whole else 0

    def tasks(self, cuts: Mapping[int, int]) -> Iterator[Task]:
        """The tasks at `cuts` (month: last year to forecast), and at the Decembers that they learn from."""
        if self.whole is None:
            return
        problem = self.problem
        learnt = [
            year for year in range(problem.first_origin, max(cuts) // 12) if december(year) < self.newest
        ]
        steps = {december(year): year + problem.leads for year in learnt}
        steps |= {cut: max(last, steps.get(cut, last)) for cut, last in cuts.items()}
        drivers = {}
        if problem.driver:
            cheap = [model for model in problem.driver.models() if not model.train]
            for issue in Hindcast(problem.driver, self.history, cheap).issues(steps):
                years = range(issue.task.start, issue.task.periods.stop)
                drivers[issue.task.history.cut] = (
                    issue.forecasts[PUBLISHED].over(years).given(issue.task.observed(years))
                )
        for cut, last_year in sorted(steps.items()):
            if task := problem.task(self.history.until(cut), last_year):
                yield replace(task, driver=drivers.get(cut))

    def issues(self, cuts: Mapping[int, int]) -> Iterator[Issue]:
        for task in self.tasks(cuts):
            raw, issue = self.issue(task)
            if not issue:
                continue
            cut = task.history.cut
            if cut % 12 == 11 and cut // 12 >= self.problem.first_origin:
                self._learn(raw, issue)
            if cut in cuts:
                yield issue

    def issue(self, task: Task) -> tuple[dict[str, Forecast], Issue | None]:
        """The models' own forecasts, and the issue that the errors known so far make of them."""
        raw, left_out = {}, {}
        wanted = task.active[:, None] & (task.leads > 0)
        for model in (*self.members, *self.others):
            forecast = self._predict(model, task)
            if isinstance(forecast, str):
                left_out[model.name] = forecast
            else:
                raw[model.name] = replace(forecast, centre=np.where(wanted, forecast.centre, np.nan))
        priors = {model.name: model.prior[self.problem.name] for model in self.members if model.name in raw}
        if not priors:
            return raw, None
        issued = {name: self.ledger.widened(name, task, forecast) for name, forecast in raw.items()}
        weights = self.ledger.weights(priors, task.history.cut)
        # The members have been widened already, but a blend errs less than they do.
        raw[PUBLISHED] = blend(issued, weights, self.ledger.band(task))
        issued[PUBLISHED] = self.ledger.widened(PUBLISHED, task, raw[PUBLISHED])
        if task.estimates:
            issued[PUBLISHED] = issued[PUBLISHED].overruled(task.estimates.over(task.periods))
        return raw, Issue(task, issued, weights, left_out)

    def _predict(self, model: Model, task: Task) -> Forecast | str:
        if absent := [source for source in model.needs if not task.history.has(source)]:
            return f"there is no {absent[0]} data"
        fit: Fit = {}
        if model.train:
            origins = [origin for origin in self.fits.get(model.name, {}) if origin <= task.history.cut]
            if not origins:
                return "it has no stored fit yet (see `climops retrain`)"
            fit = self.fits[model.name][max(origins)]
        try:
            forecast = model.predict(task, fit)
        except Exception as error:  # one model must not cost the outlook; the report names it
            return f"it failed: {error!r}"
        if forecast is None or np.isnan(forecast.centre[task.active]).all():
            return "it has too little data to go on"
        return forecast

    def _learn(self, raw: dict[str, Forecast], issue: Issue) -> None:
        task, year = issue.task, issue.task.history.cut // 12
        ahead = range(12 * (year + 1) // task.months, 12 * (year + 1 + self.problem.leads) // task.months)
        task = replace(task, periods=ahead)
        raw, issued = ({name: f.over(ahead) for name, f in each.items()} for each in (raw, issue.forecasts))
        self.ledger.enter(task, raw, issued, self.observed(ahead))
        if year >= self.problem.scored_from:
            self.sums.append(self.score(task, issued))

    def observed(self, periods: range) -> np.ndarray:
        assert self.whole
        return self.whole.observed(periods)

    def score(self, task: Task, forecasts: Mapping[str, Forecast]) -> pd.DataFrame:
        """Weighted sums of every score, by model, group and years from the origin."""
        origin, rows = task.history.cut // 12, []
        scale = self.history.scale if self.problem.has_tiers else None
        groups = self.problem.groups(task)
        weights = np.array(list(groups.values()), float)
        for name, forecast in forecasts.items():
            cases = scores.cases(forecast, self.observed(forecast.periods), scale=scale)
            seen = np.isfinite(cases["mse"])
            sums = {"n": (weights > 0) @ seen.astype(float), "weight": weights @ seen}
            sums |= {score: weights @ np.where(seen, values, 0) for score, values in cases.items()}
            lead = np.array(forecast.periods) * task.months // 12 - origin
            labels = {
                "model": name,
                "group": np.repeat(list(groups), len(lead)),
                "origin": origin,
                "lead": np.tile(lead, len(groups)),
            }
            rows.append(labels | {score: values.ravel() for score, values in sums.items()})
        size = [len(row["lead"]) for row in rows]
        table = pd.DataFrame(
            {
                key: np.concatenate([np.broadcast_to(row[key], n) for row, n in zip(rows, size, strict=True)])
                for key in rows[0]
            }
        )
        table = table[table.n > 0].astype({"n": int})
        return table if task.months == 12 else table.groupby(list(labels), sort=False, as_index=False).sum()
