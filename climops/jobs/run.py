"""The cycle: pull, validate, update the models, publish, alert."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import joblib

from climops.alerts import delivery, health
from climops.core.errors import ClimopsError
from climops.core.outlook import Outlook, Provenance
from climops.core.progress import log
from climops.jobs import draw, holds, ingest, inputs, provenance
from climops.jobs.aside import Aside
from climops.jobs.homes import open_home, refuse_earlier
from climops.jobs.ingest import SourceUpdate
from climops.jobs.make import ProductFiles, last_published, make
from climops.jobs.publish import publish
from climops.jobs.train import train
from climops.products import PRODUCTS
from climops.products.product import LacksDataError, TooShortError
from climops.settings import Settings
from climops.sources import SOURCES
from climops.store import fits, outbox, outlooks, retention, source_states
from climops.store.home import Home

WrapStep = Callable[[str, Callable[..., Any]], Callable[..., Any]]


def unwrapped(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    return function


@dataclass
class Result:
    """What a run did. `outlook` is the latest, whether or not it is `new`. Any of `failures` is a failed run."""

    outlook: Outlook | None = None
    new: bool = False
    sources: list[SourceUpdate] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    sent: int = 0
    channels_down: list[str] = field(default_factory=list)
    unsent: int = 0

    @property
    def stored_something(self) -> bool:
        return self.new or any(source["new"] or source["state"] == "quarantined" for source in self.sources)


def run(
    settings: Settings,
    *,
    sample: bool = False,
    folder: Path | str | None = None,
    only: Sequence[str] = (),
    as_of: date | None = None,
    refresh: bool = False,
    pull: bool = True,
    step: WrapStep = unwrapped,
    in_parallel: bool = False,
) -> Result:
    """Run the cycle once.

    Args:
        folder: Read the sources from its subfolders instead of the providers.
        only: The products to make; by default all that have their sources.
        as_of: Date the outlook, and hide every period that has not ended by then.
        refresh: Ask the providers again, whatever their update markers say.
        pull: False publishes from the releases already stored.
        step: Wraps each named step. The flows make Prefect tasks with it.
        in_parallel: Make the slowest product in a second process. The results are the same.
    """
    folder = Path(folder) if folder else None
    home = open_home(settings, sample=sample, folder=folder, only=only, as_of=as_of)
    with home.writing(settings.lock_wait_s), closing(Aside()) as aside:
        has_cores = in_parallel and joblib.cpu_count() > 1
        cycle = _Cycle(home, settings, as_of or date.today(), only, step, aside if has_cores else None)
        result = cycle.result
        refuse_earlier(home, cycle.day)  # another run may have published while this one waited
        outlooks.repair(home)
        delivery.register(home, settings)
        ingest.note_switches(home, settings)
        try:
            if pull:
                with inputs.input_folder(settings, folder, sample, cycle.day) as files:
                    cycle.pull(files, refresh=refresh, is_present_day=as_of is None)
            cycle.forecast_and_publish()
            cycle.draw()
            outlooks.repair(home)
        finally:
            result.sent, result.channels_down = step("alert", delivery.deliver)(home, settings)
            result.unsent = outbox.unsent_count(home)
        if result.stored_something:
            retention.prune(home, settings.keep_outlooks)
    return result


@dataclass(frozen=True)
class _Cycle:
    """The steps of one run. Each notes what it did in `result`."""

    home: Home
    settings: Settings
    day: date
    only: Sequence[str]
    step: WrapStep
    aside: Aside | None
    result: Result = field(default_factory=Result)
    products: dict[str, ProductFiles] = field(default_factory=dict)

    @property
    def selected(self) -> set[str]:
        """The products that were asked for, and those that they build on."""
        return {each for name in self.only or PRODUCTS for each in (name, *PRODUCTS[name].parents)}

    @property
    def made_aside(self) -> list[str]:
        has_company = self.aside is not None and len(self.selected) > 1
        return [name for name in self.selected if PRODUCTS[name].is_made_aside and has_company]

    def pull(self, folder: Path | None, *, refresh: bool, is_present_day: bool) -> None:
        wanted = {source for name in self.selected for source in PRODUCTS[name].sources}
        for name in SOURCES:
            if name in wanted or not self.only:
                update = self.step(f"pull {name}", ingest.update)
                self.result.sources.append(update(self.home, self.settings, name, folder, self.day, refresh))
                is_needed_aside = any(name in PRODUCTS[product].sources for product in self.made_aside)
                if self.aside and is_needed_aside and self.result.sources[-1]["new"]:
                    self.aside.warm_up()
                if is_present_day:
                    health.note_source(self.home, name, self.day)
        if folder:
            self._fail_if_all_refused(folder)

    def _fail_if_all_refused(self, folder: Path) -> None:
        given = [source for source in self.result.sources if inputs.has_files(SOURCES[source["name"]], folder)]
        if given and all(source["state"] in ("quarantined", "failing") for source in given):
            reasons = " ".join(f"{source['name']}: {source['reason']}." for source in given)
            self.result.failures.append(f"Everything in {folder} was refused. {reasons}")

    def forecast_and_publish(self) -> None:
        result = self.result
        with self.home.scratch() as scratch:
            for name in self.made_aside:
                self._start_aside(name, scratch / f"{name} aside")
            for name in sorted(PRODUCTS, key=lambda name: name in self.made_aside):
                if files := self._product(name, scratch / name):
                    self.products[name] = files
            products = {name: self.products[name] for name in PRODUCTS if name in self.products}
            if products.keys() & set(self.only or PRODUCTS):
                result.new = self.step("publish", publish)(
                    self.home, self.settings, self.day, products, result.left_out
                )
            elif not result.failures and not all(map(self._waiting_sources, self.only or PRODUCTS)):
                reasons = " ".join(f"{name}: {why}." for name, why in result.left_out.items())
                result.failures.append(f"No product could be made. {reasons}")

    def draw(self) -> None:
        outlook = self.result.outlook = outlooks.latest(self.home)
        if outlook and not draw.is_drawn(self.home, outlook) and outlooks.is_intact(self.home, outlook):
            try:
                self.step("draw the report", draw.draw)(self.home, outlook)
            except Exception as error:
                self.result.failures.append(
                    f"The outlook stands, but its report could not be drawn: {self._cause(error)}."
                )

    def _product(self, name: str, folder: Path) -> ProductFiles | None:
        """Made afresh or, failing that, carried forward while its decade matches."""
        old, failure = last_published(self.home, name), None
        if name not in self.selected:
            reason = "it was not selected"
        else:
            try:
                made = self.step(f"forecast {name}", self._forecast_if_possible)(name, old, folder)
                if isinstance(made, ProductFiles):
                    return made
                reason = made
                if name in self.only and not self._waiting_sources(name):
                    self.result.failures.append(f"{name} was asked for, but {reason}.")
            except Exception as error:  # one product must not stop the others
                failure = self._cause(error)
                reason = f"it failed: {failure}"
                self.result.failures.append(f"{name} failed: {failure}.")
            log.info("%-8s not made: %s", name, reason)
        is_off = any(SOURCES[source].why_off(self.settings) for source in PRODUCTS[name].needs)
        if old and old.is_intact and old.record.provenance.first_year == self.day.year and not is_off:
            return old.with_record(failure=failure or old.record.failure)
        self.result.left_out[name] = reason
        return None

    def _forecast_if_possible(self, name: str, old: ProductFiles | None, folder: Path) -> ProductFiles | str:
        """Or else why there is no data for it, which is not a failure of the step."""
        try:
            return self._forecast(name, old, folder)
        except (LacksDataError, TooShortError) as error:
            if waiting := self._waiting_sources(name):
                return f"it is waiting for {' and '.join(waiting)} data, which a later run will fetch"
            if isinstance(error, TooShortError):
                raise
            return str(error)

    def _waiting_sources(self, name: str) -> list[str]:
        return [source for source in PRODUCTS[name].needs if source_states.get(self.home, source).state == "waiting"]

    def _provenance(self, name: str) -> Provenance:
        for source in PRODUCTS[name].sources:  # a run that pulls nothing can still have a new date or acceptance
            holds.refresh(self.home, source, SOURCES[source].last_month(self.day))
        made_so_far = {other: files.record.provenance for other, files in self.products.items()}
        return provenance.with_parents(provenance.for_date(self.home, self.settings, name, self.day), made_so_far)

    def _start_aside(self, name: str, folder: Path) -> None:
        with suppress(Exception):  # the product's own step meets the same trouble, and reports it
            old, made_from = last_published(self.home, name), self._provenance(name)
            if self.aside and not (old and old.is_intact and old.record.key == made_from.key):
                self.aside.start(self.home, self.settings, made_from, self.day, folder)

    def _forecast(self, name: str, old: ProductFiles | None, folder: Path) -> ProductFiles:
        home, settings, made_from = self.home, self.settings, self._provenance(name)
        if old and old.is_intact and old.record.key == made_from.key:
            return old.with_record(failure=None)
        faults = []
        if damaged := fits.forget_damaged(home, name):
            faults.append(f"{damaged} stored fits were damaged. `climops retrain` makes them again.")
        for model in PRODUCTS[name].costly_members(settings):
            if model.trains_in_run:
                try:
                    train(home, settings, made_from, model)
                except Exception as error:  # the other models can still publish
                    faults.append(f"Training {model.name} failed: {self._cause(error)}.")
        made_from = provenance.with_method(home, settings, made_from)
        log.info("%-8s forecasting %d-%d", name, made_from.decade[0], made_from.decade[-1])
        shutil.rmtree(folder, ignore_errors=True)  # a retry starts afresh
        files = (self.aside and self.aside.take(made_from.key)) or make(
            home, settings, made_from, self.day, folder, self.products
        )
        crashed = files.record.provenance.crashed
        faults += [
            f"The model {model} failed, so the forecast is made without it: {error}."
            for model, error in crashed.items()
        ]
        health.note_job(home, settings, f"a model of {name}", " ".join(faults))
        if old and old.is_intact and old.record.key == files.record.key:  # the same models have crashed again
            return old.with_record(failure=None)
        headline = files.record.headline
        return files.with_record(headline=headline.model_copy(update={"notes": [*headline.notes, *faults]}))

    def _cause(self, error: Exception) -> str:
        return self.settings.redact(error if isinstance(error, ClimopsError | OSError) else repr(error))
