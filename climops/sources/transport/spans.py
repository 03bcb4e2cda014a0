"""Growing an ERA5 record span by span: which months to ask for, and checking what came back."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from climops.core.errors import BadDeliveryError, UnreadableError
from climops.core.files import RawFile
from climops.core.hashing import short_hash
from climops.core.periods import MONTHS_A_YEAR, Month
from climops.core.wording import runs
from climops.sources.transport.cds import OversizeError, TooRecentError
from climops.sources.transport.pull import Pull

PRELIMINARY_MONTHS = 3  # final ERA5 replaces ERA5T after two to three months
RECHECK_PRELIMINARY_DAYS = 35
MORE_THAN_ANY_MONTH = 10**5
MOST_HOLES = 12  # months in one download


@dataclass
class Archive:
    """The files of one series from one provider. `identity` is the part of their `meta` that they share.

    With `may_have_holes`, a few months may lack values. They are asked for again, as preliminary ones are.
    """

    pull: Pull
    identity: dict[str, Any]
    newest: int
    download: Callable[[range], Path]
    read: Callable[[RawFile], pd.DataFrame]
    suffix: str
    may_have_holes: bool = False

    def files(self) -> list[RawFile]:
        return [file for file in self.pull.files.values() if self.identity.items() <= file.meta.items()]

    def wanted(self) -> list[range]:
        """Runs of months that are missing, or preliminary and due for another look. Newest first."""
        files = self.files()
        held = {m for file in files for m in range(file.meta["first"], file.meta["last"] + 1)}
        final = {m for file in files for m in range(file.meta["first"], file.meta["final"] + 1)}
        final -= self._holes()
        fetched = max((date.fromisoformat(file.meta["fetched"]) for file in files), default=date.min)
        age = (self.pull.today - fetched).days
        asked_today = age == 0 and any(file.meta["asked"] >= self.newest for file in files)
        if self.pull.refresh or age > RECHECK_PRELIMINARY_DAYS or (self.newest not in held and not asked_today):
            have, last = final, self.newest
        else:
            have, last = held, min(self.newest, max(held))
        first = Month.january(self.pull.settings.era5_first_year)
        return runs(month for month in range(first, last + 1) if month not in have)[::-1]

    def _holes(self) -> set[int]:
        """The months that were empty in the latest download of them."""
        holes: set[int] = set()
        for file in sorted(self.files(), key=arrival):
            holes -= set(range(file.meta["first"], file.meta["last"] + 1))
            holes |= set(file.meta.get("holes", ()))
        return holes

    def get(self, span: range) -> None:
        """Add a span, in halves if the provider finds it too large."""
        try:
            path = self.download(span)
        except TooRecentError:
            return
        except OversizeError:
            if len(span) == 1:
                raise
            middle = len(span) // 2
            if middle >= MONTHS_A_YEAR:  # a request for a grid is years times months
                middle -= middle % MONTHS_A_YEAR
            self.get(span[middle:])
            self.get(span[:middle])
            return
        self._add(path, span)

    def _add(self, path: Path, span: range) -> None:
        asked = f"{Month(span[0]).label} to {Month(span[-1]).label}"
        try:
            table = self.read(RawFile("download", "", path, self.identity))
        except UnreadableError as error:
            raise BadDeliveryError(f"the download for {asked} was refused: {error}") from None
        got = sorted(set(table.period) & set(span))
        # The newest months may be trimmed without notice, which is normal. Any other shortfall is not.
        expected = [m for m in span if m < self.newest - 1 or m <= max(got, default=-1)]
        lacking = sorted(set(expected) - set(got))
        if lacking and not (self.may_have_holes and len(lacking) <= MOST_HOLES):
            raise BadDeliveryError(
                f"the download for {asked} lacks {len(lacking)} months, first {Month(lacking[0]).label}"
            )
        if not got:
            return
        first, last = min([*got, *lacking]), max([*got, *lacking])
        if "preliminary" in table and table.preliminary.any():
            final = int(table.period[table.preliminary].min()) - 1
        else:
            final = last if "preliminary" in table else min(last, self.newest - PRELIMINARY_MONTHS)
        for old in self.files():
            if set(got) >= set(range(old.meta["first"], old.meta["last"] + 1)) - set(old.meta.get("holes", ())):
                del self.pull.files[old.name]
        covers: dict[str, Any] = {"first": first, "last": last, "final": final, "asked": span[-1]}
        if lacking:
            covers["holes"] = lacking
        name = f"{Month(last).label}_from_{Month(first).label}_{short_hash(self.identity)[:8]}{self.suffix}"
        self.pull.files[name] = self.pull.keep(
            path, name, self.identity | covers | {"fetched": self.pull.today.isoformat()}
        )


def arrival(file: RawFile) -> int:
    """Ranks overlapping downloads: the later replaces the earlier. Files that users supply are all 0."""
    if "fetched" not in file.meta:
        return 0
    day = date.fromisoformat(file.meta["fetched"]).toordinal()
    # Within a day, the later one reaches further or, as a second look at the newest months, starts later.
    return (day * MORE_THAN_ANY_MONTH + file.meta["last"]) * MORE_THAN_ANY_MONTH + file.meta["first"]
