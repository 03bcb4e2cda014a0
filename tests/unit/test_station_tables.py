"""One simulated station, in each layout that stations come in."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.panel import Panel
from climops.sources import SOURCES
from tests.helpers import read, saved, value, workbook

DAYS = pd.date_range("2023-01-01", "2024-12-31", name="date")
MEAN = pd.Series(12 - 10 * np.cos(DAYS.day_of_year / 58) + np.sin(np.arange(len(DAYS))), DAYS).round(1)
DAILY = pd.DataFrame({"tmean": MEAN, "tmin": MEAN - 4, "tmax": MEAN + 5}).round(1)
MONTHLY = DAILY.resample("MS").mean().round(3)
FAHRENHEIT = DAILY * 1.8 + 32
HOURS = pd.date_range(DAYS[0], periods=24 * len(DAYS), freq="h")
HOURLY = MEAN.repeat(24).to_numpy() + np.tile([-4, 5, -1] + [0] * 21, len(DAYS))
STATION = "USC00000001"
HEADING = "latitude,longitude,elevation,utc_offset_seconds\n45.25,5.75,220.0,3600\n\n"


def csv(**columns):
    return pd.DataFrame({name: np.asarray(each) if np.ndim(each) else each for name, each in columns.items()}).to_csv(
        index=False
    )


def by_year(monthly):
    wide = monthly.set_axis([monthly.index.year.rename("YEAR"), monthly.index.strftime("%B")]).unstack(sort=False)
    return wide.assign(Annual=wide.mean(axis=1)).to_csv()


def whole(values):
    return values.round().astype(int)


def open_meteo(block, values, unit="°C"):
    columns = {"time": values.pop("time"), **{name: list(each) for name, each in values.items()}}
    units = dict.fromkeys(values, unit) | {"time": "unixtime"}
    return {"latitude": 45.25, "longitude": 5.75, "utc_offset_seconds": 3600, f"{block}_units": units, block: columns}


def unix(times):
    return (times.as_unit("s").astype(int) - 3600).tolist()


CALENDAR = {"year": DAYS.year, "month": DAYS.month, "day": DAYS.day}
HOURLY_BLOCK = csv(time=HOURS.strftime("%Y-%m-%dT%H:%M"), **{"temperature_2m (°C)": HOURLY})
DAILY_BLOCK = csv(time=DAYS, **{"temperature_2m_max (°F)": FAHRENHEIT.tmax, "apparent_temperature_max (°F)": 0})
LAYOUTS = {
    "NOAA, standard": csv(STATION=STATION, NAME="Town", DATE=DAYS, TMAX=whole(FAHRENHEIT.tmax)),
    "NOAA, standard, saved again": csv(TMAX=FAHRENHEIT.tmax.round(), DATE=DAYS, NAME="Town", STATION=STATION),
    "NOAA, whole °C": csv(STATION=STATION, NAME="Town", DATE=DAYS, TMAX=DAILY.tmax.round()),
    "first days, day first": csv(date=MONTHLY.index.strftime("%d/%m/%Y"), tmax=MONTHLY.tmax),
    "NOAA, metric": csv(STATION=STATION, NAME="Town", DATE=DAYS, TMAX=DAILY.tmax, TMAX_ATTRIBUTES=",,7"),
    "NOAA, archive": csv(
        STATION=STATION, DATE=DAYS, LATITUDE=1, LONGITUDE=2, ELEVATION=3, NAME="Town", TMAX=whole(10 * DAILY.tmax)
    ),
    "NOAA, months": csv(
        STATION=STATION, NAME="Town", DATE=MONTHLY.index.strftime("%Y-%m"), TMAX=MONTHLY.tmax * 1.8 + 32
    ),
    "NOAA, summary of the day": csv(
        STATION=1, DATE=DAYS, NAME="Town", TEMP=FAHRENHEIT.tmean, MAX=FAHRENHEIT.tmax, MIN=FAHRENHEIT.tmin, FRSHTT=0
    ),
    "Meteostat": csv(date=DAYS.strftime("%Y-%m-%d 00:00:00"), tavg=MEAN, tmax=DAILY.tmax, wpgt=""),
    "Meteostat, bulk": csv(**CALENDAR, temp=MEAN, temp_source="a b", tmax=DAILY.tmax, tmax_source="a"),
    "Meteostat, no header": DAILY.assign(**dict.fromkeys("abcdefg", "")).to_csv(header=False),
    "Meteostat, hours": csv(year=HOURS.year, month=HOURS.month, day=HOURS.day, hour=HOURS.hour, temp=HOURLY),
    "sites": csv(Site="Town", Year=MONTHLY.index.year, Month=MONTHLY.index.month, Tmin=MONTHLY.tmin, Tmax=MONTHLY.tmax),
    "spelt out": csv(**{"Date/Time": DAYS, "Maximum temperature (Degree C)": DAILY.tmax}),
    "a row of units": csv(Date=["", *DAYS], Tmax=["K", *(DAILY.tmax + 273.15)]),
    "a row for each variable": DAILY.assign(prcp=0).melt(ignore_index=False).to_csv(),
    "a row for each year": "Mean maximum temperature by year (°F)\n" + by_year(MONTHLY.tmax * 1.8 + 32),
    "date and time apart": csv(date=HOURS.strftime("%d/%m/%Y"), time=HOURS.strftime("%I:%M %p"), temperature=HOURLY),
    "Open-Meteo, hours": HEADING + HOURLY_BLOCK + ",,,\n",
    "Open-Meteo, two blocks": f"{HEADING}{HOURLY_BLOCK[:2000].rpartition(chr(10))[0]}\n\n{DAILY_BLOCK}",
    "Open-Meteo, days of rain": f"{HEADING}{HOURLY_BLOCK}\n{csv(time=DAYS, rain_sum=0)}",
    "Open-Meteo, two models": HEADING
    + csv(time=DAYS, **{"temperature_2m_max_era5_land (°C)": 0, "temperature_2m_max_era5 (°C)": DAILY.tmax}),
    "Open-Meteo, Unix time": HEADING + csv(time=unix(DAYS), **{"temperature_2m_max (°C)": DAILY.tmax}),
    "Open-Meteo, JSON": json.dumps(open_meteo("hourly", {"time": unix(HOURS), "temperature_2m": HOURLY})),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_maxima(layout, tmp_path):
    table = read("cities", saved(tmp_path, gzip.compress(LAYOUTS[layout].encode()), "Town.csv.gz"))
    maxima = table[table.variable == "tmax"]
    assert set(table.series) == {"Town"} and list(maxima.month) == [*range(1, 13)] * 2
    np.testing.assert_allclose(
        maxima.value, MONTHLY.tmax, atol=0.15 if "standard" in layout or "whole" in layout else 1e-3
    )


def test_a_workbook_with_a_sheet_for_each_city_or_variable(tmp_path):
    days = [["Date", "Mean temp (°C)"], *zip(DAYS.date, MEAN, strict=True)]
    cities = workbook(tmp_path / "a.xlsx", {"Read me": [["Simulated"]], "Oslo": days, "Lima": [["Peru"], [], *days]})
    sheets = {name: [["date", "temp"], *zip(DAYS, DAILY[name], strict=True)] for name in ("tmin", "tmax")}
    table = read("cities", cities, workbook(tmp_path / "Rome.xlsx", sheets)).query("year == 2023 and month == 7")
    expected = [("Oslo", "tmean"), ("Lima", "tmean"), ("Rome", "tmin"), ("Rome", "tmax")]
    assert list(zip(table.series, table.variable, strict=True)) == expected
    np.testing.assert_allclose(table.value, MONTHLY.loc["2023-07-01", [name for _, name in expected]], atol=1e-3)


def test_places_that_share_a_name_are_told_apart(tmp_path):
    rows = [("London", "UK", "52.24N,0.00W"), ("London", "Canada", "42.59N,80.73W"), ("Lima", "Peru", "12.05S,77.26W")]
    rows += [("Salem", "US", "42.59N,72.00W"), ("Salem", "US", "44.20N,122.98W")]
    lines = [f"2020-0{month}-01,5.5,0.3,{','.join(row)}" for row in rows for month in (1, 2)]
    header = "dt,AverageTemperature,AverageTemperatureUncertainty,City,Country,Latitude,Longitude"
    table = read("cities", saved(tmp_path, "\n".join([header, *lines]))).query("month == 1").set_index("series")
    assert set(table.index) == {
        "Lima", "London (UK)", "London (Canada)", "Salem (42.59N, 72.00W)", "Salem (44.20N, 122.98W)"
    }  # fmt: skip
    assert (table.lat["Lima"], table.lon["Lima"]) == pytest.approx((-12.05, -77.26))


def test_several_places_from_open_meteo(tmp_path):
    places = [open_meteo("daily", {"time": unix(DAYS), "temperature_2m_mean": MEAN + each}) for each in (0, 1)]
    places[1]["latitude"] = 48.75
    heading = "location_id,latitude,longitude\n0,45.25,5.75\n1,48.75,5.75\n\n"
    days = csv(location_id=np.repeat([0, 1], len(DAYS)), time=[*DAYS] * 2, temperature_2m_mean=[*MEAN, *(MEAN + 1)])
    for content in json.dumps(places), heading + days:
        table = read("cities", saved(tmp_path, content, "trip.txt")).query("year == 2023 and month == 1")
        assert list(table.series) == ["trip (45.25, 5.75)", "trip (48.75, 5.75)"]
        np.testing.assert_allclose(table.value, MONTHLY.tmean.iloc[0] + np.array([0, 1]), atol=1e-3)


def test_a_name_in_another_case_is_the_same_city_within_and_across_files(tmp_path):
    names = np.where(DAYS == "2023-07-04", "OSLO.", "Oslo")
    paths = [
        saved(tmp_path, csv(city=names[:-31], date=DAYS[:-31], tmean_c=MEAN[:-31]), "old.csv"),
        saved(tmp_path, csv(city="oslo", date=DAYS[-31:], tmean_c=MEAN[-31:]), "new.csv"),
    ]
    table = read("cities", *paths)
    assert set(table.series) == {"Oslo"} and len(table) == 24
    runs = [run for path in paths for run in parsed(path).days]
    assert len(Panel.from_table(table).with_days(runs, table[:0]).daily["Oslo", "tmean"].values) == len(DAYS)


def parsed(path):
    return SOURCES["cities"].reader(RawFile(path.name, "", path))


@given(
    wrong=st.dictionaries(
        st.integers(1, 14), st.sampled_from([-99, -99.9, -999, 9999.9, 999, 113, -128.5]), max_size=5
    ),
    unit=st.sampled_from(["c", "f"]),
)
def test_codes_and_typos_never_reach_a_months_mean(wrong, unit, tmp_path_factory):
    given, days = (DAILY if unit == "c" else FAHRENHEIT).tmean[:31].copy(), [2 * day for day in wrong]
    given.iloc[days] = list(wrong.values())
    found = parsed(saved(tmp_path_factory.mktemp("days"), csv(date=DAYS[:31], **{f"tmean_{unit}": given})))
    assert value(found.table) == pytest.approx(MEAN[:31].drop(DAYS[days]).mean())
    assert list(np.flatnonzero(np.isnan(found.days[0].values))) == sorted(days)
    typos = sorted(2 * day for day, each in wrong.items() if each in (113, -128.5))
    assert [each.period for each in found.dropped] == [str(DAYS[day].date()) for day in typos[:1]]


def test_a_slipped_decimal_point_is_dropped_and_a_heat_wave_is_not(tmp_path):
    given = MEAN.copy()
    given["2023-01-10"], given["2023-07-10"] = 31, MEAN["2023-07-10"] + 18
    found = parsed(saved(tmp_path, csv(date=DAYS, tmean_c=given), "Town.csv"))
    assert [each.reason for each in found.dropped] == [
        "Dropped: Town tmean is 31 °C on 2023-01-10, which cannot be right."
    ]


def test_days_in_the_wrong_unit_are_left_whole_for_the_rules_to_see(tmp_path):
    found = parsed(saved(tmp_path, csv(date=DAYS, tmean_c=FAHRENHEIT.tmean)))
    assert len(found.table) == 24 and not found.dropped


@pytest.mark.parametrize(
    ("dates", "periods"),
    [
        (["Dec-99", "Jan-00"], [(1999, 12), (2000, 1)]),
        (["Dec-50", "Dec-99", "Jan-00"], [(1950, 12), (1999, 12), (2000, 1)]),
        (["202401", "202501"], [(2024, 1), (2025, 1)]),
        (["2025-07-01"], [(2025, 7)]),
        (["2024", "2025"], [(2024, 0), (2025, 0)]),
        (["2024-01-01", "2025-01-01"], [(2024, 0), (2025, 0)]),
        (["2024-12-31", "2025-12-31"], [(2024, 0), (2025, 0)]),
    ],
)
def test_what_a_date_stands_for(dates, periods, tmp_path):
    table = read("cities", saved(tmp_path, csv(date=dates, tmean_c="−0.1")))
    assert list(zip(table.year, table.month.fillna(0), strict=True)) == periods and set(table.value) == {-0.1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (csv(date=DAYS, tmean=MEAN + 18), "could be in °C or °F. End each column's name in the unit"),
        (csv(date=DAYS, tmax=whole(FAHRENHEIT.tmax)), "°F or tenths of °C"),
        (csv(STATION=STATION, NAME="Town", DATE=DAYS, TMAX=whole(DAILY.tmax)), "°C or °F"),
        (csv(city=["A", "B"], year=2020, tmean=[10.5, 60.5]), "no one unit fits"),
        (HEADING + csv(time=DAYS, temperature_2m_mean_cerra=1, temperature_2m_mean_era5_land=2), "several models"),
        (csv(date=DAYS + pd.Timedelta(hours=12), temperature=MEAN), "one reading a day, at 12:00"),
        (csv(time=HOURS[HOURS.hour.isin([9, 15])], temp=5.5), "09:00, 15:00 only"),
        (csv(date=["Jan-05", "Feb-05"], tmean_c=1), "two-digit year"),
        (csv(date=["2020-07-01", "2021-07-01"], tmean_c=1), "the year or the month"),
        (csv(year=2023, month=[2], day=30, tmean_c=1), "month 2 has no day 30"),
        (csv(year=[2020, 2021], mean=0.5), "it holds mean, not air temperature"),
        ("Temperature anomalies\n" + by_year(MONTHLY.tmean / 20), "holds anomalies"),
        ("Rainfall in mm\n" + by_year(MONTHLY.tmean), "'Rainfall'"),
        ("city year tmean_c\nOslo 2020 5.5\nRio de Janeiro 2020 25.5\n", "line 3 has more cells"),
        ("Datum;Temperatur\n1.1.2020;5\n", "It starts with 'Datum;Temperatur'"),
    ],
    ids=lambda each: each[:30],
)
def test_what_is_ambiguous_or_not_temperature_is_refused_with_its_cause(content, cause, tmp_path):
    with pytest.raises(UnreadableError, match=cause):
        read("cities", saved(tmp_path, content))
