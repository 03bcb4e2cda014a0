"""The emulator, and the files that it is calibrated from."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import fair_itself
from climops.core.errors import UnreadableError
from climops.models.emulator import MOST_CO2, Emulator
from climops.sources.providers.fair.calibration import Calibration, joined
from tests.helpers import read


@pytest.fixture(scope="module")
def emulator(calibration):
    return Emulator.after_the_past(calibration)


def test_it_equals_fair_run_by_itself(emulator, world, tmp_path):
    for path in (world / "fair").iterdir():
        (tmp_path / path.name).write_text(path.read_text().removeprefix("Simulated\n"))
    fossil = pd.Series(np.linspace(40, -5, len(emulator.future)), emulator.future)
    itself = fair_itself.warming(tmp_path, "ssp370", emulator.calibration.last_past_year, fossil, weather=False)
    members = emulator.calibration.members.index.astype(int)
    ours = emulator.warming("ssp370", fossil.to_numpy()[:, None])[: len(itself)]
    np.testing.assert_allclose(ours, itself[members], atol=1e-6)
    assert itself.loc[2100].median() > 1.5


@given(
    more=st.lists(st.floats(0, 150), min_size=4, max_size=4),
    cuts=st.lists(st.floats(0, 1), min_size=2, max_size=30),
    ssp=st.sampled_from(["ssp119", "ssp245", "ssp585"]),
)
def test_less_co2_in_every_year_never_gives_more_warming(emulator, more, cuts, ssp):
    years = np.linspace(0, 1, len(emulator.future))
    higher = np.interp(years, np.linspace(0, 1, len(more)), more)[:, None]
    lower = higher * (1 - np.resize(cuts, higher.shape))
    assert (emulator.warming(ssp, lower) <= emulator.warming(ssp, higher) + 1e-12).all()


def test_there_is_no_figure_beyond_all_the_fuel_that_there_is(emulator):
    warming = emulator.warming("ssp245", np.full((30, 1), MOST_CO2 / 20.5))[len(emulator.past) :]
    assert np.isfinite(warming[:20]).all() and np.isnan(warming[20:]).all()


def test_a_scenario_is_joined_to_the_past_in_the_pasts_units():
    past = pd.DataFrame({"co2_ffi": [35, 36], "n2o": [9, 10], "cfc_11": [60, 50]}, [2019, 2020])
    scenario = pd.DataFrame({"co2_ffi": [42e3, 12e3, 0], "n2o": [8e3, 4e3, 0], "cfc11": [25, 5, 0]}, [2020, 2080, 2120])
    emissions = joined(past, scenario)
    assert list(emissions.loc[2020]) == [36, 10, 50]
    assert list(emissions.loc[2050]) == pytest.approx([27 - 3, 7.5, 30])
    assert list(emissions.loc[2080]) == pytest.approx([12, 5, 10])


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("volcanic*", None, "no solar and volcanic forcing"),
        ("rcmip*", lambda text: text.replace("ssp370", "ssp434"), "no ssp370"),
        ("rcmip*", lambda text: text.replace("Mt CO2", "Gt C"), "not in Mt CO2"),
        ("rcmip*", lambda text: text.replace("|Sulfur", "|Soot"), "no sulfur"),
        ("species*", lambda text: text.replace("CFC-11", "CFC-12"), "lack cfc_11"),
    ],
)
def test_files_that_do_not_go_together_are_refused_with_the_cause(name, change, cause, folder):
    (path,) = (folder / "fair").glob(name)
    path.write_text(change(path.read_text())) if change else path.unlink()
    with pytest.raises(UnreadableError, match=cause):
        Calibration.from_table(read("fair", *(folder / "fair").iterdir()))
