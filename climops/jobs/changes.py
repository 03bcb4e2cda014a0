"""What the world changed since each product was last published, apart from what a change of method moved."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path

from climops.alerts.events import Change, Comparison, Event
from climops.core.outlook import Provenance, SourceInput
from climops.core.periods import Month
from climops.jobs.baseline import LikeForLike, like_for_like
from climops.jobs.make import ProductFiles, Workshop, last_published
from climops.products import PRODUCTS
from climops.settings import Settings
from climops.sources import SOURCES
from climops.store import releases
from climops.store.home import Home


@dataclass
class Differences:
    """Over all products. `fired` has each compared product's marks, and the rest are as in `Changes`."""

    events: list[Event] = field(default_factory=list)
    digest: list[Change] = field(default_factory=list)
    new_data: list[str] = field(default_factory=list)
    behind: list[str] = field(default_factory=list)
    method: list[str] = field(default_factory=list)
    fired: dict[str, list[str]] = field(default_factory=dict)


def find(
    home: Home, settings: Settings, as_of: date, products: Mapping[str, ProductFiles], scratch: Path
) -> Differences:
    found, published = Differences(), {name: last_published(home, name) for name in products}
    workshop = Workshop(home, settings, as_of, scratch, [*filter(None, published.values()), *products.values()])
    for name, new in products.items():
        product, old = PRODUCTS[name], published[name]
        if old and old.record.key == new.record.key:
            found.fired[name] = old.record.fired
            continue
        comparison = partial(Comparison, settings=settings, year=as_of.year, scale=new.record.provenance.scale)
        if old is None:  # nothing has changed, but a watch may be true from the start
            findings = replace(product.compare(comparison(new.folder, new.folder)), digest=())
        else:
            found.behind += _behind(home, old.record.provenance, new.record.provenance)
            found.new_data += _new_data(old.record.provenance, new.record.provenance)
            if not product.raises_alerts:
                continue
            pair = _comparable(workshop, old, new)
            found.method += pair.notes
            if old.is_intact and pair.old.folder != old.folder:
                found.method += product.moved_by_method(comparison(old.folder, pair.old.folder))
            findings = product.compare(comparison(pair.old.folder, pair.new.folder, fired=old.record.fired))
        found.events += findings.events
        found.digest += findings.digest
        found.method += findings.notes
        found.fired[name] = findings.fired
    found.behind = list(dict.fromkeys(found.behind))
    found.method = list(dict.fromkeys(found.method))
    return found


def _comparable(workshop: Workshop, old: ProductFiles, new: ProductFiles) -> LikeForLike:
    try:
        return like_for_like(workshop, old.record.provenance, new.record.provenance)
    except Exception as error:  # a possibly needless alert is better than no outlook, for ever
        outcome = "it is compared as published" if old.is_intact else "there is nothing to compare the new one with"
        name, cause = new.record.provenance.product, workshop.settings.redact(error)
        note = f"The previous {name} forecast could not be recomputed ({cause}), so {outcome}."
        return LikeForLike(old if old.is_intact else new, new, [note])


def _changed_inputs(was: Provenance, now: Provenance) -> dict[str, tuple[SourceInput | None, SourceInput]]:
    before, after = (
        {source: seen for each in one.lineage for source, seen in each.inputs.items()} for one in (was, now)
    )
    pairs = {source: (before.get(source), new) for source, new in after.items()}
    return {source: (old, new) for source, (old, new) in pairs.items() if _data_of(old) != _data_of(new)}


def _new_data(was: Provenance, now: Provenance) -> list[str]:
    """In a few words, for a message."""
    return [
        SOURCES[source].title + (", by the operator's decision" if old and old.accepted != new.accepted else "")
        for source, (old, new) in _changed_inputs(was, now).items()
    ]


def _behind(home: Home, was: Provenance, now: Provenance) -> list[str]:
    lines = [_new_input(home, source, *pair) for source, pair in _changed_inputs(was, now).items()]
    if now.first_year != was.first_year:
        lines.append(f"the decade now starts in {now.first_year}")
    return lines or [f"a change of method in {PRODUCTS[now.product].title.lower()}, with no new data"]


def _data_of(source: SourceInput | None) -> SourceInput | None:
    return source and source.model_copy(update={"holds": None})


def _new_input(home: Home, source: str, old: SourceInput | None, new: SourceInput) -> str:
    files = releases.get(home, new.release).files
    what = files[0].name if len(files) == 1 else f"{len(files)} files"
    line = f"{source} release {new.release[:8]} ({what}), seen to {Month(new.visible).label}"
    if old is None or new.release != old.release:
        line += f": {releases.changes(home, new.release)}"
    if accepted := sorted(set(new.accepted) - set(old.accepted if old else ())):
        line += f"; the operator accepted {', '.join(accepted)}"
    if revoked := sorted(set(old.accepted if old else ()) - set(new.accepted)):
        line += f"; the operator revoked {', '.join(revoked)}"
    return line
