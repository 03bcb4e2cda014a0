"""Each reproduction runs on the simulated world, with brief training."""

import numpy as np
import pytest
import xarray as xr

from climops.models.papers import bilstm, deforestation, sarima
from climops.models.papers.networks import convlstm
from climops.models.papers.tournament import search
from climops.papers import PAPERS, cities, reproduce, tournament, warning
from tests.helpers import changed

EXPECTED = {
    "warning": {"table2", "table3", "table4", "table5", "accuracy"},
    "century": {"table1", "century", "hindcasts", "sensitivity"},
    "cities": {"table3", "grid_search", "var", "premise"},
    "tournament": {"table1", "tests", "winners", "preparation", "regression", "time_series"},
    "grid": {"errors", "twenty_years"},
}


@pytest.mark.parametrize("paper", PAPERS)
def test_reproduce(paper, settings, tmp_path, monkeypatch):
    for module in (bilstm, deforestation, convlstm):
        monkeypatch.setattr(module, "EPOCHS", 1)
    for module, name, small in [
        (bilstm, "WINDOW", 2), (sarima, "MAX_ORDER", 1), (warning, "SHUFFLES", 2), (cities, "UNITS", (8,)),
        (cities, "RANDOM_SERIES", 1), (tournament, "TIME_SERIES", tournament.TIME_SERIES[6:8]),
        (tournament, "REGRESSION", tournament.REGRESSION[4:6]),
        (search, "spread", lambda function, jobs, *args, **kwargs: map(function, jobs)),
    ]:  # fmt: skip
        monkeypatch.setattr(module, name, small)
    study = reproduce(changed(settings, era5_first_year=2008), paper, tmp_path / "out", sample=True, draws=1)
    assert set(study.tables) == EXPECTED[paper] == {path.stem for path in study.folder.glob("*.csv")}
    assert all(len(table) for table in study.tables.values())
    page = (study.folder / "index.html").read_text()
    assert "SIMULATED DATA" in page and "<img" in page


def test_the_grid_paper_steps_twice_a_month_when_the_files_do(settings, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(convlstm, "EPOCHS", 1)
    firsts = xr.load_dataset(folder / "grid/era5.nc").isel(valid_time=slice(-60, None))
    middles = firsts.assign_coords(valid_time=firsts.valid_time + np.timedelta64(14, "D"))
    xr.concat([firsts, middles], "valid_time").to_netcdf(folder / "grid/era5.nc")
    study = reproduce(settings, "grid", tmp_path / "out", folder=folder)
    assert study.blocks[0].text.startswith("Twice-monthly snapshots") and "the 45 later steps" in study.blocks[0].text
    assert study.tables["errors"].RMSE.notna().all()
