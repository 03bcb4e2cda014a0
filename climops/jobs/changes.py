"""What the world changed since each product was last published, apart from what a change of method moved."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from climops.alerts.events import Change, Comparison, Event
from climops.core.outlook import Provenance, SourceInput
from climops.core.periods import Month
from climops.jobs.make import ProductFiles, last_published, make
from climops.jobs.provenance import with_method
from climops.products import PRODUCTS
from climops.settings import Settings
from climops.store import releases
from climops.store.home import Home


@dataclass
class Differences:
    """Over all products. `fired` has each compared product's marks, and the rest are as in `Changes`."""

    events: list[Event] = field(default_factory=list)
    digest: list[Change] = field(default_factory=list)
    behind: list[str] = field(default_factory=list)
    method: list[str] = field(default_factory=list)
    fired: dict[str, list[str]] = field(default_factory=dict)


def find(
    home: Home, settings: Settings, as_of: date, products: Mapping[str, ProductFiles], scratch: Path
) -> Differences:
    found = Differences()
    for name, new in products.items():
        product, old = PRODUCTS[name], last_published(home, name)
        if old is None or old.record.key == new.record.key:
            continue
        found.behind += _behind(home, old.record.provenance, new.record.provenance)
        if not product.raises_alerts:
            continue
        try:
            baseline = _baseline(home, settings, old, new, scratch / name)
            if baseline != old.folder:
                found.method += product.moved_by_method(Comparison(old.folder, baseline, settings, as_of.year))
        except Exception as error:  # a possibly needless alert is better than no outlook, for ever
            baseline = old.folder
            found.method.append(
                f"The previous {name} forecast could not be recomputed ({error}), so it is compared as published."
            )
        findings = product.compare(Comparison(baseline, new.folder, settings, as_of.year, old.record.fired))
        found.events += findings.events
        found.digest += findings.digest
        found.fired[name] = findings.fired
    found.behind = list(dict.fromkeys(found.behind))
    return found


def _baseline(home: Home, settings: Settings, old: ProductFiles, new: ProductFiles, folder: Path) -> Path:
    """The files that the old data gives under today's method. They go into `folder` if they have to be made."""
    provenance = with_method(home, settings, old.record.provenance)
    for at_hand in (old, new):
        if at_hand.record.key == provenance.key:
            return at_hand.folder
    return make(home, settings, provenance, old.record.as_of, folder).folder


def _behind(home: Home, was: Provenance, now: Provenance) -> list[str]:
    lines = [
        _new_input(home, source, was.inputs.get(source), new)
        for source, new in now.inputs.items()
        if new != was.inputs.get(source)
    ]
    if now.first_year != was.first_year:
        lines.append(f"the decade now starts in {now.first_year}")
    return lines or [f"a change of method in {PRODUCTS[now.product].title.lower()}, with no new data"]


def _new_input(home: Home, source: str, old: SourceInput | None, new: SourceInput) -> str:
    files = releases.get(home, new.release).files
    what = files[0].name if len(files) == 1 else f"{len(files)} files"
    line = f"{source} release {new.release[:8]} ({what}), seen to {Month(new.visible).label}"
    if old is None or new.release != old.release:
        line += f": {releases.changes(home, new.release)}"
    if accepted := sorted(set(new.accepted) - set(old.accepted if old else ())):
        line += f"; the operator accepted {', '.join(accepted)}"
    return line
