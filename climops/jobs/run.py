"""The cycle: pull, validate, update the models, publish, alert."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from climops.alerts import delivery, health
from climops.core.errors import ClimopsError
from climops.core.progress import log
from climops.jobs import ingest
from climops.jobs.make import make
from climops.jobs.publish import Part, last_published, publish
from climops.jobs.recipe import LacksSourceError, Recipe
from climops.jobs.train import train
from climops.models import MODELS
from climops.products import PRODUCTS
from climops.settings import Settings
from climops.sources import SOURCES
from climops.sources.providers.cities.places import resolve
from climops.store import outlooks, retention
from climops.store.home import Home
from climops.store.outlooks import Outlook

Step = Callable[[str, Callable[..., Any]], Callable[..., Any]]


@dataclass
class Result:
    """What a run did. `outlook` is the latest, whether or not it is `new`. Any of `failures` is a failed run."""

    outlook: Outlook | None = None
    new: bool = False
    sources: list[dict[str, Any]] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    sent: int = 0
    channels_down: list[str] = field(default_factory=list)


def known_names(names: Sequence[str], known: Sequence[str], what: str) -> None:
    if unknown := [name for name in names if name not in known]:
        raise ClimopsError(f"There is no {what} {unknown[0]!r}. Choose from: {', '.join(known)}.")


def open_home(
    settings: Settings,
    *,
    sample: bool = False,
    folder: Path | None = None,
    only: Sequence[str] = (),
    as_of: date | None = None,
) -> Home:
    """Refuse, before any work, a run that cannot be right."""
    known_names(only, list(PRODUCTS), "product")
    known_names(settings.without_models, list(MODELS), "model")
    ingest.check_folder(folder, sample)
    delivery.channels(settings)
    if not (sample or folder) and "cities" in settings.model_fields_set:
        resolve(settings.cities)
    home = Home(settings.home_for(sample=sample), simulated=sample)
    _refuse_earlier(home, as_of or date.today())
    return home


def _refuse_earlier(home: Home, as_of: date) -> None:
    if (latest := outlooks.latest(home)) and as_of.isoformat() < latest.record["as_of"]:
        raise ClimopsError(
            f"The latest outlook in {home.path} is as of {latest.record['as_of']}. For {as_of}, use another --home."
        )


def run(
    settings: Settings,
    *,
    sample: bool = False,
    folder: Path | str | None = None,
    only: Sequence[str] = (),
    as_of: date | None = None,
    refresh: bool = False,
    pull: bool = True,
    step: Step = lambda name, function: function,
) -> Result:
    """Run the cycle once.

    Args:
        folder: Read the sources from its subfolders instead of the providers.
        only: The products to make; by default all that have their sources.
        as_of: Date the outlook, and hide every period that has not ended by then.
        refresh: Ask the providers again, whatever their update markers say.
        pull: False publishes from the releases already stored.
        step: Wraps each named step. The flows make Prefect tasks with it.
    """
    folder = Path(folder) if folder else None
    home = open_home(settings, sample=sample, folder=folder, only=only, as_of=as_of)
    result = Result()
    with home.writing(settings.lock_wait_s), home.scratch() as scratch:
        day = as_of or date.today()
        _refuse_earlier(home, day)  # another run may have published while this one waited
        outlooks.repair(home)
        try:
            wanted = {source for name in only for source in PRODUCTS[name].sources} or set(SOURCES)
            with ingest.input_folder(settings, folder, sample and pull, day) as inputs:
                for source in (name for name in SOURCES if pull and name in wanted):
                    result.sources.append(
                        step(f"pull {source}", ingest.update)(home, settings, source, inputs, day, refresh)
                    )
                    if as_of is None:
                        health.note_source(home, settings, source)
            parts = _parts(home, settings, only, day, scratch, step, result)
            if any(name in parts for name in only or PRODUCTS):
                result.new = bool(step("publish", publish)(home, settings, day, parts, result.left_out, scratch))
            elif not result.failures:
                result.failures.append(
                    "No product could be made. " + " ".join(f"{name}: {why}." for name, why in result.left_out.items())
                )
        finally:
            result.sent, result.channels_down = step("alert", delivery.deliver)(home, settings)
        if result.new or any(source["new"] or source["state"] == "quarantined" for source in result.sources):
            retention.prune(home, settings.keep_outlooks)
        result.outlook = outlooks.latest(home)
    return result


def _parts(
    home: Home, settings: Settings, only: Sequence[str], day: date, scratch: Path, step: Step, result: Result
) -> dict[str, Part]:
    parts = {}
    for name in PRODUCTS:
        old, failure = last_published(home, name), None
        if only and name not in only:
            reason = "it was not selected"
        else:
            try:
                parts[name] = step(f"forecast {name}", _part)(home, settings, name, day, old, scratch / name)
                continue
            except LacksSourceError as error:
                reason = str(error)
                result.failures += [f"{name} was asked for, but {reason}."] * bool(only)
            except Exception as error:  # one product must not stop the others
                failure = settings.redact(error if isinstance(error, ClimopsError | OSError) else repr(error))
                reason = f"it failed: {failure}"
                result.failures.append(f"{name} failed: {failure}.")
            log.info("%-9snot made: %s", name, reason)
        if old and old.entry["recipe"]["first_year"] == day.year:
            parts[name] = Part(old.entry | ({"failure": failure} if failure else {}), old.folder)
        else:
            result.left_out[name] = reason
    return parts


def _part(home: Home, settings: Settings, name: str, day: date, old: Part | None, folder: Path) -> Part:
    recipe = Recipe.for_date(home, settings, name, day)
    if old and old.entry["key"] == recipe.key:
        return Part({key: value for key, value in old.entry.items() if key != "failure"}, old.folder)
    quick = [model for model in PRODUCTS[name].problem.models(settings.without_models) if model.trains_in_run]
    notes = []
    for model in quick:
        try:
            train(home, settings, recipe, model)
        except Exception as error:  # the other models can still publish
            notes.append(f"Training {model.name} failed: {error!r}")
    recipe = recipe.with_method(home, settings)
    log.info("%-9sforecasting %d-%d", name, recipe.decade[0], recipe.decade[-1])
    shutil.rmtree(folder, ignore_errors=True)  # a retry starts afresh
    entry = make(home, settings, recipe, folder)
    entry["headline"]["notes"] = [*entry["headline"].get("notes", []), *notes]
    return Part(entry | {"as_of": day.isoformat()}, folder)
