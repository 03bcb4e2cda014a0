"""Reading days against pandas, and past years' indices against xclim. Usage: python -m benchmarks.days ROOT PEER

ROOT holds `latest` and `daily`. PEER is the Python of an environment with xclim 0.62, whose bare functions
are its quickest form.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import daily_history, peer, show, timed
from climops.core.files import RawFile
from climops.core.indices import HOT_DAYS
from climops.core.periods import Step
from climops.products.heat.observed import observed_indices
from climops.settings.watches import TEMPERATURES
from climops.sources.providers.cities.readers import read_with_days

REPEATS = 5


def best_time(work: Callable[[], object]) -> float:
    return min(timed(work)[0] for _ in range(REPEATS))


def main(root: Path, python: Path) -> None:
    files = sorted((root / "daily").glob("*.gz"))
    reading = best_time(lambda: [read_with_days(RawFile(file.name, "", file)) for file in files])
    with_pandas = best_time(lambda: [pd.read_csv(file) for file in files])

    history = daily_history(root, "heat")
    panel, places = history.panels["cities"], history.panels["cities"].keys.series.unique()
    counting = best_time(lambda: observed_indices(history.indices, panel))
    ours, days = observed_indices(history.indices, panel), panel.days(Step.DAY.covering(panel.years))
    by_temperature = {name: days[panel.keys.variable == name] for name in TEMPERATURES}
    hot = ours.keys.threshold[ours.keys.variable == HOT_DAYS].to_numpy("float32")
    with_xclim, theirs = peer(python, "xclim", f"{panel.start}-01-01", by_temperature, hot)

    gaps = {}
    for name, values in theirs.items():
        gap = np.abs(ours.annual_of(name, places, panel.years) - values)
        gaps[name] = {"years": np.isfinite(gap).sum(), "over 0.01": (gap > 0.01).sum(), "largest gap": np.nanmax(gap)}
    show("Observed indices against xclim's", pd.DataFrame(gaps).T)
    seconds = {f"Reading {len(files)} files": (reading, with_pandas), "Past years' indices": (counting, with_xclim)}
    table = pd.DataFrame(seconds, ["climops", "pandas or xclim"]).T
    show("Seconds", table.assign(ratio=table.climops / table["pandas or xclim"]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
