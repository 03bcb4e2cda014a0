"""What a new forecast is compared with: the previous data under the new forecast's method.

The method is the code, the settings, the scale and the fits, and also which models are in the blend, which sources
are at hand, and which provider each series comes from.
"""

from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp

from climops.core.outlook import Provenance, SourceInput
from climops.core.wording import listed
from climops.jobs.holds import reader
from climops.jobs.make import ProductFiles, make
from climops.jobs.provenance import with_method
from climops.settings import Settings
from climops.store import releases
from climops.store.home import Home

WHERE_FROM = ("provider", "lat", "lon")


@dataclass(frozen=True)
class LikeForLike:
    """The folders of two forecasts that differ only in their data, and notes on the changes of method."""

    old: Path
    new: Path
    notes: list[str] = field(default_factory=list)


def like_for_like(home: Home, settings: Settings, old: ProductFiles, new: ProductFiles, scratch: Path) -> LikeForLike:
    def made(provenance: Provenance) -> ProductFiles:
        for at_hand in (old, new):
            if at_hand.is_intact and at_hand.record.key == provenance.key:
                return at_hand
        return make(home, settings, provenance, old.record.as_of, Path(mkdtemp(dir=scratch)) / "files")

    was, now = old.record.provenance, new.record.provenance
    inputs, notes = _inputs(home, was, now)
    data = was.model_copy(update={"inputs": inputs, "origin": max(each.visible for each in inputs.values())})
    provenance = with_method(home, settings, data).model_copy(update={"crashed": now.crashed})
    if was.crashed.keys() != now.crashed.keys():
        notes.append(
            f"The models in the {now.product} blend changed: {listed(sorted(was.crashed.keys() ^ now.crashed.keys()))}."
        )
    baseline = made(provenance)
    # A model that has a forecast for only one of the two is left out of both.
    one_sided = baseline.record.weights.keys() ^ new.record.weights.keys()
    one_sided |= baseline.record.provenance.crashed.keys() - now.crashed.keys()
    if not one_sided:
        return LikeForLike(baseline.folder, new.folder, notes)
    without = {"crashed": now.crashed | dict.fromkeys(one_sided, "")}
    notes.append(
        f"The {now.product} forecasts are compared without {listed(sorted(one_sided))}, which only one of them has."
    )
    before, after = (made(each.model_copy(update=without)) for each in (provenance, now))
    return LikeForLike(before.folder, after.folder, notes)


def _inputs(home: Home, was: Provenance, now: Provenance) -> tuple[dict[str, SourceInput], list[str]]:
    """The old inputs. Where one cannot be compared with the new, the new one stands in, as far as the old one went."""
    inputs, notes = {}, []
    for source, new in now.inputs.items():
        old = was.inputs.get(source)
        if old is None:  # a source that was added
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
