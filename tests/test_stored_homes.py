"""What users stored opens whole. `stores/` has a simulated home in each format, as that release wrote it."""

import os
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from climops.core.csv_files import read_csv
from climops.jobs import operate
from climops.jobs.retrain import retrain
from climops.jobs.run import run
from climops.jobs.status import status
from climops.products import PRODUCTS
from climops.store import outlooks
from climops.store.home import Home
from climops.store.migrations import FORMAT
from tests.helpers import ROOT, changed

pytestmark = pytest.mark.usefixtures("whole_hindcasts")

FORMAT_1_COMMIT = "cd77baf"
WRITE_A_HOME = """
import sys
from datetime import date

from climops.jobs.run import run
from climops.settings import Settings

home, folder, channel = sys.argv[1:]
settings = Settings(home=home, alert_urls=[channel], without_models=["bilstm-svm-rf"])
run(settings, folder=folder, only=["warning"], as_of=date(2003, 1, 2))
run(settings, folder=folder, only=["warning", "global", "cities"], as_of=date(2005, 1, 2))
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.glob("0*/*")}


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_home_opens_rebuilds_and_carries_on(version, settings, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "stores" / f"simulated-format-{version}.tar.xz", tmp_path)
    before = contents(settings.home / "outlooks")
    state = status(settings)
    assert len(state["sources"]) == 8 and state["sources"][0]["newest"] == "2000"
    assert len(Home(settings.home).rows("SELECT * FROM alerts")) == 1

    operate.rebuild(settings, "latest", tmp_path / "again")
    old = settings.home / "outlooks" / state["outlook"]["id"]
    for name in ("warning_levels.csv", "global.csv"):
        was, now = (read_csv(folder / name).query("kind == 'observed'") for folder in (old, tmp_path / "again"))
        assert list(was["mean"]) == list(now["mean"]) != []

    only, day = ["warning", "global"], date(2004, 1, 2)
    result = run(changed(settings, digest=True), sample=True, only=only, as_of=day, pull=False)
    record = result.outlook.record
    assert result.new and result.failures == [] and record.changes.previous == date(2003, 1, 2)
    assert record.products["warning"].headline.scale["version"] == 2 and "theta" in record.products["global"].weights
    assert before.items() <= contents(settings.home / "outlooks").items()


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_product_that_is_carried_forward_is_still_drawn_and_summed_up(version, settings, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "stores" / f"simulated-format-{version}.tar.xz", tmp_path)
    result = run(settings, sample=True, only=["global"], as_of=date(2003, 1, 3), pull=False)
    page = result.outlook.report.read_text()
    assert result.failures == [] and "CO2 emissions, 2003<" in page and "nan" not in page.split()
    product = PRODUCTS["warning"]
    assert len(product.summary(product.headline_of(result.outlook.record.products["warning"]), None)[1].rows) == 10


def test_stored_fits_of_format_1_need_no_retraining(settings, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "stores" / "simulated-format-1.tar.xz", tmp_path)
    result = retrain(settings, sample=True, only=["global"], models=["theta"], as_of=date(2003, 1, 2))
    assert result.trained == {"global": {"theta": 0}}


def test_a_real_home_of_format_1_keeps_its_outlooks_and_sends_its_unsent_alert_once(
    shared, settings, receiver, tmp_path
):
    code = tmp_path / "code.tar"
    if subprocess.run(["git", "archive", "-o", code, FORMAT_1_COMMIT, "climops"], cwd=ROOT).returncode:
        pytest.skip("this checkout has no history")
    shutil.unpack_archive(code, tmp_path / "code")
    receiver.faults["/"] = "down"
    command = [sys.executable, "-c", WRITE_A_HOME, settings.home, shared / "latest", receiver.channel]
    subprocess.run(command, cwd=tmp_path / "code", env=os.environ | {"PYTHONPATH": "."}, check=True)
    receiver.faults.clear()
    before = contents(settings.home / "outlooks")

    stored = list(outlooks.newest_first(Home(settings.home)))
    assert [outlook.record.format for outlook in stored] == [1, 1] and status(settings)["unsent_alerts"] == 1
    for outlook in stored:
        again = tmp_path / outlook.record.id
        assert set(operate.rebuild(settings, outlook.record.id, again)) >= set(outlook.data_files) - {"outlook.json"}
        for path in outlook.folder.glob("*.csv"):
            was, now = (read_csv(folder / path.name) for folder in (outlook.folder, again))
            if "kind" in was:
                now = now.loc[now.series.isin(was.series), list(was)]
                was, now = (each[each.kind == "observed"].reset_index(drop=True) for each in (was, now))
                pd.testing.assert_frame_equal(was, now, atol=2e-5)

    only, day = ["warning", "global", "cities"], date(2005, 1, 2)
    assert [run(settings, folder=shared / "latest", only=only, as_of=day).sent for _ in range(2)] == [1, 0]
    assert "World 2004 (past, observed)" in receiver.messages[0]["message"]
    assert before.items() <= contents(settings.home / "outlooks").items()
