"""Damage to a home loses nothing else, repeats no alert, and stalls no run."""

import json
import shutil
from datetime import date, timedelta

import pytest

from climops.core.errors import ClimopsError
from climops.jobs import operate
from climops.jobs.recover import recover
from climops.jobs.run import run
from climops.jobs.status import status
from climops.store.home import Home
from tests.helpers import TODAY, boom, changed, climops, latest, rewrite


@pytest.fixture
def risen(cycle, folder, receiver):
    """The second outlook, whose alert has been sent."""
    boom(folder / "eia/INTL.zip", 2010)
    outlook = cycle().outlook
    assert len(receiver.messages) == 1
    return outlook


def stored(home):
    return {path: path.read_bytes() for pattern in ("outlooks/0*/*", "files/*/*") for path in home.glob(pattern)}


def overwrite(path, content):
    path.chmod(0o644)
    path.write_bytes(content)


CATALOGUE_DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: overwrite(path, b""),
    "cut short": lambda path: overwrite(path, path.read_bytes()[:9000]),
    "overwritten": lambda path: overwrite(path, b"not a database" * 500),
}


@pytest.mark.parametrize("copy_too", [False, True])
@pytest.mark.parametrize("damage", CATALOGUE_DAMAGE)
def test_a_lost_catalogue_stops_the_run_and_is_recovered(damage, copy_too, risen, cycle, settings, receiver, tmp_path):
    before = stored(settings.home)
    for name in ["catalogue.sqlite", "catalogue-copy.sqlite"][: 1 + copy_too]:
        CATALOGUE_DAMAGE[damage](settings.home / name)
    for _ in range(2):
        with pytest.raises(ClimopsError, match="Run `climops recover"):
            cycle()
    assert "2 outlooks" in recover(settings)
    assert not cycle().new and len(receiver.messages) == 1
    assert before.items() <= stored(settings.home).items() and status(settings)["outlook"]["id"] == risen.record.id
    assert set(operate.rebuild(settings, "latest", tmp_path / "again").values()) == {"identical"}


def test_the_command_that_the_error_names_works(risen, settings):
    (settings.home / "catalogue.sqlite").unlink()
    error = climops("status", "--home", settings.home)
    assert error.returncode == 1
    _, *words = " ".join(error.output.split()).split("`")[1].split()
    assert climops(*words).returncode == climops("status", "--home", settings.home).returncode == 0
    with pytest.raises(ClimopsError, match="nothing to recover"):
        recover(settings)


def test_nothing_unrecognised_is_deleted(cycle, settings, folder):
    cycle()
    boom(folder / "eia/INTL.zip", 2015, 0.001)
    second = cycle().outlook.folder
    strangers = [second / "notes.txt", settings.home / "outlooks/00099-mine/a.csv", settings.home / "files/ab/abcdef"]
    for path in strangers:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    for _ in range(2):
        boom(folder / "eia/INTL.zip", 2015, 0.001)
        cycle(keep_outlooks=1)
    assert all(path.read_text() == "mine" for path in strangers) and list(second.iterdir()) == strangers[:1]


OUTLOOK_DAMAGE = {
    "its record cut short": lambda folder: overwrite(folder / "outlook.json", b'{"format": 2, "id'),
    "its record moved away": lambda folder: (folder / "outlook.json").unlink(),
    "a table moved away": lambda folder: (folder / "warning_levels.csv").unlink(),
    "a table saved over": lambda folder: overwrite(folder / "warning_levels.csv", b"series;year\n"),
    "its report moved away": lambda folder: (folder / "report.html").unlink(),
    "all of it moved away": shutil.rmtree,
}


@pytest.mark.parametrize("damage", OUTLOOK_DAMAGE)
def test_a_damaged_outlook_is_made_again_without_its_alert(damage, risen, cycle, settings, folder, receiver):
    levels = latest(settings, "warning_levels.csv")
    OUTLOOK_DAMAGE[damage](risen.folder)
    assert cycle().failures == [] and not cycle().new and len(receiver.messages) == 1
    assert latest(settings, "warning_levels.csv").equals(levels)
    assert json.loads((settings.home / "outlooks/latest/outlook.json").read_text())["key"] == risen.record.key
    assert (settings.home / "outlooks/latest/report.html").exists()


@pytest.mark.parametrize("damage", OUTLOOK_DAMAGE)
def test_a_rise_is_found_although_the_outlook_before_it_is_damaged(damage, cycle, folder, receiver):
    OUTLOOK_DAMAGE[damage](cycle().outlook.folder)
    boom(folder / "eia/INTL.zip", 2010)
    assert cycle().sent == 1 and "World warning level up" in receiver.titles[0]


def test_real_data_cannot_be_dated_in_the_future(settings, folder):
    with pytest.raises(ClimopsError, match="is in the future"):
        run(settings, folder=folder, as_of=date.today() + timedelta(days=1))
    assert not settings.home.exists()


def test_an_outlook_that_was_dated_in_the_future_locks_no_home(risen, cycle, settings):
    Home(settings.home).rows("UPDATE outlooks SET as_of = '2072-01-04' WHERE id = ?", risen.record.id)
    assert cycle().new and risen.folder.exists()


def test_a_run_whose_files_were_all_refused_fails(cycle, settings, folder, tmp_path):
    shutil.copytree(folder / "gistemp", tmp_path / "only/gistemp")
    rewrite(tmp_path / "only", "gistemp", lambda text: "<html>Error</html>")
    done = climops("run", "--home", settings.home, "--from", tmp_path / "only", "--as-of", TODAY)
    assert done.returncode == 1 and "was refused" in done.output
    shutil.copytree(folder / "co2", tmp_path / "only/co2")
    assert run(changed(settings), folder=tmp_path / "only", as_of=TODAY).failures == []
