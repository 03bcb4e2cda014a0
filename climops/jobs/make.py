"""Make one product from its recipe."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from climops.core.errors import ClimopsError
from climops.jobs.recipe import Recipe
from climops.products import PRODUCTS
from climops.products.base import Order
from climops.settings import Settings
from climops.skill import scores
from climops.skill.blend import PUBLISHED
from climops.skill.hindcast import Hindcast
from climops.store.home import Home


def make(home: Home, settings: Settings, recipe: Recipe, folder: Path) -> dict[str, Any]:
    """Write the product's files into the new `folder`, and return its part of `outlook.json`."""
    product, settings = PRODUCTS[recipe.product], recipe.own_settings(settings)
    problem = product.problem
    members = problem.models(settings.without_models)
    hindcast = Hindcast(problem, recipe.history(home, settings), members, fits=recipe.stored_fits(home))
    issues = list(hindcast.issues({recipe.cut: recipe.decade[-1] + product.years_beyond(settings)}))
    if not issues:
        raise ClimopsError("no series has a record that is long and recent enough")
    folder.mkdir(parents=True)
    order = Order(recipe.decade, settings, folder, home.simulated)
    headline = product.write(hindcast, issues[0], order)
    skill: dict[str, Any] = {"baseline": problem.baseline, "origins": None, "models": [], "leads": []}
    if hindcast.sums and len(sums := pd.concat(hindcast.sums)):
        by_lead = scores.summarise(sums, ["group", "model", "lead"], baseline=problem.baseline)
        order.write(f"{product.name}_skill.csv", by_lead)
        skill["origins"] = [sums.origin.min(), sums.origin.max()]
        skill["models"] = scores.summarise(
            sums[sums.lead <= 10], ["group", "model"], baseline=problem.baseline
        ).to_dict("records")
        skill["leads"] = by_lead[by_lead.model == PUBLISHED].to_dict("records")
    return {
        "key": recipe.key,
        "recipe": asdict(recipe),
        "files": sorted(path.name for path in folder.iterdir()),
        "headline": headline,
        "weights": {name: list(weights) for name, weights in issues[0].weights.items()},
        "models_left_out": issues[0].left_out,
        "skill": skill,
    }
