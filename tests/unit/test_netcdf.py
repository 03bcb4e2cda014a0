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


LAYOUTS = {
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
    dataset(times, np.broadcast_to(times.hour.to_numpy()[:, None, None], (len(times), 2, 4))).to_netcdf(
        path := tmp_path / "a.nc"
    )
    np.testing.assert_allclose(maps_of(path), np.full((1, 2, 4), 9), atol=1e-3)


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
