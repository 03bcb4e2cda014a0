"""`import climops`, the tutorial as it is written, and following forecasts through time."""

import json
import re
import shutil
from datetime import date

import pandas as pd
import pytest

import climops
from climops.core.errors import ClimopsError
from climops.jobs import history
from climops.jobs.diff import diff
from climops.jobs.run import run
from tests.helpers import ROOT, TODAY, boom, changed, latest, settings_for


def test_the_tutorial(tmp_path, providers, monkeypatch):
    page = (ROOT / "docs/python.md").read_text()
    days = pd.date_range(f"{date.today().year - 25}", f"{date.today().year - 1}-11-30")
    seasons = 22 + 8 * (days.month.isin([6, 7, 8])) + pd.Series(range(len(days))).sample(frac=1, random_state=0) % 7 - 4
    sites = [
        pd.DataFrame({"city": name, "date": days, "tmin_c": seasons + warmer - 9, "tmax_c": seasons + warmer})
        for name, warmer in (("North", 0), ("South", 1))
    ]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLIMOPS_URLS", json.dumps(providers.urls))
    (tmp_path / "sites").mkdir()
    pd.concat(sites).to_csv("sites/days.csv", index=False)
    (tmp_path / "climops.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), made := {})

    counted = (made["days"].sel(year=made["year"]) > 20).all("series").mean().item()
    assert made["both"] == pytest.approx(counted, abs=0.05) and made["both"] <= made["both_in_some_year"] + 0.001
    assert list(made["means"].series) == ["North", "South"] and (tmp_path / "south.png").stat().st_size > 10_000


@pytest.fixture(scope="module")
def made(world, tmp_path_factory):
    """A home with two outlooks, between which emissions boomed. Do not edit it."""
    folder = shutil.copytree(world, tmp_path_factory.mktemp("python") / "inputs")
    settings, only = settings_for(folder.parent / "home"), ["warning", "global", "cities"]
    run(settings, folder=folder, only=only, as_of=date(2019, 6, 2))
    boom(folder / "eia/INTL.zip", 2010)
    run(settings, folder=folder, only=only, as_of=TODAY)
    return settings


def test_an_outlook_opens_by_home_number_date_or_as_a_lone_folder(made, tmp_path):
    newest, lone = climops.open_outlook(made.home), shutil.copytree(made.home / "outlooks/latest", tmp_path / "copy")
    assert repr(newest) == "<Outlook of 2020-01-15, for 2020-2029: warning, global, cities>"
    assert climops.open_outlook(made.home, 1) == climops.open_outlook(made.home, "2019-06-02") != newest
    pd.testing.assert_frame_equal(climops.open_outlook(lone).table("warning"), latest(made, "warning_levels.csv"))
    assert newest.trajectories("cities").dims == ("series", "variable", "year", "draw")
    for mistake, cause in [
        (lambda: newest.table("heat"), "cities_odds"),
        (lambda: newest.plot("cities", "Atlantis"), "Simulated city 1"),
        (lambda: climops.open_outlook(made.home, 7), "no outlook '7'"),
        (lambda: climops.open_outlook(tmp_path / "nowhere"), "no climops home"),
    ]:
        with pytest.raises(ClimopsError, match=cause):
            mistake()


def test_a_forecast_of_a_table_is_what_a_run_publishes_and_stores_nothing(settings, world_now):
    run(settings, folder=world_now, only=["cities"])
    before = sorted(settings.home.rglob("*"))
    table = pd.read_csv(world_now / "cities/cities.csv")
    rows = climops.forecast(table, home=settings.home)
    pd.testing.assert_frame_equal(rows, latest(settings, "cities.csv"), check_dtype=False, atol=2e-5)
    assert sorted(settings.home.rglob("*")) == before

    table.loc[table.index[-5], "tmax_c"] = 999
    with pytest.warns(UserWarning, match="999"):
        assert climops.forecast(table, home=settings.home).q95.max() < 50
    with pytest.raises(ClimopsError, match="long and recent enough"):
        climops.forecast(table.head(60), home=settings.home)


def test_history_lists_outlooks_and_alerts_and_follows_a_figure(made):
    listing = history.listing(made)
    assert list(listing.date) == ["2019-06-02", "2020-01-15"] and "World warning level up" in listing.alert[1]
    rows = history.through_time(made, "cities", series="simulated CITY 2", variable="tmax", year=2025)
    wanted = "series == 'Simulated city 2' and variable == 'tmax' and year == 2025"
    published = [climops.open_outlook(made.home, number).table("cities").query(wanted).q50.item() for number in (1, 2)]
    assert list(rows.q50) == published and list(rows.as_of) == list(listing.date)


def test_a_diff_names_sources_levels_and_the_largest_moves(made):
    text = "\n".join(map(str, diff(made)))
    assert "Global temperature: to 2019-1" in text and re.search(r"Levels: World 20\d\d from \d to 3", text)
    assert "Cities: unchanged." in "\n".join(map(str, diff(made, "2", "latest")))
    with pytest.raises(ClimopsError, match="climops history"):
        diff(changed(made), "2001-01-01")
