"""Training the costly models, at each origin whose inputs have changed."""

import hashlib
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from climops.jobs.recipe import Recipe
from climops.models.base import Fit, Model, Task, Training
from climops.products import PRODUCTS
from climops.progress import log
from climops.settings import Settings
from climops.skill.hindcast import Hindcast
from climops.store import fits
from climops.store.home import Home


def training_tasks(model: Model, hindcast: Hindcast, cuts: Mapping[int, int]) -> list[Task]:
    """The origins at which a model is trained. In between, its latest earlier fit is applied."""
    first = hindcast.problem.scored_from
    return [
        task
        for task in hindcast.tasks(cuts)
        if all(task.history.has(source) for source in model.needs)
        and (task.history.cut == max(cuts) or (task.history.cut // 12 - first) % model.origin_step == 0)
    ]


def inputs_of(model: Model, task: Task) -> str:
    state = hashlib.sha256(task.keys[["series", "variable"]][task.active].to_csv(index=False).encode())
    for array in model.learns_from(task):
        state.update(np.nan_to_num(np.asarray(array, float), nan=-999).tobytes())
    return f"{model.version}:{state.hexdigest()[:16]}"


def fit_now(
    model: Model, tasks: list[Task], settings: Settings, earlier: Mapping[int, Fit] | None = None
) -> dict[int, Fit]:
    assert model.train
    terms = Training(time.monotonic() + settings.train_budget_s, earlier or {}, settings.dask_scheduler)
    trained = model.train(tasks, terms) if tasks else []
    return {task.history.cut: fit for task, fit in zip(tasks, trained, strict=True) if fit}


def train(
    home: Home,
    settings: Settings,
    recipe: Recipe,
    models: Iterable[Model],
    lock: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> dict[str, int]:
    """Store new fits, holding `lock` only to do so. Returns how many origins each model was trained at."""
    product, counts = PRODUCTS[recipe.product], {}
    hindcast = Hindcast(product.problem, recipe.history(home, settings), [])
    for model in models:
        stored = [
            fit
            for fit in fits.listed(home, product.name, model.name)
            if fit.inputs.startswith(f"{model.version}:")
        ]
        newest = {fit.origin: fit for fit in stored}
        tasks = training_tasks(
            model, hindcast, {recipe.cut: recipe.decade[-1] + product.years_beyond(settings)}
        )
        inputs = {task.history.cut: inputs_of(model, task) for task in tasks}
        done = {cut for cut, fit in newest.items() if fit.finished and fit.inputs == inputs.get(cut)}
        if due := [task for task in tasks if task.history.cut not in done]:
            log.info("%-9straining %s at %d origins", product.name, model.name, len(due))
            trained = fit_now(
                model, due, settings, {cut: fits.load(home, fit.sha256) for cut, fit in newest.items()}
            )
            with lock():
                fits.save(
                    home, product.name, model.name, {cut: (inputs[cut], fit) for cut, fit in trained.items()}
                )
        counts[model.name] = len(trained) if due else 0
    return counts
