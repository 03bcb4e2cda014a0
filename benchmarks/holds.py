"""What validation holds back in real data, replayed year by year. Usage: python -m benchmarks.holds DATA

Each year's release is the files cut off after that year, judged against what was in use the year before.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from climops.core import tidy
from climops.core.files import RawFile
from climops.sources import SOURCES
from climops.sources.validation import screen

FIRST_YEAR = 1981
# The source of each set of files under DATA. Sets that `latest` lacks come after it.
DATA_SETS = {
    **{f"latest/{source}/*": source for source in SOURCES},
    "latest/eia/* formats/eia/consumption_by_fuel.csv": "eia",
    "daily/*.gz": "cities",
    "era5/*": "grid",
    "grids/ncep*": "grid",
}


class Replay(NamedTuple):
    """`held` has each value that was ever held back, and `reasons` the first year of each reason."""

    values: int
    held: pd.DataFrame
    reasons: dict[str, int]


def table_of(source: str, paths: Iterable[Path]) -> pd.DataFrame:
    return SOURCES[source].combine([SOURCES[source].read(RawFile(path.name, "", path)) for path in sorted(paths)])


def year_by_year(table: pd.DataFrame, first_year: int = FIRST_YEAR) -> Iterator[pd.DataFrame]:
    years = tidy.years(table)
    for year in range(max(first_year, years.min()), years.max() + 1):
        yield table[years <= year]


def replay(source: str, releases: Iterable[pd.DataFrame], opinion: pd.DataFrame | None = None) -> Replay:
    declared, in_use, held, reasons = SOURCES[source], None, [], {}
    for release in releases:
        rows = screen.beside(release, in_use, may_drop_series=declared.may_drop_series)
        screening = screen.screen(declared.rules, screen.with_opinion(rows, opinion), in_use, [])
        in_use = screening.holds.applied_to(release)
        held.append(screening.holds.held)
        for report in screening.reports:
            reasons.setdefault(report.reason, int(tidy.years(release).max()))
    return Replay(len(release), pd.concat(held).drop_duplicates(tidy.KEY), reasons)


def files(data: Path, patterns: str) -> Sequence[Path]:
    return [path for pattern in patterns.split() for path in data.glob(pattern)]


def gistemp_releases(data: Path) -> Iterator[pd.DataFrame]:
    """The releases as they came out, with their real revisions."""
    for folder in sorted((data / "gistemp-releases").iterdir()):
        yield table_of("gistemp", folder.iterdir())


def show(title: str, result: Replay) -> None:
    print(f"{title}: {len(result.held):,} of {result.values:,} values held back", flush=True)
    for reason, year in result.reasons.items():
        print(f"  {year}: {reason}")


if __name__ == "__main__":
    data = Path(sys.argv[1])
    for patterns, source in DATA_SETS.items():
        show(patterns, replay(source, year_by_year(table_of(source, files(data, patterns)))))
    eia, gcb = (table_of(source, files(data, f"latest/{source}/*")) for source in ("eia", "gcb"))
    show("latest/eia/*, with gcb as a second opinion", replay("eia", year_by_year(eia), gcb))
    show("gistemp-releases", replay("gistemp", gistemp_releases(data)))
