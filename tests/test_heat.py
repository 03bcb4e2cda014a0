"""The heat product and portfolios, through the whole cycle."""

import json
import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from climops import sample
from climops.core.csv_files import read_csv
from climops.core.errors import ClimopsError
from climops.core.forecast import BANDS
from climops.jobs.hindcast import hindcast
from climops.jobs.run import run
from climops.products.heat import spec
from climops.settings import load_settings
from climops.sources import reading
from tests.helpers import TODAY, changed, latest, settings_for

MONTHLY, WARM, TROPICAL = (f"Simulated city {number}" for number in (1, 4, 5))
OWN = {
    "heat": {"days_above": [28.5], "heating_bases": [15.5]},
    "portfolios": {
        "Sites": {"sites": {WARM: 3, TROPICAL: 1}, "above": {"hot_days": 40}},
        "Mixed": {"sites": [MONTHLY, WARM]},
    },
    "watches": [{"event": "mean_above", "city": WARM, "variable": "hot_days", "above": 5, "years": 10}],
}


@pytest.fixture(scope="module")
def with_days(tmp_path_factory):
    sample.write(folder := tmp_path_factory.mktemp("days"), TODAY, settings_for(folder, sample_cities=6))
    return folder


@pytest.fixture(scope="module")
def made(with_days, tmp_path_factory):
    settings = settings_for(tmp_path_factory.mktemp("heat"), **OWN)
    result = run(settings, folder=with_days, only=["cities", "heat"], as_of=TODAY)
    assert result.failures == []
    return settings, result.outlook


def draws(outlook, product):
    with xr.open_dataarray(outlook.folder / f"{product}_trajectories.nc") as paths:
        return paths.load().set_index(row=["series", "variable"])


def test_counts_are_whole_and_bounded_and_zero_is_still_a_forecast(made):
    rows = latest(made[0], "heat.csv")
    counts = rows[rows.variable.str.match("days_above|hot_days|frost|tropical")].filter(like="q")
    assert (counts % 1 == 0).all(axis=None) and counts.min(axis=None) == 0 and counts.max(axis=None) <= 366
    frost = rows[(rows.series == TROPICAL) & (rows.variable == "frost_days") & (rows.year >= 2020)]
    assert list(frost.kind) == ["forecast"] * 10 and not frost.q95.any()
    odds = (
        latest(made[0], "heat_odds.csv")
        .query("record == 0 and event == 'any_record'")
        .set_index(["series", "variable"])
    )
    assert odds.odds[TROPICAL, "frost_days"].max() < 0.01
    assert {"days_above_28.5", "heating_degree_days_15.5"} < set(rows.variable)


def test_a_city_without_days_has_seasons_and_says_what_it_lacks(made):
    rows = latest(made[0], "heat_decade.csv").set_index(["series", "variable"]).loc[MONTHLY]
    assert list(rows.index[rows["mean"].notna()]) == ["tmean_djf", "tmean_mam", "tmean_jja", "tmean_son"]
    assert rows.note.frost_days == "No forecast: it needs daily minimum temperatures"
    notes = " ".join(made[1].record.products["heat"].headline.notes)
    assert "The portfolio Mixed has no hot_days, " in notes and f"there is no forecast for {MONTHLY}." in notes


def test_heat_and_annual_means_tell_one_story_in_every_draw(made):
    heat, cities = (draws(made[1], name).sel(series=WARM, year=2025) for name in ("heat", "cities"))
    annual = cities.sel(variable="tmean")
    seasons = heat.sel(variable=["tmean_djf", "tmean_mam", "tmean_jja", "tmean_son"]).mean("variable")
    assert float(seasons.mean()) == pytest.approx(float(annual.mean()), abs=0.05) and xr.corr(seasons, annual) > 0.85
    assert xr.corr(heat.sel(variable="cooling_degree_days"), annual) > 0.5
    assert xr.corr(heat.sel(variable="heating_degree_days"), annual) < -0.5
    nested = draws(made[1], "heat").sel(variable="days_above_28.5") - draws(made[1], "heat").sel(
        variable="days_above_30"
    )
    assert nested.min() >= 0


def test_the_draws_have_the_published_bands(made):
    rows = latest(made[0], "heat.csv").query("year == 2025").set_index(["series", "variable"])
    paths = draws(made[1], "heat").sel(year=2025)
    q05, q95 = (rows[name].reindex(paths.indexes["row"]).to_numpy()[:, None] for name in ("q05", "q95"))
    beyond, at_or_beyond = (paths < q05) | (paths > q95), (paths <= q05) | (paths >= q95)
    assert beyond.mean("draw").max() < 0.135 and at_or_beyond.mean("draw").min() > 0.07 and paths.max() > 1000


def test_a_portfolio_adds_up_and_counts_the_saved_draws(made):
    hot = draws(made[1], "heat").sel(variable="hot_days", year=2024).sel(series=[WARM, TROPICAL]).values
    bands = latest(made[0], "heat_portfolios.csv").query(
        "series == 'Sites' and variable == 'hot_days' and year == 2024"
    )
    expected = np.quantile([3, 1] @ hot, 0.95)
    assert dict(zip(bands.statistic, bands.q95, strict=True)) == pytest.approx(
        {"sum": expected, "mean": expected / 4}, rel=0.02
    )
    odds = latest(made[0], "heat_portfolio_odds.csv").query("event == 'year_above' and year == 2024")
    assert list(odds.odds) == pytest.approx([(hot > 40).any(axis=0).mean(), (hot > 40).all(axis=0).mean()], abs=0.01)

    records = latest(made[0], "cities_portfolio_odds.csv").query(
        "series == 'Sites' and variable == 'tmean' and year == 2020"
    )
    alone = latest(made[0], "cities_odds.csv").query(
        "event == 'record_year' and variable == 'tmean' and first_year == 2020"
    )
    assert records.odds.sum() == pytest.approx(alone.odds[alone.series.isin([WARM, TROPICAL])].sum(), abs=0.04)


def test_a_watch_over_the_decade_is_worded_in_its_own_unit(made):
    (line,) = made[1].record.changes.causes["Watches that are already true"]
    assert line.startswith(f"{WARM} (hot days), 2020-2029: odds of a mean above 5 days are already over 50%")


def test_a_hindcast_sees_no_later_day_also_when_it_learns_from_a_sample(with_days, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(spec, "SAMPLE_PLACES", 1)
    monkeypatch.setattr(reading, "FILES_WORTH_WORKERS", 1)
    run(settings, folder=with_days, only=["heat"], as_of=date(2013, 8, 2))
    out = tmp_path / "past.csv"
    hindcast(settings, "heat", folder=with_days, origins=[2013, 2016], month=7, models=["published"], out=out)
    issued = latest(settings, "heat.csv").query("kind == 'forecast'")
    past = read_csv(out).query("origin == 2013 and year < 2023")
    assert issued.series.nunique() == 6 and latest(settings, "heat_skill.csv").n.max() <= 5
    np.testing.assert_allclose(past[BANDS], issued[BANDS], atol=0.011)


@pytest.fixture
def downloaded(with_days, tmp_path):
    """One city as Open-Meteo delivers it, and the table of its days."""
    folder = shutil.copytree(with_days, tmp_path / "inputs", ignore=shutil.ignore_patterns("cities"))
    days = pd.read_csv(with_days / "cities/days 4.csv").query("date >= '1985'")
    daily = {"time": list(days.date), "temperature_2m_max": list(days.tmax_c)}
    (folder / "cities").mkdir()
    (folder / "cities/Town.json").write_text(json.dumps({"latitude": 1, "longitude": 2, "daily": daily}))
    return folder, days


def test_a_station_sets_the_scale_and_that_raises_no_alert(downloaded, settings, receiver):
    folder, days = downloaded
    cell, station = (
        (days.tmax_c + offset > 30).groupby(days.date.str[:4]).sum()["2009":"2018"].mean() for offset in (0, 3)
    )
    watch = {"event": "year_above", "city": "Town", "variable": "days_above_30", "above": (cell + 3 * station) / 4}

    def days_above_30():
        assert run(changed(settings, watches=[watch]), folder=folder, only=["heat"], as_of=TODAY).failures == []
        return latest(settings, "heat_decade.csv").set_index("variable").loc["days_above_30"]

    assert days_above_30().note == "For the grid cell, not a station"
    own = days.query("'2005' <= date < '2015'").assign(city="Town", tmax_c=days.tmax_c + 3)
    own[["city", "date", "tmax_c"]].to_csv(folder / "cities/station.csv", index=False)
    row = days_above_30()
    assert row.note == "Calibrated to your station over 2005-2014" and row["mean"] > station > 1.3 * cell
    assert receiver.messages == []


def test_a_hot_summer_crosses_a_watch_on_the_running_year(downloaded, settings, receiver):
    folder, days = downloaded
    (folder / "cities/Town.json").unlink()
    tmax = days.tmax_c + 3 * days.date.between("2019-02", "2019-10")
    days.assign(city="Town", tmax_c=tmax)[["city", "date", "tmax_c"]].to_csv(folder / "cities/town.csv", index=False)
    above = int((tmax[days.date.between("2019", "2019-10")] > 30).sum()) - 1
    settings = changed(
        settings,
        watches=[{"event": "year_above", "city": "*", "variable": "days_above_30", "above": above, "odds": 0.9}],
    )
    for day in (date(2019, 2, 2), date(2019, 11, 2)):
        run(settings, folder=folder, only=["heat"], as_of=day)
    (message,) = receiver.messages
    assert f"Town (days above 30), 2019: odds of a year above {above} days " in message["message"]


def test_a_year_with_gaps_is_not_observed_but_can_hold_the_record(downloaded, settings):
    folder, days = downloaded
    (folder / "cities/Town.json").unlink()
    days = days.assign(city="Town", tmax_c=days.tmax_c.mask(days.date == "2000-07-04", 49))
    days[~days.date.between("2000-11", "2001")][["city", "date", "tmax_c"]].to_csv(folder / "cities/a.csv", index=False)
    run(settings, folder=folder, only=["heat"], as_of=TODAY)
    assert 2000 not in set(latest(settings, "heat.csv").year)
    odds = latest(settings, "heat_odds.csv").query("variable == 'hottest_day'")
    assert (set(odds.record), set(odds.record_year), odds.odds.max()) == ({49}, {2000}, 0.001)


def test_with_only_annual_means_it_is_left_out_and_nothing_fails(with_days, settings, tmp_path):
    folder = shutil.copytree(with_days, tmp_path / "inputs", ignore=shutil.ignore_patterns("cities", "eia", "grid"))
    (folder / "cities").mkdir()
    (folder / "cities/a.csv").write_text("city,year,tmean_c\n" + "".join(f"A,{y},{y % 3}\n" for y in range(1980, 2020)))
    result = run(settings, folder=folder, as_of=TODAY)
    assert result.failures == [] and "20 years of a city's days or months" in result.left_out["heat"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"watches": [{"event": "record_year", "city": "A", "variable": "days_above_40"}]}, "Add its threshold"),
        ({"watches": [{"event": "record_year", "variable": "hot_days"}]}, "needs a city"),
        ({"portfolios": {"A": {"sites": ["B"], "above": {"heat": 1}}}}, "no variable 'heat'"),
        ({"portfolios": {"A": {"sites": {"B": 0}}}}, "greater than 0"),
        ({"heat": {"days_above": [95]}}, "less than or equal to 60"),
    ],
)
def test_a_mistake_in_the_settings_is_named(given, cause):
    with pytest.raises(ClimopsError, match=cause):
        load_settings(**given)


def test_it_is_the_same_when_it_is_made_in_a_second_process(settings, folder, whole_hindcasts):
    def files(home, in_parallel):
        own = changed(settings, home=settings.home.with_name(home))
        outlook = run(own, folder=folder, only=["global", "heat"], as_of=TODAY, in_parallel=in_parallel).outlook
        return list(outlook.record.products), (outlook.folder / "heat.csv").read_bytes()

    assert files("aside", True) == files("in turn", False)
