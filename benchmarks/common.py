"""What the benchmarks share."""

import pickle
import shutil
import subprocess
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from climops.core.history import History
from climops.jobs import provenance
from climops.jobs.homes import data_home
from climops.products import PRODUCTS
from climops.settings import Settings

# Carbon Monitor's releases under ROOT, by about the day when each came out.
MONITOR_RELEASES = {
    date(2020, 12, 28): "emissions/maingraphdatas_2020.csv.gz",
    date(2023, 7, 15): "emissions/global_2019-01_2023-05.csv.gz",
    date(2024, 9, 17): "emissions/maingraphdatas_2024-09-17.csv.gz",
    date(2025, 10, 4): "latest/carbon_monitor/maingraphdatas_2025-10-04.csv",
}


def history(folder: Path, product: str) -> History:
    with data_home(Settings(), PRODUCTS[product].sources, False, folder) as home:
        return provenance.load_history(home, Settings(), provenance.for_today(home, Settings(), product))


def daily_history(root: Path, product: str) -> History:
    """With the places of `root/daily` as the cities."""
    with TemporaryDirectory() as folder:
        for source in ("gistemp", "co2", "enso"):
            shutil.copytree(root / "latest" / source, Path(folder, source))
        shutil.copytree(root / "daily", Path(folder, "cities"), ignore=shutil.ignore_patterns("places.csv"))
        return history(Path(folder), product)


def show(title: str, table: Any) -> None:
    print(f"\n{title}\n{pd.DataFrame(table).round(4).to_string()}", flush=True)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def peer(python: Path, name: str, *arguments: Any) -> Any:
    """Call a function of `peers.py` in the peer's own environment, with plain lists in and out."""
    with TemporaryDirectory() as folder:
        (exchange := Path(folder) / "exchange").write_bytes(pickle.dumps(arguments))
        script = Path(__file__).resolve().with_name("peers.py")
        subprocess.run([python.absolute(), "-P", script, name, exchange], check=True, cwd=folder)
        return pickle.loads(exchange.read_bytes())
