"""The warning alerts of 2001-2025, issued each April and November. Usage: python -m benchmarks.warning_replay ROOT

ROOT holds `latest`, and Carbon Monitor's older releases in `emissions`. Each run gets the files as far as they had come
out by then, and is a real `run` that alerts a local receiver.
"""

import json
import shutil
import sys
from contextlib import closing
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks import holds
from benchmarks.common import MONITOR_RELEASES, show
from climops.core import tidy
from climops.core.csv_files import read_csv
from climops.core.periods import Month
from climops.core.tiers import Scale
from climops.jobs.run import run
from climops.products.warning.spec import DELAYS
from climops.settings import Settings
from tests.providers.web import Receiver

DAYS = [date(year, month, 20) for year in range(2001, 2026) for month in (4, 11)]
LAST_OBSERVED = 2021
FIGURES = ["level", "q50", "p_low", "p_medium", "p_high"]


def write_inputs(root: Path, eia: pd.DataFrame, day: date, folder: Path) -> None:
    """`--as-of` hides the IMF's later editions by itself."""
    shutil.rmtree(folder, ignore_errors=True)
    for source in ("eia", "gcb", "carbon_monitor"):
        (folder / source).mkdir(parents=True)
    (folder / "weo").symlink_to((root / "latest/weo").resolve())
    newest = {source: Month.last_ended(day) - delay for source, delay in DELAYS.items()}
    with (folder / "eia/INTL.txt").open("w") as stream:
        for (name, unit), rows in eia[tidy.end_months(eia) <= newest["eia"]].groupby(["series", "unit"], observed=True):
            kind, unit = unit.rsplit("-", 1)
            series_id = f"INTL.{kind}-{name.replace('World', 'WORL')}-{unit}.A"
            print(
                json.dumps({"series_id": series_id, "data": list(zip(rows.period, rows.value, strict=True))}),
                file=stream,
            )
    gcb = pd.read_csv(next((root / "latest/gcb").iterdir()))
    gcb[gcb.Year.map(Month.december) <= newest["gcb"]].to_csv(folder / "gcb/flat.csv", index=False)
    for came_out, name in MONITOR_RELEASES.items():
        if came_out <= day:
            shutil.copy(root / name, folder / "carbon_monitor")


def world(folder: Path, day: date) -> pd.DataFrame:
    """The years and the spans."""
    years, spans = (read_csv(folder / f"warning_{name}.csv").query("series == 'World'") for name in ("levels", "spans"))
    years = years.assign(first_year=years.year, last_year=years.year)
    return pd.concat([years, spans.assign(kind="span")]).assign(issued=day)


def rises(causes: dict[str, list[str]], day: date) -> pd.DataFrame:
    """As the alert words them. A year that is already observed is news, but no forecast."""
    lines = pd.Series([line for lines in causes.values() for line in lines if "observed)" not in line], dtype=str)
    found = lines.str.extract(r"^World (?P<first>\d{4})-?(?P<last>\d{4})?.*?: level \d to (?P<level>\d)")
    return found.fillna({"last": found["first"]}).dropna().astype(int).assign(issued=day)


def judge(announced: pd.DataFrame, issues: pd.DataFrame) -> None:
    growth = issues[(issues.issued == DAYS[-1]) & (issues.kind == "observed")].set_index("first_year").q50
    announced = announced[announced["last"] <= LAST_OBSERVED]
    came = [Scale().level(growth.loc[first:last].mean()) for first, last in announced[["first", "last"]].to_numpy()]
    ends = pd.to_datetime(announced["last"].astype(str) + "-12-31")
    announced = announced.assign(
        outcome=(came >= announced.level).map({True: "hit", False: "false alarm"}),
        years_before_its_end=(ends - pd.to_datetime(announced.issued)).dt.days / 365.25,
    )
    show("Every rise whose outcome is known", announced.round({"years_before_its_end": 1}).reset_index(drop=True))
    of = pd.Series("year, after its end", announced.index).mask(announced.years_before_its_end > 0, "year")
    of = of.mask(announced["first"] < announced["last"], "span")
    show(
        "Leads in years", announced.groupby([of, "outcome"]).years_before_its_end.agg(["size", "min", "median", "max"])
    )

    years = issues[issues.kind != "span"].set_index(["first_year", "issued"])
    observed = pd.Series(Scale().level(growth), growth.index).loc[DAYS[0].year : LAST_OBSERVED]
    for month in (4, 11):
        missed = [
            f"{year} ({level})" for year, level in observed.items() if level > years.level[year, date(year, month, 20)]
        ]
        print(f"Observed above the level of month {month} of that year:", ", ".join(missed))
    for year in (2010, 2021):
        near = years.loc[year].loc[date(year - 1, 1, 1) : date(year + 1, 12, 31), FIGURES]
        show(f"{year}, which came in at {growth[year]:+.1%}", near)


def main(root: Path) -> None:
    eia = holds.table_of("eia", holds.files(root, "latest/eia/*"))
    announced, issues = [], []
    with closing(Receiver()) as receiver, TemporaryDirectory() as scratch:
        settings = Settings(
            home=Path(scratch) / "home", alert_urls=[receiver.channel], without_models=["bilstm-svm-rf"]
        )
        for day in DAYS:
            write_inputs(root, eia, day, folder := Path(scratch) / "inputs")
            result = run(settings, folder=folder, only=["warning"], as_of=day)
            if result.failures or any(source["state"] == "quarantined" for source in result.sources):
                raise RuntimeError(result)
            issues.append(world(result.outlook.folder, day))
            announced.append(rises(result.outlook.record.changes.causes, day))
            print(day, *(f"{each['title']}\n{each['message']}\n" for each in receiver.messages), flush=True)
            receiver.messages.clear()
    judge(pd.concat(announced, ignore_index=True), pd.concat(issues))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
