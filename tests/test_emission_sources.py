"""The sources that inform the warning levels: their clients, their switches, and what they change in an outlook."""

import re
import shutil
from datetime import date

import pandas as pd
import pytest

from climops import sample
from climops.core.errors import ClimopsError
from climops.core.forecast import BANDS
from climops.jobs import ingest, operate
from climops.jobs.hindcast import hindcast
from climops.jobs.run import run
from climops.jobs.what_if import what_if
from climops.sample import emissions
from climops.sample.world import World
from climops.store import releases
from climops.store.home import Home
from tests.helpers import TODAY, changed, edit_eia, held, in_use, is_co2, latest, rewrite

OPTIONAL = ("gcb", "weo", "carbon_monitor")


@pytest.fixture
def pull(settings, providers):
    home, live = Home(settings.home, simulated=False), changed(settings, urls=providers.urls)

    def update(source, refresh=False, **more):
        row = ingest.update(home, changed(live, **more), source, None, date.today(), refresh)
        release = releases.in_use(home, source)
        return row | {"files": [file.name for file in release.files] if release else []}

    return update


def world_rows(settings):
    return latest(settings, "warning_levels.csv").query("series == 'World'").set_index("year")


def test_gcb_is_found_under_each_new_name_and_checked_against_its_checksum(pull, providers):
    assert pull("gcb")["files"] == ["GCB2026v1_MtCO2_flat.csv"]
    assert not pull("gcb")["new"] and len(providers.asked("/zenodo/files/")) == 1
    zenodo = providers.zenodo
    zenodo.name, zenodo.content, zenodo.checksum = "GCB2027v3_MtCO2_flat.csv", zenodo.content + b"\n", "0" * 32
    damaged = pull("gcb")
    assert damaged["state"] == "failing" and "checksum" in damaged["reason"] and not damaged["new"]
    zenodo.checksum = None
    assert pull("gcb")["files"] == [zenodo.name]


def test_every_edition_of_the_imfs_is_archived_and_it_is_asked_once_a_week(pull, providers, settings, monkeypatch):
    newest, year = providers.imf.content, date.today().year - 2
    providers.imf.content = emissions.weo(World(0, year), 4, date(year, 5, 1)).encode()
    assert pull("weo")["files"] == [f"weo-{year}-04.xml"]
    providers.imf.content = newest
    assert not pull("weo")["new"] and len(providers.asked("/imf")) == 1
    monkeypatch.setattr("climops.sources.transport.pull.RECHECK_DAYS", 0)
    after = pull("weo")
    assert after["state"] == "ok" and len(after["files"]) == 2
    assert not pull("weo")["new"] and len(providers.asked("/imf")) == 3
    releases.in_use(Home(settings.home), "weo").files[0].path.unlink()
    assert pull("weo", refresh=True)["files"] == after["files"][1:]


def test_a_refused_edition_stays_out_of_the_archive_and_is_asked_for_again(pull, providers):
    good = providers.imf.content
    providers.imf.content = re.sub(rb'OBS_VALUE="[^"]*"', b'OBS_VALUE="0.03"', good)
    for _ in range(2):
        assert "cannot be yearly growth in percent" in pull("weo")["reason"]
    providers.imf.content = good
    assert pull("weo")["state"] == "ok"


def test_carbon_monitor_is_archived_by_its_last_whole_month_though_its_end_jumps(pull, providers):
    path = "/carbon_monitor/carbon_global.csv"
    whole, first = providers.files[path], pull("carbon_monitor")
    last_year = first["newest"][:4].encode()
    providers.files[path] = b"\n".join(line for line in whole.splitlines() if b"/" + last_year + b"," not in line)
    after = pull("carbon_monitor", refresh=True)
    assert after["files"] == [f"to-{int(last_year) - 1}-12.csv", f"to-{first['newest']}.csv"]
    assert (after["state"], after["newest"]) == ("ok", first["newest"])


@pytest.mark.parametrize(("source", "path"), [("gcb", "/zenodo"), ("weo", "/imf"), ("carbon_monitor", "/carbon")])
def test_an_outage_keeps_the_last_good_release(source, path, pull, providers):
    good = pull(source)
    providers.faults[path] = "down"
    after = pull(source, refresh=True, source_deadline_s=2)
    assert (after["state"], after["release"]) == ("failing", good["release"])


def test_commercial_use_asks_no_provider_whose_terms_restrict_it(pull, providers):
    for source in ("weo", "carbon_monitor", "berkeley", "cities"):
        row = pull(source, commercial_use=True)
        assert row["state"] == "skipped" and "commercial" in row["reason"]
    assert providers.log == [] and pull("gcb", commercial_use=True)["state"] == "ok"


def test_a_source_that_is_switched_off_is_kept_but_not_used_and_raises_no_alert(cycle, settings, folder, receiver):
    with_all = world_rows(settings)
    assert list(with_all.basis.loc[2017:2020]) == [
        "observed",
        "estimate: fuel use + gcb",
        "forecast: history + weo + carbon_monitor",
        "forecast: history + weo",
    ]
    assert set(cycle(commercial_use=True).outlook.record.products["warning"].provenance.inputs) == {"eia", "gcb"}
    cycle(without_sources=OPTIONAL)
    assert set(world_rows(settings).basis) == {"observed", "estimate: fuel use", "forecast: history"}
    for source in OPTIONAL:
        shutil.rmtree(folder / source)
    cycle()
    pd.testing.assert_frame_equal(world_rows(settings), with_all)
    assert receiver.messages == []


def test_only_an_optional_source_can_be_switched_off(settings, folder):
    with pytest.raises(ClimopsError, match="no optional source 'eia'"):
        run(changed(settings, without_sources=["eia"]), folder=folder)


def gdp_boom(folder, published="2020-01-10"):
    """A new edition, in which growth is 12% in every year from 2020."""
    rewrite(folder, "weo", lambda text: re.sub(r'(TIME_PERIOD="202\d" OBS_VALUE=)"[^"]*"', r'\1"12"', text))
    rewrite(folder, "weo", lambda text: text.replace("2019-10-14", published))


def test_a_new_edition_raises_the_sustained_level_once_and_leads_the_alert(cycle, folder, receiver):
    gdp_boom(folder)
    cycle(), cycle()
    (message,) = receiver.messages
    assert message["title"].startswith("climops: World warning level up for the mean of 2020-2024")
    assert re.search(r"growth is \+\d.*fall .*peaked[^$]*World 202\d-202\d: level \d to \d", message["message"])


def test_the_first_arrival_of_a_source_is_a_change_of_method(settings, folder, receiver):
    run(changed(settings, without_sources=["weo"]), folder=folder, only=["warning"], as_of=TODAY)
    gdp_boom(folder)
    changes = run(settings, folder=folder, only=["warning"], as_of=TODAY).outlook.record.changes
    assert receiver.messages == [] and any("the mean of 2020-2024" in note for note in changes.method)


def test_an_edition_is_hidden_until_the_day_it_came_out(settings, folder):
    gdp_boom(folder, published="2020-01-16")
    run(settings, folder=folder, only=["warning"], as_of=date(2020, 1, 15))
    assert world_rows(settings).basis[2020] == "forecast: history"
    run(settings, folder=folder, only=["warning"], as_of=date(2020, 1, 16))
    assert world_rows(settings).basis[2020] == "forecast: history + weo"


def test_months_of_the_running_year_move_its_level_and_alert(settings, receiver, tmp_path):
    day, folder = date(2019, 11, 20), tmp_path / "inputs"
    sample.write(folder, day, settings)
    run(settings, folder=folder, only=["warning"], as_of=day)
    operate.adopt_scale(settings, (0, world_rows(settings).q50[2019] + 0.01))
    run(settings, folder=folder, only=["warning"], as_of=day)
    before = world_rows(settings)
    rewrite(
        folder,
        "carbon_monitor",
        lambda text: re.sub(r"(/2019,Total,)(.*)", lambda m: f"{m[1]}{1.2 * float(m[2])}", text),
    )
    run(settings, folder=folder, only=["warning"], as_of=day)
    after = world_rows(settings)
    assert before.level[2019] < after.level[2019] == 3 and after.q50[2020] == before.q50[2020]
    assert f"World 2019: level {before.level[2019]} to 3" in receiver.messages[0]["message"]


def test_gcb_clears_the_countries_that_it_confirms_when_the_worlds_figure_is_wrong(update, settings, folder):
    def inflated(name, year, value):
        """XAC, the largest, and the world jump in 2017. No country has figures for its fuel use."""
        place = name.split("-")[2]
        if not is_co2(name):
            return value if place == "WORL" else None
        return value * {"WORL": 1.2, "XAC": 1.25}.get(place, 1) if year == 2017 else value

    edit_eia(folder / "eia/INTL.zip", inflated)

    def with_2017():
        update("eia")
        return set(in_use(settings, "eia").query("variable == 'co2' and year == 2017").series)

    assert with_2017() == set()
    update("gcb")
    assert with_2017() == {"XAA", "XAB", "XAD"} and "confirms (XAC)" in held(settings, "eia")[0]
    ingest.note_switches(Home(settings.home), changed(settings, without_sources=["gcb"]))
    assert with_2017() == set()


@pytest.mark.parametrize(
    ("source", "pattern", "spoilt", "named"),
    [
        ("gcb", r"(XAB,2018,)[\d.]+", r"\g<1>99999", "XAB co2 is 99999"),
        ("gcb", r"(XAB,2018,)([\d.]+)", lambda m: f"{m[1]}{1.3 * float(m[2])}", "XAB co2 for 2018 does not fit"),
        ("weo", r'(?s)("XAB".*?"2020" OBS_VALUE=)"[^"]*"', r'\1"-9999"', "XAB GDP growth of 2020 is -9999"),
        ("carbon_monitor", r"(XAB,13/10/2019,Total,)(.*)", lambda m: f"{m[1]}{1000 * float(m[2])}", "XAB"),
    ],
)
def test_one_bad_figure_costs_only_itself(source, pattern, spoilt, named, update, settings, folder):
    rewrite(folder, source, lambda text: re.sub(pattern, spoilt, text, count=1))
    assert update(source)["state"] == "ok"
    assert any(named in reason for reason in held(settings, source))
    assert all("XAB" in reason for reason in held(settings, source))


def test_a_group_is_a_series_like_any_other(cycle, settings, folder, receiver):
    own = {"groups": {"Two of them": ["XAA", "XAD"], "Typo": ["XAA", "ZZZ"]}, "countries": ["Two of them"]}
    headline = cycle(**own).outlook.record.products["warning"].headline
    assert headline.notes == ["The group Typo is left out: EIA has no CO2 for ZZZ."] and headline.countries == 4
    tonnes = latest(settings, "warning_levels.csv").query("year == 2015").set_index("series").mt_q50
    assert tonnes["Two of them"] == pytest.approx(tonnes["XAA"] + tonnes["XAD"], abs=0.002)
    assert set(what_if(changed(settings, **own), {"coal": 0}, series="two of them").series) == {"Two of them"}
    edit_eia(folder / "eia/INTL.zip", lambda name, year, value: value * 1.1 ** max(0, year - 2012))
    cycle(**own)
    assert "Two of them" in receiver.messages[0]["message"]


def test_the_published_hindcast_is_what_run_would_have_issued_from_the_files_of_that_day(settings, folder, tmp_path):
    day, settings = date(2010, 11, 20), changed(settings, without_sources=["carbon_monitor"])
    sample.write(then := tmp_path / "then", day, settings)
    shutil.copy(folder / "eia/INTL.zip", then / "eia")
    edit_eia(then / "eia/INTL.zip", lambda name, year, value: value if year <= 2008 else None)
    run(settings, folder=then, only=["warning"], as_of=day)
    shutil.copy(then / "weo/weo.xml", folder / "weo/older.xml")
    hindcast(
        settings, "warning", folder=folder, origins=[2010], month=10, models=["published"], out=tmp_path / "past.csv"
    )
    issued, past = latest(settings, "warning_levels.csv"), pd.read_csv(tmp_path / "past.csv")
    issued, past = (
        rows.loc[rows.year.between(2010, 2019), [*BANDS, "basis"]].reset_index(drop=True) for rows in (issued, past)
    )
    pd.testing.assert_frame_equal(issued, past, atol=2e-5)


def test_a_hindcast_has_tonnes_a_basis_and_a_file_of_spans(settings, folder, tmp_path):
    hindcast(settings, "warning", folder=folder, origins=[2010], month=10, out=tmp_path / "past.csv")
    years, spans = (pd.read_csv(tmp_path / name).query("series == 'World'") for name in ("past.csv", "past_spans.csv"))
    published = years[years.model == "published"].set_index("year")
    assert list(published.index) == list(range(2010, 2021)) and published.mt_q50.notna().all()
    assert set(published.basis) == {"forecast: history"}  # the only edition is from 2019
    assert list(spans.first_year) == [2010, 2015, 2010]
    assert spans["mean"].iloc[0] == pytest.approx(published["mean"].loc[:2014].mean(), abs=0.001)
