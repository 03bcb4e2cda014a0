"""The scenarios in the cycle, their source and watch, and what-if."""

import shutil
from datetime import date

import pandas as pd
import pytest

from climops.core.errors import ClimopsError
from climops.jobs import ingest, operate
from climops.jobs import make as making
from climops.jobs.run import run
from climops.jobs.what_if import what_if
from climops.store.home import Home
from tests.helpers import boom, changed, climops, latest, settings_for

YEAR = date.today().year
ONLY = ["scenarios"]


@pytest.fixture(scope="module")
def warm(world_now, tmp_path_factory):
    """A home with today's scenarios. Do not edit it."""
    settings = settings_for(tmp_path_factory.mktemp("warm") / "home")
    assert run(settings, folder=world_now, only=ONLY).failures == []
    return settings


@pytest.fixture
def own(warm, settings):
    shutil.copytree(warm.home, settings.home, symlinks=True)
    return settings


def crossings(result, product):
    return result.outlook.record.products[product].headline.model_dump()["crossings"]


def test_each_year_has_one_answer(warm):
    rows = latest(warm, "scenarios.csv")
    assert list(rows)[:4] == ["series", "variable", "scenario", "year"]
    assert set(rows.scenario) == {"current", "ssp119", "ssp126", "ssp245", "ssp370", "ssp585"}
    assert set(rows.year[rows.variable == "tmean"]) == {2050, 2100}
    current = rows.query("series == 'World' and scenario == 'current'").set_index("year").loc[:, "mean":"q95"]
    forecast = latest(warm, "global.csv").query("variable == 'warming' and kind == 'forecast'").set_index("year")
    assert list(current.index) == list(range(YEAR, 2101))
    pd.testing.assert_frame_equal(current.loc[forecast.index], forecast[list(current)], atol=2e-5)


def test_cities_and_their_heat_rise_with_the_level(warm):
    cities = latest(warm, "cities_warming_levels.csv").query("variable == 'tmean'")
    means = cities.pivot(index="warming", columns="series", values="q50")
    assert list(means.index) == [1.5, 2, 3]
    slopes = cities.groupby("series").slope.first()
    pd.testing.assert_series_equal(means.loc[3] - means.loc[2], slopes, atol=1e-4, check_names=False)


def test_crossing_years_come_from_the_scenarios_while_fair_is_on(own):
    result = run(own, pull=False, only=ONLY)
    assert crossings(result, "global") == crossings(result, "scenarios")
    without = changed(own, without_sources=["fair"])
    result = run(without, pull=False, only=["global"])
    assert "scenarios" not in result.outlook.record.products and not result.failures
    assert all("scenario" not in each for each in crossings(result, "global"))
    rows = what_if(without, co2=0)
    assert rows.warming_q50.isna().all() and rows.gt_q50.notna().all() and "needs fair data" in rows.note[0]


def test_a_watch_fires_once_when_emissions_bring_a_limit_nearer(own, world_now, tmp_path, receiver):
    odds = latest(own, "scenarios_odds.csv").query("scenario == 'current' and above == 2").set_index("year").odds
    year = int(odds.index[odds < 0.5][-1])
    watches = [{"event": "passed_by", "year": year}, {"event": "passed_by", "above": 1.25, "year": 2090}]
    watching = changed(own, watches=watches, default_watches=False, keep_outlooks=1)
    run(watching, pull=False, only=ONLY)
    assert "passes 1.25 °C by 2090 are already over 50%" in receiver.messages[0]["message"]
    assert f"by {year}" not in receiver.messages[0]["message"]

    folder = tmp_path / "inputs"
    boom(shutil.copytree(world_now / "eia", folder / "eia") / "INTL.zip", YEAR - 5)
    assert [run(watching, folder=folder, only=ONLY).sent for _ in range(2)] == [1, 0]
    assert f"passes 2 °C by {year} went from {odds[year]:.0%} to " in receiver.messages[1]["message"]
    assert set(operate.rebuild(watching, "latest", tmp_path / "again").values()) == {"identical"}


def test_fair_is_pulled_once_and_only_as_published(settings, providers):
    live, home = changed(settings, urls=providers.urls), Home(settings.home, simulated=False)
    name = "/fair/volcanic_solar.csv"
    published, providers.files[name] = providers.files[name], providers.files[name].replace(b"0.0", b"0.1")
    refused = ingest.update(home, live, "fair", None, date.today())
    assert refused["state"] == "failing" and "volcanic_solar.csv is not the published file" in refused["reason"]
    providers.files[name] = published
    assert ingest.update(home, live, "fair", None, date.today())["new"]
    providers.log.clear()
    later = ingest.update(home, live, "fair", None, date(YEAR + 20, 1, 1), refresh=True)
    assert (later["state"], later["new"], providers.log) == ("ok", False, [])


def test_a_what_if_in_a_warm_home_forecasts_nothing_again(warm, monkeypatch):
    monkeypatch.setattr(making, "make", lambda *arguments: pytest.fail("a product was made"))
    rows = what_if(warm, net_zero=YEAR + 20).set_index("year")
    current = latest(warm, "scenarios.csv").query("series == 'World' and scenario == 'current'").set_index("year")
    pd.testing.assert_series_equal(rows.baseline_warming_q50, current.q50, atol=1e-5, check_names=False)
    assert rows.warming_q95[2100] < rows.baseline_warming_q50[2100] and rows.change_q95[2100] < -0.3


def test_a_fuel_that_is_left_out_stops_growing(warm):
    rows = what_if(warm, {"coal": -0.02}, until=2070).set_index("year")
    assert rows.index[-1] == 2070 and set(rows.coal) == {-0.02}
    assert rows.gas[YEAR] != 0 and set(rows.gas.loc[YEAR + 9 :]) == {0}
    assert len(what_if(warm, {"coal": -0.02}, until=YEAR)) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"growth": {"coal": 0}, "net_zero": 2090}, "only one"),
        ({"co2": 0, "net_zero": 2090}, "only one"),
        ({"net_zero": YEAR - 1}, "net-zero year from"),
        ({"until": 2101}, "last year from"),
        ({"co2": 3}, "within ±50%"),
        ({"co2": float("nan")}, "within ±50%"),
        ({"co2": [0] * 11}, "1 to 10 growth rates"),
        ({"others": "rcp85"}, "ssp585"),
        ({"others": "ssp126", "series": "USA"}, "whole world"),
        ({"series": "Atlantis"}, "no forecast for 'Atlantis'"),
    ],
)
def test_a_what_if_that_makes_no_sense_is_refused(warm, arguments, cause):
    with pytest.raises(ClimopsError, match=cause):
        what_if(warm, **arguments)


def test_the_command_writes_a_table_and_a_page(warm, tmp_path):
    page, table = tmp_path / "page.html", tmp_path / "table.csv"
    done = climops("what-if", "--co2", "9", "--until", 2100, "--home", warm.home, "--page", page, "--out", table)
    warming = pd.read_csv(table).set_index("year").warming_q50
    assert done.returncode == 0 and "all the fossil fuel" in done.output and pd.isna(warming[2100])
    assert f"{warming[2050]:.2f}" in done.output and f"{warming[2050]:.2f}" in page.read_text()
