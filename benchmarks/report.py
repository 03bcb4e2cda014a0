"""The report's size and speed, and the Python interface's. Usage: python -m benchmarks.report HOME [TABLE]

HOME holds an outlook, and TABLE is one site's file. It needs chromium.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import climops

REPEATS = 5
TIMED = "import time; {prepare}; began = time.perf_counter(); {work}; print(time.perf_counter() - began)"


def page(home: Path) -> None:
    outlook, seconds = climops.open_outlook(home), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(REPEATS):
            tab = browser.new_page()
            tab.goto(outlook.report.resolve().as_uri())
            ready = tab.wait_for_function("document.body.matches('.is-ready') && performance.now()")
            seconds.append(ready.json_value() / 1000)
        tab.get_by_label("Find a country").focus()
        names = set(tab.locator("#finder option").evaluate_all("options => options.map(option => option.value)"))
    cities = set(outlook.table("cities").series)
    found = sum(f"{city} · Cities" in names for city in cities)
    print(f"The page: {outlook.report.stat().st_size / 1e6:.1f} MB, every chart drawn in {median(seconds):.2f} s")
    print(f"Its search finds {found:,} of {len(cities):,} cities")


def in_a_new_process(label: str, work: str, prepare: str = "pass") -> None:
    command = [sys.executable, "-c", TIMED.format(prepare=prepare, work=work)]
    print(f"{label}: {median(float(subprocess.check_output(command)) for _ in range(REPEATS)):.2f} s")


if __name__ == "__main__":
    page(Path(sys.argv[1]))
    if sys.argv[2:]:
        forecast = f"climops.forecast({sys.argv[2]!r}, home={sys.argv[1]!r})"
        in_a_new_process("import climops", "import climops")
        in_a_new_process("The first forecast, with every import", forecast, "import climops")
        in_a_new_process("A later one", forecast, f"import climops; {forecast}")
