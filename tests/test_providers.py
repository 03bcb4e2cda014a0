"""The real clients, cdsapi among them, against loopback providers."""

import logging
from datetime import timedelta

import pytest
import xarray as xr

from climops.core.periods import Month, Step
from climops.core.tidy import end_months
from climops.jobs.run import run
from climops.products import PRODUCTS
from climops.store import releases
from climops.store.home import Home
from tests.helpers import boom, changed, latest, read, state, value
from tests.providers.cds import KEY
from tests.providers.fixtures import LIMA, YEAR
from tests.providers.others import EIA_KEY


def data_sent(providers):
    hints = ("manifest", "collections", "zenodo/record")
    return [r.path for r in providers.log if r.status == 200 and not any(hint in r.path for hint in hints)]


@pytest.mark.parametrize("keys", [{}, {"cds_key": KEY, "eia_key": EIA_KEY}], ids=["keyless", "keys"])
def test_a_default_run_and_a_second_that_downloads_nothing(keys, live, providers, receiver):
    settings = changed(live, **keys)
    first = run(settings)
    assert {source["state"] for source in first.sources} == {"ok"}
    assert set(first.outlook.record.products) == set(PRODUCTS)
    with xr.open_dataset(first.outlook.folder / "grid.nc") as grid:
        assert grid["mean"].standard_name == ("air_temperature" if keys else "air_temperature_anomaly")
        assert keys or 0 < grid["mean"].mean() < 1.5
    page = first.outlook.report.read_text()
    assert ("This grid holds anomalies" in page) != bool(keys) and 'class="atlas"' in page
    cities = latest(settings, "cities_decade.csv").set_index(["series", "variable"])
    assert tuple(cities.loc[("Tokyo", "tmean"), ["provider", "lat", "lon"]]) == (
        "ERA5 (CDS)" if keys else "ERA5 (Open-Meteo)",
        35.75,
        139.75,
    )
    assert cities["mean"]["Lima", "tmax"] - cities["mean"]["Lima", "tmin"] == pytest.approx(10, abs=0.05)
    providers.log.clear()
    assert not run(settings).new
    assert data_sent(providers) == [] and receiver.messages == []


@pytest.mark.parametrize("fault", ["down", "hang", "throttle", "half", "drip", "huge", "endless"])
def test_one_failing_provider_costs_nothing_else(fault, live, providers, receiver, tmp_path):
    settings, only = changed(live, source_deadline_s=1.5), ["global", *["warning"] * (fault == "down")]
    before = run(settings, only=["global"])
    providers.faults["/gistemp"] = fault
    for _ in range(2):
        result = run(settings, only=only)
    gistemp = state(result, "gistemp")
    assert (gistemp["state"], gistemp["release"]) == ("failing", state(before, "gistemp")["release"])
    assert ("more than the limit" in gistemp["reason"]) == (fault in ("huge", "endless"))
    assert set(result.outlook.record.products) == set(only) and not result.failures
    providers.faults.clear()
    run(settings, only=only), run(settings, only=only)
    assert receiver.titles == ["climops: source gistemp is failing", "climops: source gistemp has recovered"]


@pytest.mark.parametrize("fault", ["down", "hang", "throttle"])
def test_a_cds_outage_ends_with_few_tries_and_stored_data_needs_no_client(fault, pull, providers):
    providers.cds.latest -= timedelta(days=31)
    good = pull("grid")
    providers.faults = dict.fromkeys(["/cds/catalogue/v1/messages", "/cds/retrieve"], fault)
    providers.log.clear()
    assert pull("grid")["state"] == "ok" and not providers.asked("messages")
    providers.cds.latest += timedelta(days=31)
    after = pull("grid", source_deadline_s=2)
    assert (after["state"], after["release"]) == ("failing", good["release"])
    assert providers.asked("messages") and len(providers.log) < 12


def test_era5_replaces_the_keyless_grid_and_outlasts_a_run_without_the_key(pull):
    keyless, keyed, again = pull("grid", cds_key=None), pull("grid"), pull("grid", cds_key=None)
    assert keyless["table"].value.abs().max() < 15 and (keyed["state"], set(keyed["table"].provider)) == (
        "ok",
        {"ERA5"},
    )
    assert (again["state"], again["release"]) == ("skipped", keyed["release"]) and "CLIMOPS_CDS_KEY" in again["reason"]


def test_a_queued_job_is_resumed_by_id(pull, providers):
    providers.cds.status = "accepted"
    assert "job1 is still queued" in pull("grid", source_deadline_s=3)["reason"]
    assert pull("grid", source_deadline_s=3)["state"] == "waiting" and len(providers.cds.submitted) == 1
    providers.cds.status = "successful"
    assert pull("grid")["state"] == "ok"
    assert providers.cds.submitted.count(providers.cds.submitted[0]) == 1


@pytest.mark.parametrize(
    ("trouble", "more", "expected", "cause"),
    [
        ({}, {"cds_key": "planted-wrong-key"}, "failing", "refused the key"),
        ({}, {"cds_key": "123:planted"}, "failing", "retired"),
        ({"licensed": False}, {}, "failing", "/licence"),
        ({"limit": 0}, {}, "failing", "over its limit"),
        (
            {
                "status": "rejected",
                "trouble": (400, {"title": "The job has been rejected", "traceback": "Too many queued requests"}),
            },
            {},
            "waiting",
            "queue is full",
        ),
        (
            {"status": "failed", "trouble": (400, {"title": "The job has failed", "traceback": "MARS"})},
            {},
            "failing",
            "job failed",
        ),
        ({"trouble": (404, {"title": "results expired"})}, {}, "waiting", "expired"),
        ({"dropped_month": f"{YEAR - 2}-05"}, {}, "failing", f"first {YEAR - 2}-05"),
    ],
)
def test_each_cds_refusal_has_its_own_message_and_passes(trouble, more, expected, cause, pull, providers):
    healthy = {name: getattr(providers.cds, name) for name in trouble}
    vars(providers.cds).update(trouble)
    row = pull("grid", **more)
    assert row["state"] == expected and cause in row["reason"] and "planted" not in row["reason"]
    requests = [str(request.body) for request in providers.asked("execution")]
    assert len(requests) == len(set(requests))
    vars(providers.cds).update(healthy)
    assert pull("grid")["table"].query(f"year == {YEAR - 2}").month.nunique() == 12


@pytest.mark.parametrize(
    "quirk",
    [
        {"limit": 7},
        {"limit": 7, "hide_limit": True},
        {"limit": 50, "grid_cost": 100},
        {"honours_grid": False},
        {"zipped": True},
    ],
)
def test_oversize_requests_are_split_and_any_delivery_gives_the_grid_asked_for(quirk, pull, providers):
    vars(providers.cds).update(quirk)
    row = pull("grid", era5_first_year=YEAR - 2)
    assert row["state"] == "ok" and row["table"].series.iloc[0].startswith("7x12 cells")
    assert sorted(set(end_months(row["table"]))) == list(
        range(12 * (YEAR - 2), Month.last_ended(providers.cds.latest + timedelta(days=1)) + 1)
    )


def test_only_missing_and_preliminary_months_are_asked_for(pull, providers, live):
    providers.cds.latest -= timedelta(days=62)
    first = pull("grid")["table"].query("variable == 'max'")
    early = first[first.preliminary].sort_values(["year", "month"]).iloc[0]
    providers.cds.latest += timedelta(days=62)
    providers.cds.submitted.clear()
    second = pull("grid")
    assert sum(len(each["year"]) * len(each["month"]) for each in providers.cds.submitted) <= 6
    assert value(second["table"], variable="max", year=early.year, month=early.month) == pytest.approx(
        early.value - 0.5, abs=1e-3
    )
    assert "(most:" in releases.changes(Home(live.home), second["release"])


def test_a_stalled_marker_is_only_a_hint(pull, providers):
    providers.cds.claimed = providers.cds.latest - timedelta(days=200)
    stale = pull("grid")
    assert stale["state"] == "overdue"
    assert pull("grid")["newest"] == Step.MONTH.label(Month.last_ended(providers.cds.latest + timedelta(days=1)))


def test_freshness_is_judged_by_the_data_and_too_recent_is_normal(live, providers, receiver):
    providers.cds.claimed, providers.cds.latest = (providers.cds.latest, providers.cds.latest - timedelta(days=33))
    settings = changed(live, cds_key=KEY, cities=[LIMA])
    assert state(run(settings, only=["cities"]), "cities")["state"] == "ok"
    name = "/gistemp/GLB.Ts+dSST.csv"
    providers.files[name] = b"\n".join(providers.files[name].split(b"\n")[:-4]) + b"\n"
    other = changed(live, home=live.home.parent / "other")
    run(other, only=["global"]), run(other, only=["global"])
    assert receiver.titles == ["climops: source gistemp is overdue"]


def test_open_meteo_is_paced_resumed_and_never_spliced_with_the_cds(pull, providers):
    keyless = {"cds_key": None, "era5_first_year": YEAR - 40}
    paced = pull("cities", **keyless, open_meteo_limits=[600, 500, 10000])
    assert paced["state"] == "waiting" and providers.open_meteo.spent <= 500
    assert (paced["table"].groupby("series").size() == 3 * 360).all()
    providers.open_meteo.allowance = providers.open_meteo.spent + 90
    assert "limit is reached" in pull("cities", **keyless)["reason"]
    providers.open_meteo.allowance = 10**6
    whole = pull("cities", **keyless)
    assert whole["state"] == "ok" and set(whole["table"].groupby("series").year.min()) == {YEAR - 40}
    assert {request.query["models"] for request in providers.asked("open-meteo")} == {"era5"}
    assert len([request for request in providers.asked("open-meteo") if request.status == 200]) == 4
    switched = pull("cities", cities=[LIMA])
    assert (
        switched["state"] == "ok"
        and set(switched["table"].provider) == {"ERA5 (CDS)"}
        and set(switched["table"].series) == {"Lima"}
    )


def test_the_eia_api_pages_to_the_same_data_as_the_bulk_file(pull, providers, world_now):
    columns = ["series", "variable", "year", "value"]
    paged, whole = pull("eia", eia_key=EIA_KEY)["table"], read("eia", world_now / "eia/INTL.zip")
    assert sorted(map(tuple, paged[columns].values)) == sorted(map(tuple, whole[columns].values))
    providers.eia.unstable = True
    assert "distinct rows of" in pull("eia", refresh=True, eia_key=EIA_KEY)["reason"]
    assert "refused the key" in pull("eia", refresh=True, eia_key="planted")["reason"]


def test_the_bulk_file_is_fetched_when_its_manifest_changes_or_on_demand(pull, providers, tmp_path):
    def new_release():
        (path := tmp_path / "INTL.zip").write_bytes(providers.files["/eia/INTL.zip"])
        boom(path, YEAR - 5, 0.01)
        providers.files["/eia/INTL.zip"] = path.read_bytes()

    pull("eia"), new_release()
    assert not pull("eia")["new"] and len(providers.asked("INTL.zip")) == 1
    providers.eia.updated = "2027-02-01"
    assert pull("eia")["new"]
    new_release()
    assert pull("eia", refresh=True)["new"]


def test_the_prodes_dashboard_is_named_and_its_first_period_kept_apart(pull):
    table = pull("prodes")["table"]
    assert set(table.series) == {"Pará", "Óbidos", "Bonito 21", "Bonito 22"} and set(table.value) == {100.5}
    assert set(table[table.variable == "cleared_before"].year) == {2007}


def test_keys_reach_no_log(pull, providers, caplog):
    caplog.set_level(logging.DEBUG)
    pull("eia", eia_key=EIA_KEY), pull("grid")
    providers.faults["/eia/v2"] = "half"
    assert pull("eia", refresh=True, eia_key=EIA_KEY)["state"] == "failing"
    assert "/eia/v2" in caplog.text and "planted" not in caplog.text
