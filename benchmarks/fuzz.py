"""Seeded damage to small sound files, under a memory cap. Usage: python -m benchmarks.fuzz [SECONDS] [SEED]

Each must give a table or a clear refusal. Any other error ends the run, and leaves its file as `fuzz-failure`.
"""

import faulthandler
import gzip
import io
import json
import random
import re
import resource
import sys
import time
import zipfile
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pandas as pd

from climops import sample
from climops.core.errors import ClimopsError
from climops.jobs.check import check
from climops.settings import Settings

MEMORY_CAP = 3 * 10**9
HANG_S = 30
PYTHONS_WORDS = r"\w+Error\b|Traceback|NoneType|dtype|<class"
# Words that mean something to some reader.
TOKENS = (
    "", " ", "NaN", "inf", "1e999", "-0", "-99.9", "9" * 400, "1,234", "1.234,5", "0001-01-01", "9999-12-31", "2200",
    "1600", "2024-02-30", "31/12/99", "24:00", "25:61", "null", "true", "[]", "{}", "[[" * 600, '"', "'", "\0", "\r",
    "\n\n", ",,,", ";", "\t", "|", "°F", "−", "İ", "\ud7ff", "=1+1", "time", "year", "date", "value", "variable",
    "hour", "tmax_k", "WORL", "WLD", "<a>", "&x;", "%s{0}",
)  # fmt: skip


def sound_files(folder: Path) -> list[tuple[str, bytes]]:
    """Each with its source. All are simulated."""
    sample.write(folder, date(2020, 1, 15), Settings(sample_cities=1, sample_countries=1, sample_grid_degrees=45))
    bulk = zipfile.ZipFile(folder / "eia/INTL.zip").read("INTL.txt").decode()
    series = json.loads(bulk.partition("\n")[0])
    years, values = zip(*series["data"], strict=True)
    facets = {"productId": "4008", "activityId": "8", "countryRegionId": "WORL", "unit": "MMTCD"}
    api_rows = [facets | {"period": year, "value": str(value)} for year, value in series["data"]]
    days = pd.DataFrame({"date": pd.date_range("2019-12-01", "2020-02-29").astype(str), "tmax": 50, "tmin": 41})
    hours = {"time": list(range(1577836800, 1577836800 + 3600 * 744, 3600)), "temperature_2m": [1.5] * 744}
    texts = {
        "cities": [
            "".join((folder / "cities/cities.csv").read_text().splitlines(keepends=True)[:80]),
            days.assign(station="USC00000001", name="Town")[["station", "name", *days]].to_csv(index=False),
            "Town, °C\nYear;Jan;Feb;Mar;Apr;May;Jun;Jul;Aug;Sep;Oct;Nov;Dec\n"
            + f"2018{';1,5' * 12}\n2019{';2' * 12}\n",
            "latitude,longitude\n1,2\n\n"
            + days.set_axis(["time", "temperature_2m_max", "x"], axis=1).to_csv(index=False),
            json.dumps({"latitude": 1, "longitude": 2, "utc_offset_seconds": 0, "hourly": hours}),
        ],
        "eia": [
            bulk,
            json.dumps({"response": {"data": api_rows}}),
            pd.DataFrame(api_rows).to_csv(index=False),
            f"API,,{','.join(years)}\n{series['series_id']},CO2,{','.join(map(str, values))}\n",
        ],
        "gcb": [(folder / "gcb/GCB_MtCO2_flat.csv").read_text()],
        "weo": [
            (folder / "weo/weo.xml").read_text(),
            "country,ISOAlpha_3Code,year,S2019ngdp_rpch,F2019ngdp_rpch\nWorld,,2020,3.6,3.4\nPeru,PER,2020,4,3.6\n",
        ],
    }
    return [(source, text.encode()) for source, each in texts.items() for text in each]


def damaged(content: bytes, chance: random.Random) -> bytes:
    """One change to a word, a line or a stretch of bytes. Headers come first, so they get half of all changes."""
    reach = chance.choice([len(content), min(len(content), 200)])
    start = chance.randrange(reach + 1)
    stop = start + chance.choice([0, 1, 3, 40])
    lines = content.split(b"\n")
    line = chance.randrange(len(lines))
    match chance.randrange(7):
        case 0:
            return content[:start]
        case 1:
            return content[:start] + chance.randbytes(stop - start) + content[stop:]
        case 2:
            return content[:start] + content[start:stop] * chance.choice([0, 2, 500]) + content[stop:]
        case 3:
            return b"\n".join([*lines[:line], *chance.choices(lines, k=chance.randrange(3)), *lines[line + 1 :]])
    word = re.compile(rb"[\w.-]+").search(content, start)
    return content[: word.start()] + chance.choice(TOKENS).encode() + content[word.end() :] if word else content


def packed(content: bytes, chance: random.Random) -> bytes:
    """Mostly as it is; else gzipped, zipped or as a workbook, and then perhaps damaged again."""
    stream = io.BytesIO()
    match chance.randrange(12):
        case 0:
            stream.write(gzip.compress(content, mtime=0))
        case 1:
            with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("data.txt", content)
        case 2:
            book = openpyxl.Workbook()
            for line in re.sub(r"[^\n -~]", "", content[:5000].decode(errors="ignore")).split("\n"):
                book.active.append(line.split(","))
            book.save(stream)
        case _:
            return content
    return damaged(stream.getvalue(), chance) if chance.random() < 0.5 else stream.getvalue()


def outcomes(folder: Path, seed: int) -> Iterator[tuple[str, str]]:
    """Without end: a source, and what came of one damaged file, which lies at `folder / "case"`."""
    files, path = sound_files(folder), folder / "case"
    for number in count():
        chance = random.Random(f"{seed} {number}")
        source, content = files[number % len(files)]
        for _ in range(chance.randint(1, 3)):
            content = damaged(content, chance)
        path.write_bytes(packed(content, chance))
        try:
            checked = check(source, [path])
            refusal = " ".join(checked.refusals)
            if not refusal:
                checked.description(), checked.values()
        except ClimopsError as error:
            refusal = str(error)
        assert not re.search(PYTHONS_WORDS, refusal), refusal
        yield source, "no cause" if "not one that climops knows" in refusal else "refused" if refusal else "read"


def main(seconds: float = 600, seed: int = 0) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    tally: Counter[tuple[str, str]] = Counter()
    with TemporaryDirectory() as scratch:
        began = last = time.monotonic()
        slowest = 0.0
        try:
            for outcome in outcomes(Path(scratch), int(seed)):
                faulthandler.dump_traceback_later(HANG_S, exit=True)
                slowest = max(slowest, time.monotonic() - last) if tally else 0
                tally[outcome] += 1
                if (last := time.monotonic()) > began + seconds:
                    break
        except BaseException:
            Path("fuzz-failure").write_bytes((Path(scratch) / "case").read_bytes())
            raise
    print(pd.Series(tally).unstack(fill_value=0))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{tally.total():,} files. The slowest took {slowest:.1f} s, and the peak memory was {peak:.2f} GB.")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
