"""A new GISTEMP month on the real data, beside another checkout. Usage: python -m benchmarks.new_month ROOT CHECKOUT

Both get the same folder, with the daily cities in it, and make all the products that they have. They take turns.
"""

import gzip
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.commands import EMPTY_FLOW

RELEASES = 4  # the first fills the homes
ALSO_MONTHLY = ("delhi", "istanbul", "madrid")  # the monthly tables have other stations of these names
COMMAND = "from flows.cli import main; main()"


def seconds(checkout: Path, code: str, *words: object) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", code, *map(str, words)], cwd=checkout, check=True, capture_output=True)
    return time.perf_counter() - began


def write_folder(root: Path, folder: Path) -> None:
    shutil.copytree(root / "latest", folder)
    for path in root.glob("daily/*.gz"):
        if not path.name.startswith(ALSO_MONTHLY):
            (folder / "cities" / path.stem).write_bytes(gzip.decompress(path.read_bytes()))  # as any release reads it


def main(root: Path, other: Path, scratch: Path) -> None:
    write_folder(root, folder := scratch / "inputs")
    checkouts, times = {"this": Path(__file__).parents[1], "other": other}, defaultdict(list)
    for number, release in enumerate(sorted((root / "gistemp-releases").iterdir())[-RELEASES:]):
        shutil.rmtree(folder / "gistemp")
        shutil.copytree(release, folder / "gistemp")
        for name, checkout in checkouts.items():
            run = (checkout, COMMAND, "run", "--from", folder, "--home", scratch / name)
            times[name, "a new month" if number else "first run"].append(seconds(*run))
            times[name, "nothing new"].append(seconds(*run))
        times["this", "an empty flow"].append(seconds(checkouts["this"], EMPTY_FLOW, scratch / "this"))
    for (name, work), each in sorted(times.items(), key=lambda item: item[0][::-1]):
        print(f"{work:16}{name:8}{median(each):7.1f} s, from {min(each):.1f} to {max(each):.1f}")


if __name__ == "__main__":
    with TemporaryDirectory() as path:
        main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), Path(path))
