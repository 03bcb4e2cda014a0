"""Validation: a release replaces the last good one unless it is wrong as a whole."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial

from climops.core.errors import DamagedCopyError, UnreadableError
from climops.core.files import RawFile, Release
from climops.core.periods import Month
from climops.core.versions import reader_version
from climops.core.wording import listed
from climops.jobs import holds
from climops.sources import SOURCES
from climops.sources.validation import differences, gate
from climops.store import acceptances, releases
from climops.store.home import Home

NAMES_SHOWN = 3


def submit(home: Home, source: str, files: Collection[RawFile], last_month: Month) -> str | None:
    """Put the files in use as a release, with its holds. If it is refused, quarantine it and return the reason."""
    release, in_use = releases.add(home, source, files), releases.in_use(home, source)
    against = in_use.id if in_use else None
    if release.id == against:
        return None
    if known := releases.refusal(home, release.id, against, reader_version()):
        return known.detail
    verdict = partial(releases.Verdict, source, release.id, against, reader_version())
    try:
        contents = holds.reader(home, release).contents()
    except DamagedCopyError as error:  # no verdict: the same release is sound once its file is back
        return str(error)
    except UnreadableError as error:
        releases.record(home, verdict(accepted=False, waivable=False, detail=str(error)))
        return str(error)

    with suppress(UnreadableError):
        holds.refresh(home, source, last_month)
    accepted = list(acceptances.in_force(home, source).values())
    rows, screening = holds.screened(home, source, contents, holds.last_good(home, source), last_month, accepted)
    if refusal := gate.judge(SOURCES[source], rows, screening, home.validation, SOURCES.values()):
        detail = f"{listed([file.name for file in release.files], NAMES_SHOWN)}: {refusal.cause}"
        releases.record(home, verdict(accepted=False, waivable=refusal.waivable, detail=detail))
        return detail
    detail = _differences(home, release, in_use)
    if count := len(screening.holds.held):
        detail += f", {count:,} held back"
    with home.transaction():
        releases.record(home, verdict(accepted=True, waivable=False, detail=detail))
        holds.save(home, release, contents, screening, last_month)
    return None


def _differences(home: Home, release: Release, before: Release | None) -> str:
    if before is None:
        return "first release"
    try:
        return differences.describe(*(holds.reader(home, each).contents().table for each in (release, before)))
    except UnreadableError:
        return "the release before it cannot be read"
