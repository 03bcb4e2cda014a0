"""The cycle and its store, through the Python interface."""

import shutil
from datetime import date

import numpy as np
import pytest
import xarray as xr

from climops.core.csv_files import read_csv
from climops.core.errors import ClimopsError
from climops.jobs import operate
from climops.jobs.hindcast import hindcast
from climops.jobs.retrain import retrain
from climops.jobs.run import run
from climops.models.ours.forced import FORCED
from climops.products import PRODUCTS
from climops.store import outlooks
from climops.store.home import Home
from tests.helpers import TODAY, boom, changed, edit_eia, latest, settings_for

BANDS = ["mean", "q05", "q25", "q50", "q75", "q95"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    settings = settings_for(tmp_path_factory.mktemp("home"), grid_years=20)
    assert run(settings, sample=True, as_of=TODAY).failures == []
    return settings


def test_tables_have_their_columns_years_and_label(made):
    levels = latest(made, "warning_levels.csv")
    assert list(levels)[:13] == ["series", "year", "kind", "level", "p_low", "p_medium", "p_high", *BANDS]
    kinds = levels[levels.series == "World"].groupby("kind").year.agg(["min", "max"]).T.to_dict("list")
    assert kinds == {"observed": [1981, 2017], "estimated": [2018, 2019], "forecast": [2020, 2029]}
    for name in ("global.csv", "cities.csv"):
        table = latest(made, name)
        assert list(table)[:10] == ["series", "variable", "year", "kind", *BANDS]
        assert set(table[table.kind == "forecast"].year) == set(range(2020, 2030))
        assert (np.diff(table[BANDS[1:]]) >= 0).all()
    assert all(set(read_csv(path).data) == {"simulated"} for path in (made.home / "outlooks/latest").glob("*.csv"))


def test_warming_is_tied_as_the_wmo_does_and_fuels_pin_a_missing_year(made):
    assert latest(made, "global.csv").query("variable == 'warming' and 1981 <= year <= 2010")[
        "mean"
    ].mean() == pytest.approx(0.69, abs=1e-4)
    world = latest(made, "warning_levels.csv").query("series == 'World'").set_index("year")
    assert (world.q95 - world.q05)[2018] < (world.q95 - world.q05)[2019] / 2
    drivers = latest(made, "warning_drivers.csv").query("series == 'World'")
    assert drivers.share.sum() == pytest.approx(1, abs=1e-4) and drivers.part.sum() == pytest.approx(
        world.q50[2018], abs=0.002
    )


def test_city_trajectories_are_ordered_and_agree_with_the_table(made):
    with xr.open_dataarray(made.home / "outlooks/latest/cities_trajectories.nc") as data:
        paths = data.load().set_index(row=["series", "variable"]).unstack("row")
    assert (paths.sel(variable=["tmin", "tmean", "tmax"]).diff("variable") >= 0).all()
    row = latest(made, "cities.csv").query("series == 'Simulated city 1' and variable == 'tmax' and year == 2025")
    assert paths.sel(series="Simulated city 1", variable="tmax", year=2025).quantile(0.95) == pytest.approx(
        row.q95.item(), abs=0.08
    )


def test_one_draw_is_one_world_in_which_cities_have_their_own_weather(made):
    with xr.open_dataarray(made.home / "outlooks/latest/global_trajectories.nc") as globe:
        warming = globe.sel(year=2025).values
    with xr.open_dataarray(made.home / "outlooks/latest/cities_trajectories.nc") as data:
        cities = data.sel(year=2025).values[data["variable"].values == "tmean"]
    correlations = np.corrcoef(np.r_[warming, cities])
    assert correlations[0, 1:].mean() > 0.15 and correlations[np.triu_indices(len(correlations), 1)].max() < 0.8


def test_the_grid_keeps_its_seasons_and_follows_the_globe_for_twenty_years(made):
    with xr.open_dataset(made.home / "outlooks/latest/grid.nc") as grid:
        assert grid["mean"].dims == ("time", "latitude", "longitude") and "imulated" in grid.title
        assert list(grid.indexes["time"][[0, -1]].strftime("%Y-%m")) == ["2019-12", "2039-12"]
        assert ((grid.q05 < grid["mean"]) & (grid["mean"] < grid.q95)).all()
        assert np.ptp(grid["mean"].sel(latitude=45, time="2039").mean("longitude").values) == pytest.approx(18, abs=1.5)
    whole = latest(made, "grid_regions.csv").query("series == 'Whole grid'").set_index("year")["mean"]
    globe = latest(made, "global.csv").query("variable == 'anomaly'").set_index("year")["mean"]
    assert np.ptp((whole - globe).loc[2020:2029]) < 0.01


def test_any_outlook_rebuilds_identically(made, tmp_path):
    verdicts = operate.rebuild(changed(made, grid_years=10), "latest", tmp_path / "again", sample=True)
    assert len(verdicts) > 12 and set(verdicts.values()) == {"identical"}


def test_real_and_simulated_data_never_mix(made, settings, folder, receiver):
    with pytest.raises(ClimopsError, match="never mix"):
        run(made, folder=folder)
    run(settings, folder=folder, only=["global"], as_of=TODAY)
    with pytest.raises(ClimopsError, match="never mix"):
        run(settings, sample=True)
    simulated = changed(settings, home=settings.home.parent / "sample", digest=True)
    assert [run(simulated, sample=True, only=["global"], as_of=day).new for day in (TODAY, date(2021, 3, 1))] == [
        True,
        True,
    ]
    assert receiver.messages == []


@pytest.mark.parametrize(("product", "file"), [("global", "global.csv"), ("cities", "cities.csv")])
def test_the_published_hindcast_is_what_run_would_have_issued(product, file, settings, folder, tmp_path):
    run(settings, folder=folder, only=[product], as_of=date(2011, 1, 2))
    hindcast(
        settings, product, folder=folder, origins=range(2009, 2012), models=["published"], out=tmp_path / "out.csv"
    )
    issued, past = (
        latest(settings, file).query("kind == 'forecast'"),
        read_csv(tmp_path / "out.csv").query("origin == 2010"),
    )
    np.testing.assert_allclose(past[BANDS], issued[BANDS], atol=2e-5)


def test_a_masked_regional_grid_keeps_its_cells_and_hindcasts(settings, folder, tmp_path):
    data = xr.load_dataset(folder / "grid/era5.nc").isel(
        latitude=[1, 2], longitude=[3, 4, 5], valid_time=slice(-200, None)
    )
    data.t2m[:, 0] = np.nan
    data.rename(t2m="sst").to_netcdf(folder / "grid/era5.nc")
    run(settings, folder=folder, only=["grid"], as_of=TODAY)
    with xr.open_dataset(settings.home / "outlooks/latest/grid.nc") as grid:
        assert list(grid.longitude) == [135, 180, 225] and grid["mean"].standard_name == "sea_surface_temperature"
        assert grid["mean"].sel(latitude=45).isnull().all() and grid["mean"].sel(latitude=0).notnull().all()
    sums = hindcast(settings, "grid", origins=[2016, 2017], leads=1, out=tmp_path / "out.nc").query(
        "model == 'published'"
    )
    with xr.open_dataset(tmp_path / "out.nc") as out:
        error = out["mean"].sel(model="published", latitude=0) - (
            data.t2m.sel(latitude=0, valid_time=out.time) - 273.15
        )
        assert float((error**2).mean()) == pytest.approx(sums.mse.sum() / sums.weight.sum(), rel=1e-3)


def test_nothing_new_means_no_work_and_dates_only_move_on(settings, folder):
    def on(*day):
        return run(settings, folder=folder, only=["warning"], as_of=date(*day))

    assert [on(2010, 1, 2).new, on(2010, 6, 1).new, on(2011, 1, 1).new] == [True, False, True]
    with pytest.raises(ClimopsError, match="as of 2011-01-01"):
        on(2010, 12, 31)
    (scored,) = outlooks.latest(Home(settings.home)).record.verified
    assert (scored.as_of, scored.years) == (date(2010, 1, 2), [2010])


def test_products_are_carried_forward_or_left_out_with_the_reason(settings, folder):
    run(settings, folder=folder, only=["warning"], as_of=date(2018, 1, 2))
    record = run(settings, folder=folder, only=["global"], as_of=date(2018, 6, 1)).outlook.record
    assert {name: str(each.as_of) for name, each in record.products.items()} == {
        "warning": "2018-01-02",
        "global": "2018-06-01",
    }
    assert run(settings, folder=folder, only=["global"], as_of=TODAY).left_out["warning"] == "it was not selected"
    shutil.rmtree(folder / "cities")
    assert "needs cities data" in run(settings, folder=folder, only=["cities"], as_of=TODAY).failures[0]


def test_retrain_fits_only_what_changed_and_run_applies_it(settings, folder):
    def trained():
        return retrain(settings, folder=folder, only=["global"], models=["theta"], as_of=TODAY).trained["global"][
            "theta"
        ]

    assert [trained(), trained()] == [11, 0]
    product = run(settings, folder=folder, only=["global"], as_of=TODAY).outlook.record.products["global"]
    assert "theta" in product.weights and "no stored fit" in product.models_left_out["arima"]


def test_a_model_that_is_switched_off_drives_neither_cities_nor_the_grid(settings, folder, monkeypatch):
    asked, predict = [], FORCED.predict
    monkeypatch.setitem(vars(FORCED), "predict", lambda request: asked.append(request) or predict(request))
    for without, is_asked in (([FORCED.name], False), ([], True)):
        result = run(
            changed(settings, without_models=without), folder=folder, only=["cities", "grid"], as_of=date(2001, 1, 2)
        )
        assert result.new and result.failures == [] and bool(asked) == is_asked


def test_the_grids_track_record_is_measured_from_one_baseline(settings, folder):
    """Its anomalies are from the last 30 years, which move."""
    tables = []
    for year in (2001, 2012):
        record = run(settings, folder=folder, only=["grid"], as_of=date(year, 1, 2)).outlook.record
        tables.append(PRODUCTS["grid"].verified_rows(settings.home / "outlooks/latest").set_index(["series", "year"]))
    then, now = (table["mean"] for table in tables)
    moved = (then - now).xs(2000, level="year")
    errors = (then - now - moved).drop(range(1900, 2001), level="year", errors="ignore").dropna()
    assert moved.mean() > 0.1 and record.verified[0].bias == pytest.approx(errors.mean(), abs=1e-3)


def test_retention_bounds_the_store_and_keeps_what_is_needed(settings, folder, tmp_path):
    settings = changed(settings, keep_outlooks=2)
    for _ in range(5):
        boom(folder / "eia/INTL.zip", 2015, 0.001)
        run(settings, folder=folder, only=["warning"], as_of=TODAY)
    kept = [outlook.record.id for outlook in outlooks.newest_first(Home(settings.home))]
    assert [name[:5] for name in kept] == ["00005", "00004", "00001"]
    assert len(list(settings.home.glob("outlooks/0*"))) == 3
    assert len(list(settings.home.glob("files/*/*"))) == 3 * 2 + 3  # each one's EIA file and record; other sources
    shutil.rmtree(settings.home / "cache")
    assert set(operate.rebuild(settings, kept[-1], tmp_path / "first").values()) == {"identical"}


def test_every_run_repairs_latest_and_a_newer_format_is_refused(settings, folder):
    first = run(settings, folder=folder, only=["global"], as_of=TODAY)
    (settings.home / "outlooks/latest").unlink()
    assert not run(settings, folder=folder, only=["global"], as_of=TODAY).new
    assert (settings.home / "outlooks/latest").resolve() == first.outlook.folder
    Home(settings.home).rows("PRAGMA user_version = 99")
    with pytest.raises(ClimopsError, match="format 99"):
        run(settings, folder=folder)


def test_a_home_heals_after_a_deleted_outlook_or_a_damaged_file(settings, folder):
    first = run(settings, folder=folder, only=["warning"], as_of=TODAY)
    for _ in range(2):  # the same release again, then a new one
        shutil.rmtree(settings.home / "cache"), shutil.rmtree((settings.home / "outlooks/latest").resolve())
        for blob in settings.home.glob("files/*/*"):
            blob.chmod(0o644), blob.write_bytes(bytes(blob.stat().st_size))
        result = run(settings, folder=folder, only=["warning"], as_of=TODAY)
        assert result.new and result.failures == [] and result.outlook.folder != first.outlook.folder
        boom(folder / "eia/INTL.zip", 2015, 0.001)


def test_the_barest_inputs_make_an_outlook(settings, folder):
    """World CO2 alone, and annual cities: one constant, one with maxima only, one too short."""
    for name in ("co2", "enso", "prodes", "grid"):
        shutil.rmtree(folder / name)
    edit_eia(folder / "eia/INTL.zip", lambda name, year, value: value if "4008-8-WORL" in name else None)
    rows = [f"Flat,{year},10,\nHigh,{year},,{20 + year % 3}" for year in range(1998, 2019)]
    (folder / "cities/cities.csv").write_text("\n".join(["city,year,tmean_c,tmax_c", *rows, "Short,2018,5,9\n"]))
    result = run(changed(settings, without_models=[]), folder=folder, as_of=TODAY)
    assert result.failures == [] and set(result.left_out) == {"grid", "heat"}
    products = result.outlook.record.products
    assert products["cities"].headline.notes == ["Short: No forecast: fewer than 20 years of data."]
    assert not [why for each in products.values() for why in each.models_left_out.values() if "failed" in why]
    flat = latest(settings, "cities.csv").query("series == 'Flat' and year >= 2020")
    assert list(flat.kind) == ["forecast"] * 10 and flat.q50.between(9.5, 11).all()
