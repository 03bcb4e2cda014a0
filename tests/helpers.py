import json
import os
import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd

from climops.core import tidy
from climops.core.csv_files import read_csv
from climops.core.files import RawFile
from climops.core.periods import Month, Step, calendar_month
from climops.jobs import holds
from climops.jobs.status import status
from climops.settings import Settings
from climops.sources import SOURCES
from climops.store import releases
from climops.store.home import Home

TODAY = date(2020, 1, 15)
ROOT = Path(__file__).parents[1]
QUICK = {"without_models": ["bilstm-svm-rf"], "sample_cities": 3, "sample_countries": 4, "sample_grid_degrees": 45}


def settings_for(home, **more):
    return Settings(home=home, **QUICK | more)


def changed(settings, **more):
    return Settings(**dict(settings) | more)


def read(source, *paths):
    tables = [SOURCES[source].read(RawFile(path.name, "", path)) for path in paths]
    return with_calendar(SOURCES[source].combine(tables).reset_index(drop=True))


def saved(folder, content, name="file.csv"):
    (path := folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(path, sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def with_calendar(table):
    """A tidy table with each row's `year` and, unless it is a whole year, the number of its `month`."""
    month = calendar_month(tidy.end_months(table)) + 1
    return table.assign(year=tidy.years(table), month=month.where(table.step != Step.YEAR))


def grid_in(folder, scratch):
    path = folder / "grid/era5.nc"
    return SOURCES["grid"].as_grid(read("grid", path), [RawFile(path.name, "", path)], scratch)


def value(table, **where):
    for name, wanted in where.items():
        table = table[table[name] == wanted]
    (found,) = table.value
    return found


def latest(settings, name):
    return read_csv(settings.home / "outlooks" / "latest" / name)


def state(result, source):
    return next(each for each in result.sources if each["name"] == source)


def rewrite(folder, source, change, name="*"):
    """Change the text of a source's one file."""
    (path,) = (folder / source).glob(name)
    path.write_text(change(path.read_text()))
    return path


def edit_gistemp(folder, month, value):
    """`month` is written like 2019-08."""
    year, number = map(int, month.split("-"))
    rewrite(
        folder, "gistemp", lambda text: re.sub(rf"(\n{year}(?:,[^,]*){{{number - 1}}}),[^,\n]*", rf"\1,{value}", text)
    )


@contextmanager
def editing_cities(folder):
    path = folder / "cities/cities.csv"
    table = pd.read_csv(path)
    yield table
    table.to_csv(path, index=False)


def in_use(settings, source, day=TODAY):
    """The values that forecasts are made from."""
    home, last_month = Home(settings.home), Month.last_ended(day)
    release = releases.in_use(home, source)
    return with_calendar(holds.reader(home, release).view(last_month, holds.current(home, release, last_month)))


def held(settings, source):
    """The reasons that `climops status` gives."""
    (found,) = (each for each in status(settings)["sources"] if each["name"] == source)
    return [each["reason"] for each in found["held"]]


def edit_eia(path, change):
    """Rewrite a bulk zip with `change(series_id, year, value)`; None drops the value."""
    lines = []
    for series in map(json.loads, zipfile.ZipFile(path).read("INTL.txt").splitlines()):
        data = [[year, change(series["series_id"], int(year), value)] for year, value in series["data"]]
        lines.append(json.dumps(series | {"data": [pair for pair in data if pair[1] is not None]}))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("INTL.txt", "\n".join(lines))


def boom(path, since, rate=0.06):
    """From `since` on, fuel use and emissions both grow faster."""
    edit_eia(path, lambda name, year, value: value * (1 + rate) ** max(0, year - since + 1))


def is_co2(series_id):
    return "-8-" in series_id


def environment(**variables):
    quick = {f"CLIMOPS_{name.upper()}": json.dumps(each) for name, each in QUICK.items()}
    return os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"} | quick | variables


def climops(*words, cwd=None, **variables):
    """The installed command. Whatever happens, the user sees no traceback or warning."""
    done = subprocess.run(
        ["climops", *map(str, words)],
        env=environment(**variables),
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=400,
    )
    done.output = done.stdout + done.stderr
    assert "Traceback" not in done.output and "Warning:" not in done.output, done.output
    return done
