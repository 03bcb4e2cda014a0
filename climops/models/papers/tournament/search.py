"""The random search: every algorithm and preparation, at every split, cached so that it can resume."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from climops.core.cluster import spread
from climops.core.hashing import file_hash, short_hash
from climops.core.progress import bar, log
from climops.models.papers import transforms
from climops.models.papers.tournament import algorithms
from climops.models.papers.tournament.algorithms import REGRESSION, TIME_SERIES, Algorithm
from climops.models.papers.transforms import PREPARATIONS, Preparation

ALGORITHMS = {(algorithm.family, algorithm.code): algorithm for algorithm in (*TIME_SERIES, *REGRESSION)}


@dataclass(frozen=True)
class Entry:
    family: str
    code: str
    preparation: Preparation
    choices: tuple[tuple[str, Any], ...]


@dataclass
class Results:
    """Each entry's forecasts by split. A split is the number of values that it was trained on."""

    values: np.ndarray
    forecasts: dict[Entry, dict[int, np.ndarray]] = field(default_factory=dict)
    failures: dict[tuple[str, str], str] = field(default_factory=dict)

    def misses(self, entry: Entry, split: int, steps: int) -> np.ndarray:
        return self.forecasts[entry][split][:steps] - self.values[split : split + steps]

    def error(self, entry: Entry, splits: Sequence[int], steps: int) -> float:
        """The mean over the splits of the RMSE."""
        return float(np.mean([np.sqrt(np.mean(self.misses(entry, split, steps) ** 2)) for split in splits]))


def forecast(
    entry: Entry, values: np.ndarray, split: int, steps: int, learnt: transforms.Transform | None = None
) -> np.ndarray:
    """`steps` values after the first `split`. Only a regression sees later values, as its lags."""
    algorithm = ALGORITHMS[entry.family, entry.code]
    choices, preparation = dict(entry.choices), entry.preparation
    estimator = algorithm.estimator
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        prepare, undo = learnt or preparation.learn(values[:split])
        if algorithm.ahead:
            path = undo(np.asarray(algorithm.ahead(estimator, prepare(values[:split]), steps, **choices), float))
            return values[split - 1] + path.cumsum() if preparation.differenced else path
        seen = values[: split + steps]
        x, y = transforms.windows(prepare(seen), choices.pop("window"))
        later = len(seen) - split
        path = undo(estimator(**choices).fit(x[:-later], y[:-later]).predict(x[-later:]).astype(float))
        return seen[split - 1 : -1] + path if preparation.differenced else path


def contest(
    values: np.ndarray, splits: Sequence[int], steps: int, draws: int, job: tuple[str, str, Preparation]
) -> Results:
    """One algorithm under one preparation. A candidate that fails is noted, and the rest go on."""
    import sklearn
    from sklearn.model_selection import ParameterSampler

    family, code, preparation = job
    results = Results(values)
    learnt = {split: preparation.learn(values[:split]) for split in splits}
    space = {name: list(values) for name, values in ALGORITHMS[family, code].space.items()}
    with warnings.catch_warnings(action="ignore"):  # a space may be smaller than `draws`
        candidates = list(ParameterSampler(space, draws, random_state=0))
    for choices in candidates:
        entry = Entry(family, code, preparation, tuple(sorted(choices.items())))
        try:
            with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
                paths = {split: forecast(entry, values, split, steps, learnt[split]) for split in splits}
            if not all((np.abs(path) < 1e6).all() for path in paths.values()):
                raise ValueError("its forecast is not finite")
            results.forecasts[entry] = paths
        except ModuleNotFoundError as error:
            results.failures[family, code] = f"{error.name} is not installed; it comes with the `tournament` extra"
        except Exception as error:
            results.failures[family, code] = f"{type(error).__name__}: {str(error)[:200]}"
    return results


def run(
    values: np.ndarray,
    entrants: Sequence[Algorithm],
    splits: Sequence[int],
    steps: int,
    draws: int,
    scheduler: str | None = None,
    cache: Path | None = None,
    preparations: Sequence[Preparation] = PREPARATIONS,
) -> Results:
    jobs = [(algorithm.family, algorithm.code, preparation) for algorithm in entrants for preparation in preparations]
    code = [file_hash(Path(str(file))) for file in (__file__, algorithms.__file__, transforms.__file__)]
    terms = short_hash([values.tolist(), list(splits), steps, draws, code])
    remembered = joblib.Memory(cache, verbose=0).cache(_remembered, ignore=["results"])
    found = {job: remembered(terms, job, None) for job in jobs if remembered.check_call_in_cache(terms, job, None)}
    due = [job for job in jobs if job not in found]
    outcomes = spread(partial(contest, values, splits, steps, draws), due, scheduler, processes=True) if due else []
    for job, outcome in zip(due, bar(outcomes, "Tournament", len(due)), strict=True):
        found[job] = remembered(terms, job, outcome) if outcome.forecasts else outcome
    results = Results(values)
    for job in jobs:
        results.forecasts |= found[job].forecasts
        results.failures |= found[job].failures
    if absent := sorted({code for family, code in results.failures} - {entry.code for entry in results.forecasts}):
        log.info("The tournament went on without %s", ", ".join(absent))
    return results


def _remembered(terms: str, job: object, results: Results) -> Results:
    """Results are computed on workers, which share no disk with us, and cached here."""
    return results
