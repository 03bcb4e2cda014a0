"""The report is drawn from an outlook, and nothing else depends on it."""

import shutil

import jinja2
import pytest

from climops.core import versions
from climops.jobs import run as run_job
from climops.jobs.run import run
from climops.report.rendering import environment
from climops.sources import reading
from tests.helpers import ROOT, TODAY, boom, latest


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Append to a file in a copy of the library, which the versions and the page's shell are then taken from."""
    library = shutil.copytree(versions.LIBRARY, tmp_path / "climops", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(versions, "LIBRARY", library)
    monkeypatch.setattr(environment(), "loader", jinja2.FileSystemLoader(library / "report/templates"))

    def forget():
        for cache in (versions._hashes, versions._version):
            cache.cache_clear()
        environment().cache.clear()

    def append(name, text):
        with (library / name).open("a") as stream:
            stream.write(text)
        forget()

    yield append
    forget()


def cycle(settings, folder):
    return run(settings, folder=folder, only=["warning"], as_of=TODAY)


def test_editing_a_template_or_a_style_only_draws_the_page_again(edit, settings, folder, monkeypatch):
    first = cycle(settings, folder)
    for name in ("report/templates/style.css", "products/warning/section.html", "products/warning/section.py"):
        edit(name, "#edited")
    for module, name in ((reading, "parse"), (run_job, "train"), (run_job, "make")):
        monkeypatch.setattr(module, name, lambda *args, name=name: pytest.fail(f"{name} was called"))
    second = cycle(settings, folder)
    assert (second.new, second.failures, second.outlook.folder) == (False, [], first.outlook.folder)
    assert "#edited" in second.outlook.report.read_text()


def test_editing_a_model_forecasts_again_but_reads_nothing(edit, settings, folder, monkeypatch):
    cycle(settings, folder)
    edit("models/ours/pooled/habit.py", "# edited")
    monkeypatch.setattr(reading, "parse", lambda *args: pytest.fail("a file was parsed"))
    assert cycle(settings, folder).new


def test_a_page_that_cannot_be_drawn_costs_neither_the_outlook_nor_its_alert(edit, settings, folder, receiver):
    cycle(settings, folder)
    boom(folder / "eia/INTL.zip", 2010)
    edit("report/templates/data.html", "{{ 1 / 0 }}")
    broken, still_broken = cycle(settings, folder), cycle(settings, folder)
    assert broken.new and "up for" in receiver.titles[0]
    assert latest(settings, "warning_levels.csv").query("series == 'World'").level.iloc[-1] > 1
    assert "could not be drawn: ZeroDivisionError" in broken.failures[0] and still_broken.failures == broken.failures
    assert 'href="warning_levels.csv"' in broken.outlook.report.read_text()

    shutil.copy(ROOT / "climops/report/templates/data.html", versions.LIBRARY / "report/templates")
    edit("report/templates/data.html", "")
    mended = cycle(settings, folder)
    assert (mended.new, mended.failures, len(receiver.messages)) == (False, [], 1)
    assert "An alert was raised" in mended.outlook.report.read_text()
