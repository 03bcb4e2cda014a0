"""Training the costly models, at each origin whose inputs have changed."""

import hashlib
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from climops.core.outlook import Provenance
from climops.core.periods import Month
from climops.core.progress import log
from climops.jobs.provenance import load_fit, load_history
from climops.models.model import CostlyModel, Fit, FitsByOrigin, TrainingTerms
from climops.models.request import Request
from climops.products import PRODUCTS
from climops.settings import Settings
from climops.store import fits
from climops.store.fits import StoredFit
from climops.store.home import Home

CHECKPOINT_S = 300

type Costly = CostlyModel[Any, Any, Any]


def train(
    home: Home,
    settings: Settings,
    provenance: Provenance,
    model: Costly,
    lock: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> int:
    """Train within the time budget, storing checkpoints under `lock`. Returns at how many origins."""
    product = PRODUCTS[provenance.product]
    requests = product.training_requests(model, load_history(home, settings, provenance), provenance.decade, settings)
    inputs = {request.origin: inputs_hash(model, request) for request in requests}
    end = time.monotonic() + settings.train_budget_s
    origins = set()
    while True:
        newest = {fit.origin: fit for fit in fits.listed(home, product.name, model.name, model.version)}
        done = {origin for origin, fit in newest.items() if fit.finished and fit.inputs == inputs.get(origin)}
        # A new month of other data moves the latest origin, but changes nothing that this model learns from.
        same = {fit.inputs: fit for fit in newest.values() if fit.finished}
        carried = [
            replace(same[key], origin=origin)
            for origin, key in inputs.items()
            if origin not in done and key in same and same[key].origin < origin
        ]
        if carried:
            with lock():
                fits.add(home, product.name, model.name, carried)
            continue
        due = [request for request in requests if request.origin not in done]
        if not due:
            break
        log.info("%-8s training %s at %d origins", product.name, model.name, len(due))
        earlier = {origin: load_fit(home, model, fit.sha256) for origin, fit in newest.items()}
        checkpoint = min(end, time.monotonic() + CHECKPOINT_S)
        trained = model.train(due, TrainingTerms(checkpoint, earlier, settings.dask_scheduler, home.cache))
        with lock():
            stored = [_saved(home, origin, inputs[origin], fit) for origin, fit in trained.items()]
            fits.add(home, product.name, model.name, stored)
        origins |= set(trained)
        stopped_for_checkpoint = checkpoint < time.monotonic() < end
        if not stopped_for_checkpoint:
            _say_if_out_of_time(model, due, trained, end)
            break
    return len(origins)


def fits_for(
    home: Home, settings: Settings, product: str, model: Costly, requests: Sequence[Request]
) -> Mapping[Month, Any]:
    """A fit for each request: the home's if it was made from the same inputs, or else a new one, not stored."""
    stored = {(fit.origin, fit.inputs): fit for fit in fits.listed(home, product, model.name, model.version)}
    keys = [(request.origin, inputs_hash(model, request)) for request in requests]
    found = {stored[key].origin: load_fit(home, model, stored[key].sha256) for key in keys if key in stored}
    due = [request for request in requests if request.origin not in found]
    if not due:
        return found
    end = time.monotonic() + settings.train_budget_s
    trained = model.train(due, TrainingTerms(end, found, settings.dask_scheduler, home.cache))
    _say_if_out_of_time(model, due, trained, end)
    return {**found, **trained}


def inputs_hash(model: Costly, request: Request) -> str:
    """Of the model's version, the series and the arrays that it learns from. Stored fits carry it."""
    state = hashlib.sha256(request.labels[request.active].to_csv(index=False).encode())
    for array in model.learns_from(request):
        state.update(np.nan_to_num(np.asarray(array, float), nan=-999).tobytes())
    return f"{model.version}:{state.hexdigest()[:16]}"


def _saved(home: Home, origin: Month, inputs: str, fit: Fit | None) -> StoredFit:
    sha256 = fits.save_arrays(home, fit.to_arrays() if fit else {})
    return StoredFit(origin, inputs, sha256, finished=fit is None or fit.finished)


def _say_if_out_of_time(model: Costly, due: Sequence[Request], trained: FitsByOrigin[Fit], end: float) -> None:
    unfinished = len(trained) < len(due) or any(fit and not fit.finished for fit in trained.values())
    if unfinished and time.monotonic() > end:
        log.info("%s has not finished training", model.name)
