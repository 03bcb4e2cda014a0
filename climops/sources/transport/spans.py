"""Growing an ERA5 record span by span: which months to ask for, and checking what came back."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from climops.core.errors import ProviderError, UnreadableError
from climops.core.files import RawFile
from climops.core.hashing import short_hash
from climops.core.periods import MONTHS_A_YEAR, Month
from climops.core.wording import runs
from climops.sources.transport.cds import OversizeError, TooRecentError
from climops.sources.transport.pull import Pull

PRELIMINARY_MONTHS = 3  # final ERA5 replaces ERA5T after two to three months
RECHECK_PRELIMINARY_DAYS = 35


@dataclass
class Archive:
    """The files of one series from one provider. `identity` is the part of their `meta` that they share."""

    pull: Pull
    identity: dict[str, Any]
    newest: int
    download: Callable[[range], Path]
    read: Callable[[RawFile], pd.DataFrame]
    suffix: str

    def files(self) -> list[RawFile]:
        return [file for file in self.pull.files.values() if self.identity.items() <= file.meta.items()]

    def wanted(self) -> list[range]:
        """Runs of months that are missing, or preliminary and due for another look. Newest first."""
        files = self.files()
        held = {m for file in files for m in range(file.meta["first"], file.meta["last"] + 1)}
        final = {m for file in files for m in range(file.meta["first"], file.meta["final"] + 1)}
        fetched = max((date.fromisoformat(file.meta["fetched"]) for file in files), default=date.min)
        age = (self.pull.today - fetched).days
        asked_today = age == 0 and any(file.meta["asked"] >= self.newest for file in files)
        if self.pull.refresh or age > RECHECK_PRELIMINARY_DAYS or (self.newest not in held and not asked_today):
            have, last = final, self.newest
        else:
            have, last = held, min(self.newest, max(held))
        first = Month.january(self.pull.settings.era5_first_year)
        return runs(month for month in range(first, last + 1) if month not in have)[::-1]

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
            raise ProviderError(f"the download for {asked} was refused: {error}") from None
        got = sorted(set(table.period) & set(span))
        # The newest months may be trimmed without notice, which is normal. Any other shortfall is not.
        expected = [m for m in span if m < self.newest - 1 or m <= max(got, default=-1)]
        if lacking := sorted(set(expected) - set(got)):
            raise ProviderError(
                f"the download for {asked} lacks {len(lacking)} months, first {Month(lacking[0]).label}"
            )
        if not got:
            return
        if "preliminary" in table and table.preliminary.any():
            final = int(table.period[table.preliminary].min()) - 1
        else:
            final = got[-1] if "preliminary" in table else min(got[-1], self.newest - PRELIMINARY_MONTHS)
        for old in self.files():
            if got[0] <= old.meta["first"] and old.meta["last"] <= got[-1]:
                del self.pull.files[old.name]
        covers = {"first": got[0], "last": got[-1], "final": final, "asked": span[-1]}
        name = f"{Month(got[-1]).label}_from_{Month(got[0]).label}_{short_hash(self.identity)[:8]}{self.suffix}"
        self.pull.files[name] = self.pull.keep(
            path, name, self.identity | covers | {"fetched": self.pull.today.isoformat()}
        )


def arrival(file: RawFile) -> int:
    """Ranks overlapping downloads: the later replaces the earlier. Files that users supply are all 0."""
    if "fetched" not in file.meta:
        return 0
    return date.fromisoformat(file.meta["fetched"]).toordinal() * 10**5 + file.meta["last"]
