"""Every layout that the CDS has used gives the same temperatures."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.sources.providers.grid import monthly_maps, snapshots
from tests.helpers import read

TRUE = np.arange(3 * 2 * 4, dtype=float).reshape(3, 2, 4)


def dataset(times=None, values=TRUE):
    coords = {
        "valid_time": pd.date_range("2020-01", periods=3, freq="MS") if times is None else times,
        "latitude": [-10.0, 10],
        "longitude": [-180.0, -90, 0, 90],
    }
    return xr.Dataset({"t2m": (tuple(coords), values + 273.15, {"units": "K"})}, coords)


def expver_dimension(data):
    final, early = (
        data.where(data.valid_time < data.valid_time[2]),
        (data + 9 * (data.valid_time < data.valid_time[2])),
    )
    both = xr.concat([early, final], pd.Index([5, 1], name="expver"))
    return both.assign(t2m=both.t2m.assign_attrs(units="K"))


def packed(data):
    data.t2m.encoding = {"dtype": "int16", "scale_factor": 0.001, "add_offset": 280, "_FillValue": -32767}
    return data


def described(data, **attributes):
    return data.assign(t2m=data.t2m.assign_attrs(attributes))


def bounded(data, edges):
    """Stamped at the end of each period."""
    data = data.assign_coords(valid_time=("valid_time", edges[1:], {"bounds": "edges"}))
    data.valid_time.encoding["units"] = "days since 2000-01-01"
    return data.assign(edges=(("valid_time", "end"), np.column_stack([edges[:-1], edges[1:]])))


def at_hours(days, hours):
    return pd.DatetimeIndex([day + pd.Timedelta(hours=hour) for day in pd.DatetimeIndex(days) for hour in hours])


def by_hour(times):
    """Each value is its hour."""
    return dataset(times, np.broadcast_to(times.hour.to_numpy()[:, None, None], (len(times), 2, 4)))


LAYOUTS = {
    "stamped at the end": lambda d: bounded(d, pd.date_range("2020-01", periods=4, freq="MS")),
    "known only by its words": lambda d: described(d, long_name="Monthly mean air temperature").rename(t2m="x"),
    "beside its maxima": lambda d: xr.Dataset({"tasmax": (d.t2m + 5).assign_attrs(units="K"), "tas": d.t2m}),
    "axes known only by their units": lambda d: d.rename(latitude="y", longitude="x").assign_coords(
        y=("y", d.latitude.values, {"units": "degrees_north"}), x=("x", d.longitude.values, {"units": "degrees_east"})
    ),
    "valid_time": lambda d: d,
    "time": lambda d: d.rename(valid_time="time"),
    "date": lambda d: d.rename(valid_time="date").assign_coords(date=[20200101, 20200201, 20200301]),
    "expver scalar": lambda d: d.assign_coords(expver="0001", number=0),
    "expver coordinate": lambda d: d.assign_coords(expver=("valid_time", ["0001", "0001", "0005"])),
    "expver dimension": expver_dimension,
    "packed": packed,
    "0 to 360, north first": lambda d: (
        d.assign_coords(longitude=d.longitude % 360).sortby("longitude").isel(latitude=[1, 0])
    ),
    "plain CF": lambda d: (
        (d.t2m - 273.15)
        .assign_attrs(units="degrees_C")
        .rename(latitude="lat", longitude="lon")
        .transpose()
        .to_dataset(name="tos")
    ),
    "360-day calendar": lambda d: d.convert_calendar("360_day", dim="valid_time", align_on="date"),
}


def maps_of(path):
    return xr.concat(list(monthly_maps(RawFile(path.name, "", path))), "time")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(layout, tmp_path):
    LAYOUTS[layout](dataset()).to_netcdf(path := tmp_path / "a.nc")
    maps = maps_of(path)
    np.testing.assert_allclose(maps, TRUE, atol=1e-3)
    assert list(maps.longitude) == [-180, -90, 0, 90] and list(maps.time.dt.month) == [1, 2, 3]
    assert list(maps.preliminary) == [False, False, layout in ("expver coordinate", "expver dimension")]


def test_a_zip_named_nc(tmp_path):
    dataset().to_netcdf(tmp_path / "instant.nc")
    dataset().rename(t2m="tp").to_netcdf(tmp_path / "accum.nc")
    with zipfile.ZipFile(path := tmp_path / "a.nc", "w") as archive:
        for name in ("accum.nc", "instant.nc"):
            archive.write(tmp_path / name, name)
    np.testing.assert_allclose(maps_of(path), TRUE, atol=1e-3)


def test_a_part_month_is_left_out(tmp_path):
    times = pd.date_range("2020-01-01", "2020-02-01 06:00", freq="6h")
    by_hour(times).to_netcdf(path := tmp_path / "a.nc")
    np.testing.assert_allclose(maps_of(path), np.full((1, 2, 4), 9), atol=1e-3)


def test_monthly_means_of_each_hour_are_the_months_mean(tmp_path):
    by_hour(at_hours(dataset().valid_time, range(1, 25))).to_netcdf(path := tmp_path / "a.nc")
    np.testing.assert_allclose(maps_of(path), np.full((3, 2, 4), 11.5), atol=1e-3)


@pytest.mark.parametrize(
    ("calendar", "february"), [("360_day", 30), ("noleap", 28), ("all_leap", 29), ("standard", 29)]
)
def test_a_month_is_whole_by_its_own_calendar(calendar, february, tmp_path):
    times = xr.date_range("2020-01-01", "2021-01-10", calendar=calendar, use_cftime=True)
    data = dataset(times, np.broadcast_to(times.day[:, None, None], (len(times), 2, 4)))
    data.to_netcdf(path := tmp_path / "a.nc")
    data.isel(latitude=0, longitude=0).to_netcdf(point := tmp_path / "Town.nc")
    for means in maps_of(path)[:, 0, 0].values, read("cities", point).value.to_numpy():
        assert len(means) == 12 and means[1] == pytest.approx((february + 1) / 2, abs=1e-3)


def test_maxima_and_anomalies_are_known_by_the_files_name_too(tmp_path):
    dataset().to_netcdf(path := tmp_path / "2m_temperature_0_daily-max.nc")
    with pytest.raises(UnreadableError, match="holds maxima"):
        maps_of(path)
    dataset().to_netcdf(path := tmp_path / "air.mon.anom.nc")
    assert maps_of(path).holds_anomalies


@pytest.mark.parametrize("names", ["as the index", "as characters in a variable", "absent"])
def test_stations_along_a_dimension(names, tmp_path):
    days = pd.date_range("2020-01-01", "2020-01-31")
    means = xr.DataArray(np.ones((31, 1)) * [3, 5], {"time": days}, ("time", "station"), attrs={"units": "degC"})
    data = xr.Dataset({"tas": means, "tasmax": means.copy(data=means + 4), "lat": ("station", [1, 2])})
    data["lon"] = ("station", [3, 350])
    expected = ["towns (1, 3)", "towns (2, 350)"] if names == "absent" else ["Alpha", "Beta"]
    if names == "as the index":
        data["station"] = expected
    elif names != "absent":
        data["id"] = ("station", np.array(expected, "S"), {"cf_role": "timeseries_id"})
    data.to_netcdf(path := tmp_path / "towns.nc")
    table = read("cities", path).sort_values(["series", "value"])
    assert list(table.series) == list(np.repeat(expected, 2)) and list(table.lon) == [3, 3, -10, -10]
    assert list(zip(table.variable, table.value, strict=True)) == [("tmean", 3), ("tmax", 7), ("tmean", 5), ("tmax", 9)]
    with pytest.raises(UnreadableError, match="stations go in the cities folder"):
        maps_of(path)


def test_a_point_of_months_or_years_keeps_its_step(tmp_path):
    point = dataset().isel(latitude=[0], longitude=[0])
    point.assign_coords(scenario="ssp245").to_netcdf(months := tmp_path / "Months.nc")
    bounded(point, pd.date_range("2020", periods=4, freq="YS")).to_netcdf(years := tmp_path / "Years.nc")
    table = read("cities", months, years)
    assert list(table.year) == [2020] * 4 + [2021, 2022] and list(table.month.fillna(0)) == [1, 2, 3, 0, 0, 0]
    assert set(table.series) == {"Months", "Years"}
    np.testing.assert_allclose(table.value, [0, 8, 16] * 2, atol=1e-3)
    described(point, cell_methods="time: maximum").to_netcdf(path := tmp_path / "Hottest.nc")
    with pytest.raises(UnreadableError, match="most extreme day"):
        read("cities", path)


def test_the_grid_papers_own_sampling(tmp_path):
    times = pd.to_datetime(["2020-01-01", "2020-01-15", "2020-02-01", "2020-02-15", "2020-03-01"])
    dataset(times, np.arange(5.0)[:, None, None] * np.ones((2, 4))).to_netcdf(path := tmp_path / "a.nc")
    np.testing.assert_allclose(maps_of(path)[:, 0, 0], [0.5, 2.5], atol=1e-3)
    np.testing.assert_allclose(snapshots([RawFile("a", "", path)], slice(1), slice(1)).squeeze(), range(5), atol=1e-3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d.rename(t2m="tp"), "holds tp, not air"),
        (lambda d: d.rename(valid_time="step").assign_coords(step=[1, 2, 3]), "no time axis"),
        (lambda d: d.assign(t2m=d.t2m.assign_attrs(units="m")), "unit is 'm'"),
        (lambda d: d.expand_dims(number=[0, 1]), "several values along number"),
        (lambda d: d.assign(row_size=("station", [3], {"sample_dimension": "valid_time"})), "ragged array"),
        (lambda d: d.rename(t2m="tasmax"), "tasmax holds maxima"),
        (lambda d: described(d, cell_methods="time: minimum within days time: mean over days"), "holds minima"),
        (lambda d: described(d, long_name="Daily Maximum Temperature"), "holds maxima"),
        (lambda d: described(d, long_name="Soil temperature"), "not air temperature"),
        (lambda d: d.assign_coords(level=((), 850, {"units": "hPa"})), "near the ground"),
        (lambda d: d.assign_coords(valid_time=pd.date_range("2020", periods=3, freq="YS")), "annual means"),
        (lambda d: d.assign_coords(valid_time=pd.date_range("2020", periods=3, freq="QS")), "every 3 months"),
        (lambda d: bounded(d.isel(valid_time=[0]), pd.to_datetime(["2020", "2021"])), "annual means"),
        (lambda d: d.assign_coords(valid_time=("valid_time", [0, 1, 2], {"units": "moons since 2020"})), "give dates"),
        (lambda d: by_hour(pd.date_range("2020-01-01 12:00", periods=60)), "readings at 12:00 only"),
        (lambda d: described(by_hour(pd.date_range("2020", periods=60)), cell_methods="time: point"), "00:00 only"),
        (lambda d: by_hour(at_hours(pd.date_range("2020", periods=60), [6, 12, 18])), "06:00, 12:00, 18:00 only"),
        (lambda d: described(by_hour(at_hours(d.valid_time, range(24))), GRIB_stepType="instant"), "one day a month"),
    ],
)
def test_unknown_layouts_are_refused(change, cause, tmp_path):
    change(dataset()).to_netcdf(path := tmp_path / "a.nc")
    with pytest.raises(UnreadableError, match=cause):
        maps_of(path)


def test_anomalies_in_kelvin_are_not_temperatures(tmp_path):
    data = dataset(values=TRUE - 273.15)
    data.t2m.attrs["long_name"] = "Surface temperature anomaly"
    (path := tmp_path / "grid.nc.gz").write_bytes(gzip.compress(data.to_netcdf(engine="scipy")))
    (maps,) = monthly_maps(RawFile(path.name, "", path))
    np.testing.assert_allclose(maps, TRUE, atol=1e-4)
    data.isel(latitude=[0], longitude=[0]).to_netcdf(path := tmp_path / "Town.nc")
    with pytest.raises(UnreadableError, match="holds anomalies"):
        read("cities", path)
