"""Settings that point at the loopback providers, and a way to update one source with them."""

from datetime import date

import pytest

from climops.jobs import holds, ingest
from climops.sources.providers.eia import client as eia_client
from climops.store import releases
from climops.store.home import Home
from tests.helpers import changed, with_calendar
from tests.providers.cds import KEY

YEAR = date.today().year
TOKYO, LIMA = {"name": "Tokyo", "lat": 35.69, "lon": 139.69}, {"name": "Lima", "lat": -12.04, "lon": -77.03}


@pytest.fixture
def live(settings, providers, monkeypatch):
    monkeypatch.setattr(eia_client, "PAUSE_S", 0)
    limits = {"source_deadline_s": 40, "open_meteo_limits": [10**5] * 3}
    return changed(
        settings, urls=providers.urls, cities=[TOKYO, LIMA], era5_first_year=YEAR - 23, grid_degrees=30, **limits
    )


@pytest.fixture
def pull(live):
    """Update one source, with a CDS key and three years unless told otherwise. `table` is then its data."""
    home = Home(live.home, simulated=False)

    def update(source, refresh=False, **more):
        settings = changed(live, **{"cds_key": KEY, "era5_first_year": YEAR - 3} | more)
        row = ingest.update(home, settings, source, None, date.today(), refresh)
        release = releases.in_use(home, source)
        return row | {"table": with_calendar(holds.reader(home, release).contents().table) if release else None}

    return update
