"""Retrain: refit the costly models where their inputs changed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from climops.core.errors import ClimopsError
from climops.jobs import ingest
from climops.jobs.recipe import LacksSourceError, Recipe
from climops.jobs.run import Step, known_names, open_home
from climops.jobs.train import train
from climops.models import MODELS
from climops.models.papers.tier_clusters import cluster
from climops.products import PRODUCTS
from climops.settings import Settings
from climops.sources import SOURCES
from climops.store import scales
from climops.store.home import Home


@dataclass
class Retrained:
    """`trained` counts the origins refitted, by product and model. `scale` is what k-means would now choose."""

    trained: dict[str, dict[str, int]] = field(default_factory=dict)
    scale: dict[str, Any] | None = None
    failures: list[str] = field(default_factory=list)


def retrain(
    settings: Settings,
    *,
    sample: bool = False,
    folder: Path | str | None = None,
    only: Sequence[str] = (),
    models: Sequence[str] = (),
    as_of: date | None = None,
    step: Step = lambda name, function: function,
) -> Retrained:
    """Train on the releases in the home, after reading `folder` or the sample if given.

    The next `run` applies the fits, hindcasts with them, and reweights the blend.
    """
    folder, day, result = Path(folder) if folder else None, as_of or date.today(), Retrained()
    known_names(models, [name for name, model in MODELS.items() if model.train], "costly model")
    home = open_home(settings, sample=sample, folder=folder, only=only, as_of=as_of)
    if sample or folder:
        with home.writing(settings.lock_wait_s), ingest.input_folder(settings, folder, sample, day) as inputs:
            for source in SOURCES:
                step(f"pull {source}", ingest.update)(home, settings, source, inputs, day)
    for name in only or PRODUCTS:
        try:
            recipe = Recipe.for_date(home, settings, name, day)
        except LacksSourceError as error:
            result.failures += [f"{name} was asked for, but {error}."] * bool(only)
            continue
        result.trained[name] = {}
        for model in PRODUCTS[name].problem.models(settings.without_models):
            if model.train and model.name in (models or MODELS):
                try:
                    job = step(f"train {model.name} for {name}", train)
                    result.trained[name][model.name] = job(
                        home, settings, recipe, model, lambda: home.writing(settings.lock_wait_s)
                    )
                except Exception as error:  # one model must not stop the others
                    result.failures.append(f"Training {model.name} for {name} failed: {settings.redact(repr(error))}.")
        if name == "warning":
            result.scale = _propose_scale(home, settings, recipe)
    if not result.trained and not result.failures:
        raise ClimopsError(f"{home.path} holds no data to train on. Run `climops run` first.")
    return result


def _propose_scale(home: Home, settings: Settings, recipe: Recipe) -> dict[str, Any]:
    clusters, current = (cluster(recipe.history(home, settings).panels["growth"].annual[0]), scales.in_force(home))
    proposal = {"low": clusters.scale.low, "high": clusters.scale.high, "silhouette": clusters.silhouette}
    home.set_fact("proposed scale", json.dumps(proposal))
    return proposal | {"in_force": [current.low, current.high]}
