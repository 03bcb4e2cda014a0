"""Two Dask worker processes give the results of one machine, even when one is killed."""

import os
import signal

import numpy as np
import pytest
import xarray as xr

from climops.core import cluster
from climops.jobs.run import run
from climops.models.papers.tournament import search
from climops.models.papers.tournament.algorithms import TIME_SERIES
from climops.products.grid import bands
from tests.helpers import TODAY, changed


@pytest.fixture
def scheduler(monkeypatch, tmp_path):
    """Its address. In each piece of work, one worker is killed as it starts a job, but not the first jobs."""
    import distributed

    def sabotaged(function, jobs, address, **options):
        def job(numbered):
            if numbered[0] == 4 and address and not (mark := tmp_path / "killed").exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return function(numbered[1])

        return cluster.spread(job, enumerate(jobs), address, **options)

    for module in (search, bands):
        monkeypatch.setattr(module, "spread", sabotaged)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": 60,
    }
    with distributed.LocalCluster(**options) as local:
        yield local.scheduler_address
    assert (tmp_path / "killed").exists()


def test_the_grid(scheduler, settings, folder, monkeypatch):
    monkeypatch.setattr(bands, "BAND_CELLS", 8)
    spread = changed(settings, home=settings.home.parent / "spread", dask_scheduler=scheduler)
    here, there = (run(each, folder=folder, only=["grid"], as_of=TODAY).outlook.folder for each in (settings, spread))
    xr.testing.assert_identical(xr.load_dataset(here / "grid.nc"), xr.load_dataset(there / "grid.nc"))


def test_the_tournament(scheduler):
    values, entrants = (
        np.random.default_rng(0).normal(size=80).cumsum(),
        [each for each in TIME_SERIES if each.code in ("LIN", "DTR")],
    )
    here, there = (search.run(values, entrants, [70, 75], 5, 2, address) for address in (None, scheduler))
    assert len(here.forecasts) == 24
    np.testing.assert_equal(here.forecasts, there.forecasts)
