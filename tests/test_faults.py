"""Kills, a full disk and two runs at once: no partial outlook, no lost release, no lost alert."""

import itertools
import json
import multiprocessing
import os
import random
import resource
import shutil
import sqlite3
import time
import zipfile
from contextlib import suppress

import pytest

from climops.jobs.run import run
from climops.store import releases
from climops.store.home import Home
from tests.helpers import TODAY, boom, changed

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["climops.jobs.run", "great_expectations", "scipy.stats", "tests.test_faults"])


def cycle(settings, folder):
    return run(settings, folder=folder, only=["warning"], as_of=TODAY)


def announce_and_cycle(settings, folder, pipe):
    """Says when the pull, and later the publishing, begins."""

    def step(name, function):
        if name in ("pull eia", "publish"):
            pipe.send(name)
        return function

    run(settings, folder=folder, only=["warning"], as_of=TODAY, step=step)


def cycle_without_room(settings, folder, size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    with suppress(OSError, sqlite3.Error):
        cycle(settings, folder)


@pytest.fixture
def homes(settings, folder, tmp_path):
    """Copies of a home with one outlook, while `folder` holds a release that raises the level."""
    cycle(settings, folder)
    boom(folder / "eia/INTL.zip", 2010)
    return (
        changed(settings, home=shutil.copytree(settings.home, tmp_path / str(n), symlinks=True))
        for n in itertools.count()
    )


def assert_whole(settings):
    folder = settings.home / "outlooks/latest"
    record = json.loads((folder / "outlook.json").read_text())
    assert (folder / "report.html").read_text().rstrip().endswith("</html>")
    for name in record["products"]["warning"]["files"]:
        assert zipfile.is_zipfile(folder / name) or (folder / name).read_text().endswith("\n")
    home = Home(settings.home)
    assert all(file.path.exists() for file in releases.in_use(home, "eia").files)


def assert_recovers(settings, folder, receiver, copies=(1,)):
    assert_whole(settings)
    assert cycle(settings, folder).failures == []
    assert_whole(settings)
    assert len(receiver.messages) in copies and len({message["message"] for message in receiver.messages}) == 1
    assert "up for" in receiver.titles[0]
    receiver.messages.clear()


def test_kill_9_at_random_moments(homes, folder, receiver):
    """Two in three are aimed at the short time of publishing. TEST_KILLS sets how many."""
    rng, kills, spans = random.Random(0), 0, {}
    while kills < int(os.environ.get("TEST_KILLS", 6)):
        settings = next(homes)
        for _ in range(3):
            ours, theirs = PROCESSES.Pipe(duplex=False)
            (process := PROCESSES.Process(target=announce_and_cycle, args=(settings, folder, theirs))).start()
            theirs.close()
            times = {ours.recv(): time.monotonic()}
            if not spans or kills % 3:
                times |= {ours.recv(): time.monotonic()}
            process.join(rng.uniform(0, spans[list(times)[-1]]) if spans else None)
            if not process.is_alive():
                assert process.exitcode == 0
                spans |= {name: time.monotonic() - began for name, began in times.items()}
                break
            process.kill(), process.join()
            kills += 1
            assert_whole(settings)
        assert_recovers(settings, folder, receiver, copies=(1, 2, 3, 4))


def test_a_disk_with_no_room(homes, folder, receiver):
    for size in (0, 20_000, 80_000):
        settings = next(homes)
        (process := PROCESSES.Process(target=cycle_without_room, args=(settings, folder, size))).start()
        process.join()
        assert_recovers(settings, folder, receiver)


def test_two_runs_at_once(homes, folder, receiver):
    settings = next(homes)
    pair = [PROCESSES.Process(target=cycle, args=(settings, folder)) for _ in range(2)]
    for action in ("start", "join"):
        for process in pair:
            getattr(process, action)()
    assert [process.exitcode for process in pair] == [0, 0] and len(list(settings.home.glob("outlooks/0*"))) == 2
    assert_recovers(settings, folder, receiver)
