"""What users stored opens whole. `stores/` has a simulated home in each format, as that release wrote it."""

import tarfile
from datetime import date
from pathlib import Path

import pytest

from climops.core.csv_files import read_csv
from climops.jobs import operate
from climops.jobs.run import run
from climops.jobs.status import status
from climops.store.home import FORMAT, Home
from tests.helpers import changed


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_home_opens_rebuilds_and_carries_on(version, settings, tmp_path):
    with tarfile.open(Path(__file__).parent / "stores" / f"simulated-format-{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    old = settings.home / "outlooks" / status(settings)["outlook"]["id"]
    contents = {path: path.read_bytes() for path in old.iterdir()}
    assert len(Home(settings.home).rows("SELECT * FROM alerts")) == 1

    operate.rebuild(settings, "latest", tmp_path / "again")
    for name in ("warning_levels.csv", "global.csv"):
        was, now = (read_csv(folder / name).query("kind == 'observed'") for folder in (old, tmp_path / "again"))
        assert list(was["mean"]) == list(now["mean"]) != []

    result = run(
        changed(settings, digest=True), sample=True, only=["warning", "global"], as_of=date(2004, 1, 2), pull=False
    )
    record = result.outlook.record
    assert result.new and result.failures == [] and record["changes"]["previous"] == "2003-01-02"
    assert record["products"]["warning"]["headline"]["scale"]["version"] == 2
    assert "theta" in record["products"]["global"]["weights"]
    assert contents == {path: path.read_bytes() for path in old.iterdir()}
