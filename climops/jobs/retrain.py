"""Retrain: refit the costly models where their inputs changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from typing import TypedDict

from climops.core.errors import ClimopsError, require_known
from climops.core.outlook import Provenance
from climops.jobs import ingest, inputs, provenance
from climops.jobs.homes import open_home
from climops.jobs.run import WrapStep, unwrapped
from climops.jobs.train import train
from climops.models.model import CostlyModel
from climops.products import PRODUCTS
from climops.products.product import LacksDataError
from climops.settings import Settings
from climops.sources import SOURCES
from climops.store import fits, notes
from climops.store.home import Home


class ProposedScale(TypedDict):
    """What k-means would now choose, beside the two boundaries that are in force."""

    low: float
    high: float
    silhouette: float
    in_force: list[float]


@dataclass
class Retrained:
    """`trained` counts the origins refitted, by product and model."""

    trained: dict[str, dict[str, int]] = field(default_factory=dict)
    scale: ProposedScale | None = None
    failures: list[str] = field(default_factory=list)


def retrain(
    settings: Settings,
    *,
    sample: bool = False,
    folder: Path | str | None = None,
    only: Sequence[str] = (),
    models: Sequence[str] = (),
    as_of: date | None = None,
    step: WrapStep = unwrapped,
) -> Retrained:
    """Train on the releases in the home, after reading `folder` or the sample if given.

    The next `run` applies the fits, hindcasts with them, and reweights the blend.
    """
    folder = Path(folder) if folder else None
    day = as_of or date.today()
    every_model = [model for product in PRODUCTS.values() for model in product.models.values()]
    require_known(
        models, {model.name: model for model in every_model if isinstance(model, CostlyModel)}, "costly model"
    )
    home = open_home(settings, sample=sample, folder=folder, only=only, as_of=as_of)
    lock = partial(home.writing, settings.lock_wait_s)
    if sample or folder:
        with lock(), inputs.input_folder(settings, folder, sample, day) as files:
            for source in SOURCES:
                step(f"pull {source}", ingest.update)(home, settings, source, files, day)

    result = Retrained()
    for name in only or PRODUCTS:
        try:
            made_from = provenance.for_date(home, settings, name, day)
        except LacksDataError as error:
            if only:
                result.failures.append(f"{name} was asked for, but {error}.")
            continue
        with lock():
            fits.forget_damaged(home, name)
        counts = result.trained[name] = {}
        for model in PRODUCTS[name].costly_members(settings):
            if models and model.name not in models:
                continue
            try:
                counts[model.name] = step(f"train {model.name} for {name}", train)(
                    home, settings, made_from, model, lock
                )
            except Exception as error:  # one model must not stop the others
                result.failures.append(f"Training {model.name} for {name} failed: {settings.redact(repr(error))}.")
        if PRODUCTS[name].uses_scale:
            result.scale = _propose_scale(home, settings, made_from) or result.scale
    if not result.trained and not result.failures:
        raise ClimopsError(f"{home.path} holds no data to train on. Run `climops run` first.")
    return result


def _propose_scale(home: Home, settings: Settings, made_from: Provenance) -> ProposedScale | None:
    proposal = PRODUCTS[made_from.product].propose_scale(provenance.load_history(home, settings, made_from))
    if proposal is None:
        return None
    notes.propose_scale(home, proposal)
    in_force = [made_from.scale.low, made_from.scale.high]
    return ProposedScale(low=proposal.low, high=proposal.high, silhouette=proposal.silhouette, in_force=in_force)
