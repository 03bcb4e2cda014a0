"""`climops check`, which needs no home."""

import pandas as pd
import pytest
from typer.testing import CliRunner

from climops.core.errors import ClimopsError
from climops.jobs.check import check
from climops.sources import SOURCES
from flows.cli import app
from tests.helpers import edit_eia, saved


@pytest.mark.parametrize("source", SOURCES)
def test_every_sources_sample_passes(source, world):
    checked = check(source, [world / source])
    assert not checked.refusals and checked.description()
    assert list(checked.values()) == ["series", "variable", "year", "month", "value"]


def test_the_command_shows_how_it_read_and_writes_what_would_be_used(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    table = saved(tmp_path, "Site,Year,Month,Tmax (°F)\n=Oslo,2190,1,50\n=Oslo,2190,2,-999\n")
    done = CliRunner().invoke(app, ["check", "cities", str(table), "--out", str(out := tmp_path / "out.csv")])
    assert done.exit_code == 0 and set(tmp_path.iterdir()) == {table, out}
    assert all(words in done.output for words in ("tmax in °F", "code for a missing value", "reaches to 2190-02"))
    assert out.read_text() == "series,variable,year,month,value\n'=Oslo,tmax,2190,1,10.0\n"
    again = CliRunner().invoke(app, ["check", "cities", str(table), "--out", str(table)])
    assert isinstance(again.exception, ClimopsError) and table.read_text().startswith("Site")


def test_a_short_or_old_record_is_described_and_a_wrong_one_refused(folder, tmp_path):
    title, header, *rows = (folder / "gistemp/GLB.Ts+dSST.csv").read_text().splitlines()
    short = check("gistemp", [saved(tmp_path, "\n".join([title, header, *rows[-45:-5], ""]))])
    assert not short.refusals and "Too little" in short.remarks[0] and "overdue" in short.remarks[1]
    edit_eia(folder / "eia/INTL.zip", lambda name, year, value: 1000 * value if "4008-8-WORL" in name else value)
    assert "cannot be in million tonnes" in check("eia", [folder / "eia"]).refusals[0]


def test_one_unreadable_city_file_is_refused_and_the_other_described(tmp_path):
    good, bad = saved(tmp_path, "year,tmean_c\n2020,5\n", "Oslo.csv"), saved(tmp_path, "year,rain\n2020,5\n")
    checked = check("cities", [good, bad])
    assert checked.refusals[0].startswith(f"{bad}: it holds rain")
    assert checked.values().astype(object).fillna("").to_numpy().tolist() == [["Oslo", "tmean", 2020, "", 5]]


def test_a_grid_gives_its_area_mean(world):
    values = check("grid", [world / "grid"]).values()
    assert set(values.variable) == {"mean"} and not pd.Index(values.year * 12 + values.month).has_duplicates
