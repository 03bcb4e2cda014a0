"""The alerts that real history would have raised. Usage: python -m benchmarks.replay DATA gistemp|januaries

DATA holds `latest` and `gistemp-releases`.
"""

import shutil
import sys
from contextlib import closing
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.common import show
from climops.core.csv_files import read_csv
from climops.core.periods import Month
from climops.jobs.run import run
from climops.settings import Settings
from tests.providers.web import Receiver


def gistemp(data: Path, settings: Settings, receiver: Receiver, scratch: Path) -> None:
    folder = scratch / "inputs"
    for source in ("co2", "enso", "cities"):
        shutil.copytree(data / "latest" / source, folder / source)
    for release in sorted((data / "gistemp-releases").iterdir())[-8:]:
        (folder / "gistemp").unlink(missing_ok=True)
        (folder / "gistemp").symlink_to(release.resolve())
        day = Month(Month.ending(release.name) + 1).first_day.replace(day=15)
        record = run(settings, folder=folder, only=["global", "cities"], as_of=day).outlook.record
        print(
            f"\n{day}: {record.sources['gistemp'].changes}",
            *(f"{m['title']}\n{m['message']}" for m in receiver.messages),
            sep="\n",
        )
        receiver.messages.clear()


def januaries(data: Path, settings: Settings, receiver: Receiver, scratch: Path) -> None:
    levels = {}
    for year in range(2001, 2023):
        outlook = run(settings, folder=data / "latest", only=["warning"], as_of=date(year, 1, 2)).outlook
        levels[year] = (
            read_csv(outlook.folder / "warning_levels.csv").query("series == 'World'").set_index("year").level
        )
        print(
            year,
            "".join(map(str, levels[year].loc[year:])),
            *(message["title"] for message in receiver.messages),
            flush=True,
        )
        receiver.messages.clear()
    table = pd.DataFrame(levels).ffill()  # a year new to the decade meets the last year before it
    observed, rises = table[2022].loc[2001:2021], table.diff(axis=1) > 0
    ahead = [
        (year, issued)
        for year in observed.index
        for issued in table
        if rises.loc[year, issued] and issued <= year < issued + 10
    ]
    warned = pd.DataFrame(
        [(year - issued, observed[year] >= table.loc[year, issued]) for year, issued in ahead], columns=["lead", "hit"]
    )
    missed = [year for year in observed.index if observed[year] > table.loc[year, year]]
    show(
        "Rises announced for years ahead, now observed; leads in years",
        warned.groupby("hit").lead.agg(["size", "min", "median", "max"]),
    )
    print("Missed (observed above the level issued that January):", missed)


if __name__ == "__main__":
    with closing(Receiver()) as listening, TemporaryDirectory() as path:
        replay = {"gistemp": gistemp, "januaries": januaries}[sys.argv[2]]
        replay(
            Path(sys.argv[1]), Settings(home=Path(path) / "home", alert_urls=[listening.channel]), listening, Path(path)
        )
