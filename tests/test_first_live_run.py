"""What providers really do to a first run: overload, holes, queues, old keys and moved files."""

import logging
from contextlib import closing
from datetime import date

import pandas as pd
import pytest

from climops.jobs import ingest, watchdog
from climops.jobs.run import run
from climops.settings import load_settings
from climops.store.home import Home
from tests.helpers import changed, state
from tests.providers.cds import KEY
from tests.providers.fixtures import TOKYO, YEAR
from tests.providers.web import Web

OVERLOAD = b"Unexpected error while streaming data: timeoutReached"


@pytest.mark.parametrize(
    ("body", "expected", "cause"),
    [
        (OVERLOAD, "waiting", "Tokyo: Open-Meteo is overloaded"),
        (b'{"latitude": 35.75, "daily": {"time": ["20' + OVERLOAD, "waiting", "Tokyo: Open-Meteo is overloaded"),
        (b'{"latitude": 35', "failing", "Tokyo: the download for"),
    ],
)
def test_one_citys_bad_answer_names_it_and_costs_no_other(body, expected, cause, pull, providers):
    providers.open_meteo.bodies[TOKYO["lat"]] = body
    first = pull("cities", cds_key=None)
    assert first["state"] == expected and cause in first["reason"] and set(first["table"].series) == {"Lima"}
    providers.open_meteo.bodies.clear()
    second = pull("cities", cds_key=None)
    assert second["state"] == "ok" and set(second["table"].series) == {"Lima", "Tokyo"}


def test_holes_cost_at_most_their_month_which_is_asked_for_again(pull, providers):
    few, many = pd.date_range(f"{YEAR - 2}-03-10", periods=3), pd.date_range(f"{YEAR - 2}-07-01", periods=20)
    providers.open_meteo.null_days = few.union(many)

    def months(refresh=False):
        row = pull("cities", refresh, cds_key=None)
        assert row["state"] == "ok", row["reason"]
        return list(row["table"].query(f"year == {YEAR - 2} and series == 'Lima' and variable == 'tmin'").month)

    assert months() == months(refresh=True) == [1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12]
    providers.log.clear()
    assert 7 not in months() and not providers.log
    providers.open_meteo.null_days = few
    assert sorted(months(refresh=True)) == list(range(1, 13))


def test_a_product_whose_source_is_queued_is_left_out_not_failed(live, providers):
    providers.cds.latest, providers.cds.quick_jobs = date(YEAR - 1, 11, 20), 1
    keyed = changed(live, cds_key=KEY, source_deadline_s=3)
    waiting = run(keyed, only=["grid"])
    assert state(waiting, "grid")["state"] == "waiting" and state(waiting, "grid")["release"]
    assert not waiting.failures and "waiting for grid data" in waiting.left_out["grid"]


def test_the_keyless_grid_serves_until_all_of_era5_has_come(pull, providers):
    keyless = pull("grid", cds_key=None)["table"]
    providers.cds.latest, providers.cds.quick_jobs = date(YEAR - 1, 11, 20), 1
    waiting = pull("grid", source_deadline_s=3)
    assert waiting["state"] == "waiting" and list(waiting["table"].value) == list(keyless.value)
    providers.cds.quick_jobs = 10
    assert set(pull("grid")["table"].provider) == {"ERA5"} and len(providers.cds.submitted) == 2


@pytest.fixture
def with_rc_file(live, providers, tmp_path, monkeypatch):
    """Updates a source with the settings that a `.cdsapirc` gives."""

    def update(source, key, path="/cds"):
        (file := tmp_path / ".cdsapirc").write_text(f"url: {providers.url}{path}\nkey: {key}\n")
        monkeypatch.setenv("CDSAPI_RC", str(file))
        urls = {name: url for name, url in providers.urls.items() if name != "cds"}
        given = dict(live) | {"urls": urls, "era5_first_year": YEAR - 3}
        settings = changed(load_settings(**given))
        return ingest.update(Home(live.home, simulated=False), settings, source, None, date.today(), refresh=True)

    return update


@pytest.mark.parametrize(
    ("key", "path", "is_licensed", "cause"),
    [("123:planted", "/cds/v2", True, "retired"), (KEY, "/gone", True, "HTTP 404"), (KEY, "/cds", False, "licence")],
)
def test_a_leftover_key_is_named_and_costs_nothing(key, path, is_licensed, cause, with_rc_file, providers):
    providers.cds.licensed = is_licensed
    for source in "cities", "grid":
        row = with_rc_file(source, key, path)
        assert row["state"] == "ok" and row["newest"]
        assert ".cdsapirc" in row["reason"] and cause in row["reason"] and "planted" not in row["reason"]


def test_a_found_key_that_has_served_is_not_given_up_silently(with_rc_file, providers):
    good = with_rc_file("cities", KEY)
    after = with_rc_file("cities", "planted-expired")
    assert (good["state"], good["reason"]) == ("ok", "") and not providers.asked("open-meteo")
    assert (after["state"], after["release"]) == ("failing", good["release"]) and ".cdsapirc" in after["reason"]


def test_a_retired_berkeley_file_keeps_its_release_and_says_what_to_set(pull, providers):
    good = pull("berkeley")
    del providers.files["/berkeley/Complete_TMAX_complete.txt"]
    gone = pull("berkeley")
    assert (gone["state"], gone["release"]) == ("failing", good["release"]) and "urls.berkeley" in gone["reason"]


def test_the_heartbeat_follows_redirects_and_takes_the_proxy(settings, providers, caplog, monkeypatch):
    def is_delivered():
        caplog.clear()
        watchdog.report(changed(settings, heartbeat_url=f"{providers.url}/old/planted"), "climops-run", None)
        assert "planted" not in caplog.text
        return "not delivered" not in caplog.text

    caplog.set_level(logging.DEBUG)
    providers.routes["/old"] = lambda request: (301, b"", {"Location": "/new"})
    assert not is_delivered()
    providers.files["/new"] = b"ok"
    assert is_delivered() and providers.asked("/new")[-1].status == 200
    with closing(Web()) as proxy:
        proxy.files["/old/planted"] = b"ok"
        for name, value in {"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""}.items():
            monkeypatch.setenv(name, value)
        providers.log.clear()
        assert is_delivered() and proxy.asked("/old") and not providers.log
