"""What a new forecast is compared with: the previous data under the new forecast's method.

The method is the code, the settings, the scale and the fits, and also which models are in the blend, which sources
are at hand, and which provider each series comes from.
"""

from typing import NamedTuple

from climops.core.outlook import Provenance, SourceInput
from climops.core.wording import listed
from climops.jobs.holds import reader
from climops.jobs.make import ProductFiles, Workshop
from climops.jobs.provenance import with_method
from climops.sources import SOURCES
from climops.store import releases
from climops.store.home import Home

WHERE_FROM = ("provider", "lat", "lon")


class LikeForLike(NamedTuple):
    """Two forecasts that differ only in their data, and notes on the changes of method."""

    old: ProductFiles
    new: ProductFiles
    notes: list[str]


def like_for_like(workshop: Workshop, was: Provenance, now: Provenance) -> LikeForLike:
    if now.parents:
        return _with_parents_alike(workshop, was, now)
    provenance, notes = _baseline(workshop, was, now)
    baseline, new = workshop.files(provenance), workshop.files(now)
    # A model that has a forecast for only one of the two is left out of both.
    one_sided = baseline.record.weights.keys() ^ new.record.weights.keys()
    one_sided |= baseline.record.provenance.crashed.keys() - now.crashed.keys()
    if not one_sided:
        return LikeForLike(baseline, new, notes)
    without = {"crashed": now.crashed | dict.fromkeys(one_sided, "")}
    notes.append(
        f"The {now.product} forecasts are compared without {listed(sorted(one_sided))}, which only one of them has."
    )
    before, after = (workshop.files(each.model_copy(update=without)) for each in (provenance, now))
    return LikeForLike(before, after, notes)


def _with_parents_alike(workshop: Workshop, was: Provenance, now: Provenance) -> LikeForLike:
    before, notes = _baseline(workshop, was, now)
    old_parents, new_parents = {}, {}
    for name, parent in now.parents.items():
        pair = like_for_like(workshop, was.parents.get(name, parent), parent)
        old_parents[name], new_parents[name] = pair.old.record.provenance, pair.new.record.provenance
    old = workshop.files(before.model_copy(update={"parents": old_parents}))
    return LikeForLike(old, workshop.files(now.model_copy(update={"parents": new_parents})), notes)


def _baseline(workshop: Workshop, was: Provenance, now: Provenance) -> tuple[Provenance, list[str]]:
    inputs, notes = _inputs(workshop.home, was, now)
    data = was.model_copy(update={"inputs": inputs, "origin": max(each.visible for each in inputs.values())})
    if was.crashed.keys() != now.crashed.keys():
        notes.append(
            f"The models in the {now.product} blend changed: {listed(sorted(was.crashed.keys() ^ now.crashed.keys()))}."
        )
    return with_method(workshop.home, workshop.settings, data).model_copy(update={"crashed": now.crashed}), notes


def _inputs(home: Home, was: Provenance, now: Provenance) -> tuple[dict[str, SourceInput], list[str]]:
    """The old inputs. Where one cannot be compared with the new, the new one stands in, as far as the old one went."""
    inputs, notes = {}, []
    for source, new in now.inputs.items():
        old = was.inputs.get(source)
        if old is None or SOURCES[source].is_fixed:  # added, or a part of the method
            inputs[source] = new
            continue
        as_far = new.model_copy(update={"visible": min(new.visible, old.visible)})
        if (old.release, old.accepted) == (new.release, new.accepted):
            inputs[source] = as_far  # the same release under today's checks
        elif moved := _with_another_provider(home, old.release, new.release):
            inputs[source] = as_far
            notes.append(
                f"The {source} data of {listed(moved)} has another provider or location. That raises no alert."
            )
        else:
            inputs[source] = old
    return inputs, notes


def _with_another_provider(home: Home, old_release: str, new_release: str) -> list[str]:
    def where_from(release: str) -> dict[str, tuple[str, ...]]:
        table = reader(home, releases.get(home, release)).contents().table
        columns = [name for name in WHERE_FROM if name in table]
        last = table.groupby("series", observed=True)[columns].last()
        return {series: tuple(map(str, row)) for series, *row in last.itertuples()}

    if old_release == new_release:
        return []
    before, after = where_from(old_release), where_from(new_release)
    return sorted(series for series in before.keys() & after.keys() if before[series] != after[series])
