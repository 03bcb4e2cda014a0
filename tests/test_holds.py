"""A bad value or series is held back and named, its last good data stays, and the rest is published."""

import shutil
from datetime import date

import pandas as pd
import pytest

from climops.core.errors import ClimopsError
from climops.jobs.accept import accept, revoke
from climops.jobs.run import run
from climops.jobs.status import status
from tests.helpers import (
    TODAY,
    changed,
    edit_eia,
    edit_gistemp,
    editing_cities,
    held,
    in_use,
    is_co2,
    latest,
    read,
    rewrite,
    state,
    value,
)

KEY = ["series", "variable", "period"]
TEMPERATURES = ["tmean_c", "tmin_c", "tmax_c"]


def as_series(table):
    return table.astype({"series": str, "variable": str}).set_index(KEY).value.sort_index()


def test_a_wild_month_is_held_however_old_it_gets_and_its_correction_passes(update, settings, folder, world):
    edit_gistemp(folder, "2019-05", 3.50)
    for day in (date(2019, 6, 15), date(2019, 9, 15), TODAY):
        assert update("gistemp", day)["state"] == "ok" and in_use(settings, "gistemp", day).value.max() < 2
        assert "is 3.5 in 2019-05" in held(settings, "gistemp")[0]
    assert list(in_use(settings, "gistemp").query("year == 2019").month) == [1, 2, 3, 4, 6, 7, 8, 9, 10, 11]
    shutil.copytree(world / "gistemp", folder / "gistemp", dirs_exist_ok=True)
    assert update("gistemp")["state"] == "ok" and held(settings, "gistemp") == []
    assert len(in_use(settings, "gistemp").query("year == 2019")) == 11


def scaled(part, factor, years=range(1980, 2020)):
    return lambda name, year, value: value * factor if part(name) and year in years else value


SPOILT_EIA = {
    "the world's newest coal": scaled(lambda name: "4411-2-WORL" in name, 1000, [2018]),
    "a year of the world's coal": scaled(lambda name: "4411-2-WORL" in name, 1000, [2005]),
    "a year of a country's CO2": scaled(lambda name: "4008-8-XAB" in name, 1000, [2017]),
    "a year of all of a country's CO2": scaled(lambda name: is_co2(name) and "XAB" in name, 0.001, [2017]),
    "a year of a whole country": scaled(lambda name: "XAB" in name and "INTL.79" not in name, 1000, [2017]),
    "all of a country's CO2": scaled(lambda name: "4008-8-XAB" in name, 1000),
    "CO2 that is not the sum of its fuels": scaled(lambda name: "4008-8-XAB" in name, 1.2, [2017]),
    "a step in the world's CO2": scaled(lambda name: is_co2(name) and "WORL" in name, 1.1, [2016, 2017]),
    "a code": lambda name, year, value: -9999 if "4008-8-XAD" in name and year == 2012 else value,
}


@pytest.mark.parametrize("fault", SPOILT_EIA)
def test_spoilt_emissions_keep_their_last_good_values_and_raise_no_alert(fault, cycle, settings, folder, receiver):
    good, levels = in_use(settings, "eia"), latest(settings, "warning_levels.csv")
    edit_eia(folder / "eia/INTL.zip", SPOILT_EIA[fault])
    assert state(cycle(countries=["XAB"]), "eia")["state"] == "ok" and held(settings, "eia")
    pd.testing.assert_series_equal(as_series(in_use(settings, "eia")), as_series(good))
    pd.testing.assert_frame_equal(latest(settings, "warning_levels.csv"), levels)
    assert receiver.messages == []


@pytest.mark.parametrize("fault", SPOILT_EIA)
def test_spoilt_emissions_are_caught_in_a_first_release_too(fault, update, settings, folder):
    good = as_series(read("eia", folder / "eia/INTL.zip"))
    edit_eia(folder / "eia/INTL.zip", SPOILT_EIA[fault])
    spoilt = as_series(read("eia", folder / "eia/INTL.zip")) != good
    assert update("eia")["state"] == "ok"
    missing = good.index.difference(as_series(in_use(settings, "eia")).index)
    assert set(good.index[spoilt]) <= set(missing)
    assert set(missing.get_level_values("series")) == set(good.index[spoilt].get_level_values("series"))


def test_the_year_after_a_wrong_step_does_not_build_on_it(update, settings, folder):
    edit_eia(folder / "eia/INTL.zip", scaled(is_co2, 1.1, [2015, 2016, 2017]))
    for year in (2016, 2017, 2018):
        update("eia", day := date(year, 1, 2))
        assert in_use(settings, "eia", day).query("variable == 'co2'").year.max() == 2014


def test_a_shock_that_all_the_figures_agree_on_passes(update, settings, folder):
    update("eia", date(2017, 1, 2))
    edit_eia(folder / "eia/INTL.zip", scaled(lambda name: "WORL" in name, 0.93, [2017, 2018]))
    edit_eia(folder / "eia/INTL.zip", scaled(lambda name: "XAB" in name, 0.5, [2017, 2018]))
    assert update("eia")["new"] and held(settings, "eia") == []


def in_fahrenheit(table, rows):
    table.loc[rows, TEMPERATURES] = table.loc[rows, TEMPERATURES] * 1.8 + 32


def swapped(table, rows):
    table.loc[rows, ["tmin_c", "tmax_c"]] = table.loc[rows, ["tmax_c", "tmin_c"]].to_numpy()


def with_a_code(table, rows):
    table.loc[rows & (table.year == 2010) & (table.month == 3), "tmean_c"] = -99.9


def without_a_year(table, rows):
    table.loc[rows & (table.year == 2018), TEMPERATURES] = None


@pytest.mark.parametrize("spoil", [in_fahrenheit, swapped, with_a_code, without_a_year])
def test_a_spoilt_city_keeps_its_last_good_data_and_the_others_move_on(spoil, update, settings, folder):
    update("cities")
    before = as_series(in_use(settings, "cities"))
    with editing_cities(folder) as table:
        spoil(table, table.city == "Simulated city 1")
        table.loc[table.city == "Simulated city 2", TEMPERATURES] += 0.1
    assert update("cities")["state"] == "ok"
    change = as_series(in_use(settings, "cities")) - before
    assert (change["Simulated city 1"] == 0).all() and change["Simulated city 2"].between(0.09, 0.11).all()
    assert held(settings, "cities") and all("Simulated city 1" in reason for reason in held(settings, "cities"))


def test_a_cold_city_in_fahrenheit_is_never_published(update, settings, folder):
    """Its values are all possible in °C, as Stockholm's nearly are."""
    with editing_cities(folder) as table:
        table.loc[table.city == "Simulated city 1", TEMPERATURES] -= 24
    update("cities")
    with editing_cities(folder) as table:
        in_fahrenheit(table, table.city == "Simulated city 1")
    update("cities")
    assert in_use(settings, "cities").query("series == 'Simulated city 1'").value.max() < 15


def test_a_file_that_cannot_be_read_costs_only_its_own_cities(update, settings, folder):
    table = pd.read_csv(folder / "cities/cities.csv")
    (folder / "cities/cities.csv").unlink()
    for city, rows in table.groupby("city"):
        rows.to_csv(folder / f"cities/{city}.csv", index=False)
    update("cities")
    before = as_series(in_use(settings, "cities"))
    (folder / "cities/Simulated city 2.csv").write_text("<html>Not found</html>")
    assert update("cities")["state"] == "ok" and "Simulated city 2.csv: it is a web page" in held(settings, "cities")[0]
    pd.testing.assert_series_equal(as_series(in_use(settings, "cities")), before)


def test_an_acceptance_covers_one_series_and_the_values_seen_until_it_is_revoked(update, settings, folder):
    def co2_of_2017():
        update("eia")
        table = in_use(settings, "eia")
        return [value(table, series=name, variable="co2", year=2017) for name in ("XAB", "XAD")]

    good = co2_of_2017()
    edit_eia(
        folder / "eia/INTL.zip", scaled(lambda name: name.endswith(("8-XAB-MMTCD.A", "8-XAD-MMTCD.A")), 0.02, [2017])
    )
    assert co2_of_2017() == good
    accept(settings, "eia", "2017", "a war", series="xab")
    accepted = [pytest.approx(good[0] * 0.02), good[1]]
    assert co2_of_2017() == accepted
    revoke(settings, "eia", "2017", "it was a typing error after all")
    assert co2_of_2017() == good and "typing error" in status(settings)["acceptances"][0]["revoked"]

    accept(settings, "eia", "2017", "a war", series="XAB")
    assert co2_of_2017() == accepted
    edit_eia(folder / "eia/INTL.zip", scaled(lambda name: is_co2(name) and "XAB" in name, 0.5, [2017]))
    assert co2_of_2017() == accepted and any("XAB" in reason for reason in held(settings, "eia"))


@pytest.mark.parametrize("is_accepted_again", [False, True])
def test_revoking_goes_back_to_the_good_value_although_the_bad_one_has_changed_since(
    is_accepted_again, update, settings, folder
):
    def may_2017():
        update("gistemp")
        return value(in_use(settings, "gistemp"), year=2017, month=5)

    good = may_2017()
    edit_gistemp(folder, "2017-05", 3.0)
    may_2017()
    accept(settings, "gistemp", "2017-05", "trusted")
    assert may_2017() == 3.0
    edit_gistemp(folder, "2017-05", 3.5)
    assert may_2017() == 3.0
    if is_accepted_again:
        accept(settings, "gistemp", "2017-05", "trusted")
        assert may_2017() == 3.5
    revoke(settings, "gistemp", "2017-05", "mistaken")
    assert may_2017() == good


def test_an_accepted_spike_holds_up_neither_the_years_after_it_nor_its_correction(update, settings, folder, world):
    edit_gistemp(folder, "2017-05", 3.50)
    edit_eia(folder / "eia/INTL.zip", scaled(lambda name: is_co2(name) and "WORL" in name, 1.3, [2015]))
    for source, period in (("gistemp", "2017-05"), ("eia", "2015")):
        update(source)
        accept(settings, source, period, "trusted")
        assert update(source)["state"] == "ok" and held(settings, source) == []
        shutil.copytree(world / source, folder / source, dirs_exist_ok=True)
        assert update(source)["new"] and held(settings, source) == []


def test_what_cannot_be_right_cannot_be_accepted(update, settings, folder):
    edit_gistemp(folder, "1990-01", "14.50")
    update("gistemp")
    with pytest.raises(ClimopsError, match="cannot be right"):
        accept(settings, "gistemp", "1990-01", "why not")
    with pytest.raises(ClimopsError, match="Accepted: nothing"):
        revoke(settings, "gistemp", "1990-01", "never mind")


def test_cities_that_a_folder_lacks_are_named_as_dropped(settings, folder):
    run(settings, folder=folder, only=["cities"], as_of=TODAY)
    rewrite(folder, "cities", lambda text: "".join(line for line in text.splitlines(True) if "city 2" not in line))
    record = run(settings, folder=folder, only=["cities"], as_of=TODAY).outlook.record
    assert "dropped: Simulated city 2" in record.sources["cities"].changes
    assert "so they are dropped: Simulated city 2" in record.changes.method[0]


def test_own_sites_join_the_other_cities_and_leave_with_their_file(settings, folder, tmp_path):
    (own := tmp_path / "own").mkdir()
    table = pd.read_csv(folder / "cities/cities.csv")
    table[table.city == "Simulated city 3"].assign(city="Our depot").to_csv(own / "depot.csv", index=False)

    def forecast(**more):
        run(changed(settings, **more), folder=folder, only=["cities"], as_of=TODAY)
        return set(latest(settings, "cities.csv").series)

    assert forecast(own_cities=own) == {*table.city, "Our depot"}
    (own / "depot.csv").unlink()
    assert forecast(own_cities=own) == {*table.city}
    with pytest.raises(ClimopsError, match="which the setting own_cities names"):
        forecast(own_cities=tmp_path / "typo")
