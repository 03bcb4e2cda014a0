"""Time and peak memory of the commands, on simulated data. Usage: python -m benchmarks.commands [SIZE ...]

SIZE is usual, tenfold, cities (10,000 of them), days (1,000 cities' days, in a file each),
others (the commands whose work has one size), or a grid spacing in degrees, such as 1.
"""

import gzip
import os
import subprocess
import sys
import time
from contextlib import closing
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from climops import sample
from climops.core.periods import Month
from climops.sample import files
from climops.sample.world import World
from climops.settings import Settings
from climops.store import catalogue
from tests.helpers import edit_gistemp
from tests.providers.web import Receiver

USUAL = (20, 200, 6)  # cities, countries, grid degrees
SIZES = {"usual": USUAL, "others": USUAL, "tenfold": (200, 200, 2), "cities": (10_000, 0, 45)}
DAILY_CITIES = 1000
EMPTY_FLOW = """
import pathlib, sys
from flows.server import embedded
with embedded(pathlib.Path(sys.argv[1])) as wait:
    import prefect
    wait()
    prefect.flow(lambda: None, name="empty")()
"""


def measure(label: str, *words: object) -> None:
    began = time.perf_counter()
    command = [str(Path(sys.executable).with_name(str(words[0]))), *map(str, words[1:])]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0)
    print(
        f"{label:32}{time.perf_counter() - began:8.1f} s{usage.ru_maxrss / 1e6:7.2f} GB{'  FAILED' * bool(status)}",
        flush=True,
    )


def write_days(folder: Path) -> None:
    """The days from 1950 go into the cities' subfolder, and those of the newest month into `new` beside it."""
    world, newest = World(0, date.today().year), Month.last_ended(date.today()) - 1
    latitudes = np.linspace(-45, 60, DAILY_CITIES)
    means = world.local("cities", latitudes, files.LOCAL_FIRST_YEAR)[
        : newest + 1 - Month.january(files.LOCAL_FIRST_YEAR)
    ]
    (folder / "cities/cities.csv").unlink()
    (folder / "new").mkdir()
    for number, latitude in enumerate(latitudes):
        table = files.daily_table(
            world, f"Simulated {number},{latitude:.2f},0", means[:, number], np.full(len(means), 4)
        )
        lines = table.splitlines(keepends=True)
        name, split = f"{number}.csv.gz", len(lines) - Month(newest).last_day.day
        for path, part in ((folder / "cities" / name, lines[:split]), (folder / "new" / name, lines[split:])):
            path.write_bytes(gzip.compress("".join(part).encode(), 1))


def write(size: str, folder: Path) -> None:
    cities, countries, degrees = SIZES.get(size, (1, 0, 45))
    sample.write(
        folder, date.today(), Settings(sample_cities=cities, sample_countries=countries, sample_grid_degrees=degrees)
    )
    if size == "days":
        write_days(folder)
    elif size not in SIZES:
        files.grid(World(0, 2026), Month.of(2026, 11), float(size), 1940).to_netcdf(folder / "grid/era5.nc")


def measure_others(folder: Path, home: Path) -> None:
    held_month = "2020-01"
    edit_gistemp(folder, held_month, "3.50")
    measure("run, global and grid", "climops", "run", "--only", "global,grid", "--from", folder, "--home", home)
    for command in ("accept", "revoke"):
        measure(command, "climops", command, "gistemp", held_month, "--reason", "timing", "--home", home)
    with closing(Receiver()) as receiver:
        (config := home / "alerts.toml").write_text(f'alert_urls = ["{receiver.channel}"]')
        measure("alerts test", "climops", "alerts", "test", "--config", config, "--home", home)
    for paper, *options in (("tournament", "--draws", 2), ("grid",)):
        measure(f"reproduce {paper}", "climops", "reproduce", paper, *options, "--out", folder / paper, "--home", home)


def main(size: str, scratch: Path) -> None:
    folder, home = scratch / "inputs", scratch / "home"
    subprocess.run(
        [sys.executable, "-m", "benchmarks.commands", "write", size, folder], check=True
    )  # not in our memory
    given = ("--from", folder, "--home", home)
    print(f"\n{size}")
    if size == "days":
        command, months = ("climops", "run", "--only", "cities,heat", *given), sorted((folder / "new").iterdir())
        measure("run, first", *command)
        extra = folder / "cities/month.csv.gz"
        extra.write_bytes(gzip.compress(files.DAILY_HEADER.encode()) + b"".join(month.read_bytes() for month in months))
        measure("run, a month in one more file", *command)
        extra.unlink()
        for month in months:
            with (folder / "cities" / month.name).open("ab") as stream:
                stream.write(month.read_bytes())
        measure("run, a month added to each file", *command)
        return
    if size == "others":
        measure_others(folder, home)
        return
    if size not in ("usual", "tenfold"):
        measure("run, first", "climops", "run", "--only", "cities" if size == "cities" else "grid", *given)
        return
    gistemp = folder / "gistemp/GLB.Ts+dSST.csv"
    measure("--help", "climops", "--help")
    measure("run, first", "climops", "run", *given)
    measure("run, nothing new", "climops", "run", *given)
    measure("an empty Prefect flow", "python", "-c", EMPTY_FLOW, home)
    gistemp.write_text(gistemp.read_text().replace("***", "1.20", 1))
    measure("run, one GISTEMP release", "climops", "run", *given)
    measure("check, the cities", "climops", "check", "cities", folder / "cities")
    measure("check, the grid", "climops", "check", "grid", folder / "grid")
    measure("history", "climops", "history", "--home", home)
    measure("diff", "climops", "diff", "--home", home)
    measure("status", "climops", "status", "--home", home)
    measure("what-if, to 2100", "climops", "what-if", "--coal", "-3", "--until", 2100, "--home", home)
    for product in ("global", "cities", "heat", "warning"):
        measure(f"hindcast {product}", "climops", "hindcast", product, "--home", home, "--out", scratch / "out.csv")
    measure(
        "hindcast grid, 3 origins",
        "climops",
        "hindcast",
        "grid",
        "--origins",
        "2020:2022",
        "--leads",
        "1",
        "--home",
        home,
    )
    measure("rebuild", "climops", "rebuild", "latest", "--out", scratch / "again", "--home", home)
    # The ConvLSTMs learn on a sample of the grid, so their cost does not follow its size.
    for label in ("retrain, first, but for the grid", "retrain, nothing new"):
        measure(label, "climops", "retrain", "--only", "warning,global,cities", "--home", home)
    for paper in ("warning", "cities", "century"):
        measure(f"reproduce {paper}", "climops", "reproduce", paper, "--out", scratch / paper, "--home", home)
    measure("adopt-scale", "climops", "adopt-scale", "--home", home)
    (home / catalogue.FILE).unlink()
    measure("recover", "climops", "recover", "--home", home)


if __name__ == "__main__":
    if sys.argv[1:2] == ["write"]:
        write(sys.argv[2], Path(sys.argv[3]))
    else:
        for name in sys.argv[1:] or ["usual", "tenfold"]:
            with TemporaryDirectory() as path:
                main(name, Path(path))
