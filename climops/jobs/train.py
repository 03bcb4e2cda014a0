"""Training the costly models, at each origin whose inputs have changed."""

import hashlib
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from climops.core.progress import log
from climops.jobs.recipe import Recipe
from climops.models.base import Fit, Model, Task, Training
from climops.products import PRODUCTS
from climops.settings import Settings
from climops.skill.hindcast import Hindcast
from climops.store import fits
from climops.store.home import Home

CHECKPOINT_S = 300


def training_tasks(model: Model, hindcast: Hindcast, cuts: Mapping[int, int]) -> list[Task]:
    """The origins at which a model is trained. In between, its latest earlier fit is applied."""
    first = hindcast.problem.scored_from
    tasks = [task for task in hindcast.tasks(cuts) if all(task.history.has(source) for source in model.needs)]
    return [
        task
        for task in tasks
        if (task.history.cut == hindcast.history.cut or (task.history.cut // 12 - first) % model.origin_step == 0)
    ]


def inputs_of(model: Model, task: Task) -> str:
    state = hashlib.sha256(task.keys[["series", "variable"]][task.active].to_csv(index=False).encode())
    for array in model.learns_from(task):
        state.update(np.nan_to_num(np.asarray(array, float), nan=-999).tobytes())
    return f"{model.version}:{state.hexdigest()[:16]}"


def fit_now(model: Model, tasks: list[Task], terms: Training) -> dict[int, Fit]:
    """Fits by origin. Those that there was no time for are left out; one with too little data is empty."""
    assert model.train
    trained = model.train(tasks, terms) if tasks else []
    return {task.history.cut: fit for task, fit in zip(tasks, trained, strict=True) if fit is not None}


def _say_if_out_of_time(model: Model, due: list[Task], trained: Mapping[int, Fit], end: float) -> None:
    unfinished = len(trained) < len(due) or any(fit.get("unfinished") for fit in trained.values())
    if unfinished and time.monotonic() > end:
        log.info("%s has not finished training", model.name)


def fits_at(home: Home, settings: Settings, product: str, model: Model, tasks: list[Task]) -> dict[int, Fit]:
    """A fit for each task: the home's if it was made from the same inputs, or else a new one, not stored."""
    stored = {(fit.origin, fit.inputs): fit.sha256 for fit in fits.listed(home, product, model.name, model.version)}
    keys = {task.history.cut: (task.history.cut, inputs_of(model, task)) for task in tasks}
    found: dict[int, Fit] = {cut: fits.load(home, stored[key]) for cut, key in keys.items() if key in stored}
    terms = Training(time.monotonic() + settings.train_budget_s, found, settings.dask_scheduler, home.path / "cache")
    due = [task for task in tasks if task.history.cut not in found]
    trained = fit_now(model, due, terms)
    _say_if_out_of_time(model, due, trained, terms.deadline)
    return found | trained


def train(
    home: Home,
    settings: Settings,
    recipe: Recipe,
    model: Model,
    lock: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> int:
    """Train within the time budget, storing checkpoints under `lock`. Returns at how many origins."""
    product, origins = PRODUCTS[recipe.product], set()
    hindcast = Hindcast(product.problem, recipe.history(home, settings), [])
    tasks = training_tasks(model, hindcast, {recipe.cut: recipe.decade[-1] + product.years_beyond(settings)})
    inputs = {task.history.cut: inputs_of(model, task) for task in tasks}
    end = time.monotonic() + settings.train_budget_s
    while True:
        newest = {fit.origin: fit for fit in fits.listed(home, product.name, model.name, model.version)}
        done = {cut for cut, fit in newest.items() if fit.finished and fit.inputs == inputs.get(cut)}
        if not (due := [task for task in tasks if task.history.cut not in done]):
            break
        log.info("%-9straining %s at %d origins", product.name, model.name, len(due))
        earlier = {cut: fits.load(home, fit.sha256) for cut, fit in newest.items()}
        terms = Training(
            min(end, time.monotonic() + CHECKPOINT_S), earlier, settings.dask_scheduler, home.path / "cache"
        )
        trained = fit_now(model, due, terms)
        with lock():
            fits.save(home, product.name, model.name, {cut: (inputs[cut], fit) for cut, fit in trained.items()})
        origins |= set(trained)
        if not terms.deadline < time.monotonic() < end:
            _say_if_out_of_time(model, due, trained, end)
            break
    return len(origins)
