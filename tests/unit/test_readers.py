"""Files as providers deliver them and as people save them."""

import csv
import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from climops.core.errors import ClimopsError, UnreadableError
from climops.settings.schema import PAPER_CITIES, Place
from climops.sources import SOURCES
from climops.sources.formats import parse, tables
from climops.sources.providers.cities.places import resolve
from climops.sources.validation.screen import beside, screen
from tests.helpers import read, saved, value, workbook


@pytest.mark.parametrize("name", SOURCES)
def test_every_source_declares_itself_and_reads_its_sample(name, world):
    source = SOURCES[name]
    table = read(name, *(world / name).iterdir())
    assert source.attribution and source.terms and (source.is_fixed or source.delay_days > 0)
    assert len({rule.name for rule in source.rules}) == len(source.rules) >= 4
    assert len(table) > 200 and table.value.notna().all() and table.year.between(1850, 2020).all()
    assert screen(source.rules, beside(table, None, may_drop_series=False), None, []).reports == []


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize(
    "content", [b"", b"<!DOCTYPE html><html>404</html>", b"\x00\xff\x81\x8d" * 50, b"PK\x03\x04cut"]
)
def test_junk_is_refused_by_every_source(name, content, tmp_path):
    with pytest.raises(UnreadableError):
        read(name, saved(tmp_path, content))


@given(
    values=st.lists(st.integers(-4000, 4000), min_size=1, max_size=8),
    style=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", ".")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from([[], ["My data", ""], ["sep=;"]]),
    city=st.sampled_from(["São Paulo", "Zürich", "NA", "007", "=1+1", "L'Aquila", "Málaga"]),
    case=st.sampled_from([str.lower, str.upper]),
)
def test_a_city_table_reads_the_same_however_it_is_saved(
    tmp_path_factory, values, style, encoding, newline, title, city, case
):
    separator, mark = style
    rows = [[city, str(2000 + i), str(each / 100).replace(".", mark)] for i, each in enumerate(values)]
    lines = [
        *title,
        *(separator.join(row) for row in [map(case, ["city", "year", "tmean_c"]), *rows, ["", "", ""]]),
        "",
    ]
    table = read("cities", saved(tmp_path_factory.mktemp("table"), newline.join(lines).encode(encoding)))
    assert list(table.value) == [each / 100 for each in values] and set(table.series) == {city}


@given(st.lists(st.integers(0, 10**9), min_size=1, max_size=5), st.sampled_from([",.", ".,", " ,", "'."]))
def test_thousands_marks(cents, marks):
    written = [f"{each / 100:,.2f}".translate(str.maketrans(",.", marks)) for each in cents]
    assert list(parse.numbers(pd.DataFrame({"x": written}), thousands=True).x) == [each / 100 for each in cents]


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y%m%d", "%Y-%m-%d 00:00:00"]
)
def test_daily_rows_become_whole_months_in_any_date_spelling(spelling, tmp_path):
    rows = [f"Oslo,{day.strftime(spelling)},{day.day}" for day in pd.date_range("2020-01-01", "2020-03-29")]
    table = read("cities", saved(tmp_path, "\n".join(["city,date,tmax_c", *rows])))
    assert list(zip(table.month, table.value, strict=True)) == [(1, 16), (2, 15)]


@pytest.mark.parametrize(
    ("source", "content", "cause"),
    [
        ("cities", "city,date,tmean_c\nOslo,01/02/2020,1\nOslo,01/03/2020,2", "day-first or month-first"),
        ("cities", "city,year,tmean_c\nOslo,2020,1\nOslo,2021,warm", "line 3, column tmean_c: 'warm'"),
        ("cities", "city,year,tmean_c\nOslo,2020,10,5", "line 2 has more cells"),
        ("cities", "city,year,rain\nOslo,2020,50", "it holds rain, not air temperature"),
        ("cities", "city,year,month,tmean_c\nOslo,2020,13,5", "month '13'"),
        ("cities", "city,year,tmean_c\n,2020,5", "line 2 has no city"),
        ("cities", "city,year,tmin_c,tmax_c\nOslo,2019,10,20\nOslo,2020,1", "cut short"),
        ("prodes", "year;areakm;uf\n2020;7;", "line 2 has no uf"),
        ("prodes", "year;areakm;uf\n2020;7.845;Acre", "decimal or a thousands mark"),
        ("enso", "SEAS YR ANOM\nDJF 1950 1.0\nJFM 19", "cut short"),
        ("co2", "1958 3 1958.2 315.7 314.4\n1958 4 1958.3 31", "line 2 is cut short"),
        ("co2", "1974 5 19 1974.3795 333.37\n", "no monthly means"),
        ("co2", "year,month,decimal,average,average_unc,trend\n1979,1,1979.042,336.56,0.1,335.9\n", "global mean"),
        ("eia", ",,,1995,1996,1997\n,CO2,Mt,1,2,3\n", "no API column"),
        ("weo", '<StructureSpecificData><DataSet PUBLICATION_DATE="9999-12-31"/></StructureSpecificData>', "possible"),
        ("eia", '{"error": "no"}', "not a page of data"),
        ("eia", '{"response": {"data": [{"per', "JSON is damaged"),
        ("eia", "API,,1980,1981\n,World,,\nINTL.4008-8-WORL-MMTCD.A,x,18", "cut short"),
        ("eia", '{"response": {"data": [{"period": "1980"}]}}', r"data\[0\]=value"),
    ],
)
def test_bad_input_names_its_cause(source, content, cause, tmp_path):
    with pytest.raises(UnreadableError, match=cause):
        read(source, saved(tmp_path, content))


def test_a_column_of_digits_is_still_text(tmp_path):
    table = read("cities", saved(tmp_path, "city,date,tmean_c\n007,2020.01,1\n007,2020.10,2\n"))
    assert list(zip(table.series, table.month, strict=True)) == [("007", 1), ("007", 10)]


def test_a_long_table_reads_the_same_in_parts(world, monkeypatch):
    whole = read("cities", world / "cities/cities.csv")
    monkeypatch.setattr(tables, "ROWS_AT_ONCE", 500)
    pd.testing.assert_frame_equal(read("cities", world / "cities/cities.csv"), whole)


def test_invisible_differences_do_not_split_a_city(tmp_path):
    names = ["São Paulo", "São\N{NO-BREAK SPACE}Paulo", "Sa\N{COMBINING TILDE}o  Paulo\0", '" São\nPaulo"']
    table = read(
        "cities", saved(tmp_path, "city,year,tmean_c\n" + "".join(f"{n},{2000 + i},1\n" for i, n in enumerate(names)))
    )
    assert list(table.series) == ["São Paulo"] * 4


def test_gistemp_with_trailing_separators_or_blanked_asterisks(world, tmp_path):
    (path,) = (world / "gistemp").iterdir()
    for content in path.read_text().replace("\n", ",\n"), path.read_text().replace("***", "").rstrip():
        pd.testing.assert_frame_equal(read("gistemp", saved(tmp_path, content)), read("gistemp", path))


def test_an_enso_season_is_filed_under_its_third_month(tmp_path):
    table = read("enso", saved(tmp_path, "SEAS YR ANOM\nOND 1999 1.0\nNDJ 1999 2.0\n"))
    assert list(zip(table.year, table.month, strict=True)) == [(1999, 12), (2000, 1)]


def bulk(code, data, **more):
    return json.dumps({"series_id": f"INTL.{code}", "data": data, **more}) + "\n"


def test_eia_markers_units_duplicates_and_the_partial_world(tmp_path):
    lines = [
        bulk("5-2-WORL-TBPD.A", [["1982", ".43"], ["1981", 2], ["1980", 1], ["1979", 0.5]]),
        bulk("4415-2-WORL-QBTU.A", [["1981", 20], ["1980", 10]]),
        bulk("5-2-WORL-TBPD.M", [["198001", 9]]),
        bulk(
            "4008-8-FRA-MMTCD.A",
            [[str(1980 + i), each] for i, each in enumerate(["--", "NA", "w", "ie", "(s)", None, 7])],
            last_updated="2026",
        ),
        bulk("4008-8-FRA-MMTCD.A", [["1986", 6]], last_updated="2020"),
        bulk("4008-8-EURO-MMTCD.A", [["1980", 5]]),
        json.dumps({"category_id": 1, "childseries": ["INTL.4008-8-FRA-MMTCD.A"]}),
    ]
    table = read("eia", saved(tmp_path, "".join(lines)))
    assert sorted(zip(table.series, table.year, table.value, strict=True)) == [
        ("FRA", 1986, 7),
        ("World", 1980, 1),
        ("World", 1981, 2),
        ("World", 1982, 0.43),
    ]


def test_numbers_in_eias_json_have_no_thousands_marks(tmp_path):
    row = {
        "period": "2024",
        "productId": 2,
        "activityId": 2,
        "countryRegionId": "ZWE",
        "unit": "BKWH",
        "value": "4.782",
    }
    old_api = {"request": {}, "series": [{"series_id": "INTL.2-2-ZWE-BKWH.A", "data": [["2024", "4.782"]]}]}
    for reply in {"response": {"data": [row]}}, old_api:
        assert value(read("eia", saved(tmp_path, json.dumps(reply)))) == 4.782


@pytest.mark.parametrize("name", ["NH.Ts+dSST.csv", "sh.ts+dsst (1).csv", "GLB.Ts.csv", "glb_ts.txt", "ZonAnn.Ts.csv"])
def test_an_untitled_gistemp_table_is_known_by_its_name(name, world, tmp_path):
    untitled = (world / "gistemp/GLB.Ts+dSST.csv").read_text().partition("\n")[2]
    with pytest.raises(UnreadableError, match="by its name"):
        read("gistemp", saved(tmp_path, untitled, name))
    for right in "GLB.Ts+dSST.csv", "GLB.Ts%2BdSST.csv", "GLB.Ts dSST (2).csv", "fresh.csv":
        assert len(read("gistemp", saved(tmp_path, untitled, right))) > 1000


def test_co2_in_scripps_layout_and_under_the_global_files_name(tmp_path):
    rows = "Yr, Mn, Date, Date, CO2\n1958, 01, 21200, 1958.0411, -99.99\n1958, 03, 21259, 1958.2027, 315.7\n"
    assert value(read("co2", saved(tmp_path, rows))) == 315.7
    with pytest.raises(UnreadableError, match="global mean"):
        read("co2", saved(tmp_path, "1979 1 1979.042 336.56\n", "co2_mm_gl.txt"))


def test_berkeleys_high_resolution_file_is_known_by_its_name(tmp_path):
    heading = "% Estimated Jan 1951-Dec 1980 monthly absolute temperature:\n%  Jan Feb Nov Dec\n%" + " 10.5" * 12
    content = f"{heading}\n% Year, Month, Anomaly\n  1850  1  -0.5  0.4\n"
    assert value(read("berkeley", saved(tmp_path, content, "Land_TMAX_monthly.txt"))) == 10
    with pytest.raises(UnreadableError, match="land TMAX"):
        read("berkeley", saved(tmp_path, content, "Land_TMIN_monthly.txt"))


@pytest.mark.parametrize("source", ["gistemp", "gcb", "prodes"])
def test_any_table_can_be_a_sheet_of_a_workbook(source, world, tmp_path):
    path = next((world / source).glob("*.csv"))
    rows = csv.reader(path.read_text().splitlines(), delimiter=";" if ";" in path.read_text()[:200] else ",")
    as_typed = [[float(cell) if re.fullmatch(r"-?[\d.]+", cell) else cell for cell in row] for row in rows]
    book = workbook(tmp_path / "copy.xlsx", {"Notes": [["Made by me"]], "Data": as_typed})
    pd.testing.assert_frame_equal(read(source, book), read(source, path))


def test_an_archive_that_unpacks_too_far_is_refused_unread(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "INTL.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("INTL.txt", b" " * 3 * 10**7)
    with pytest.raises(UnreadableError, match="would unpack to 30 MB"):
        read("eia", path)


def test_hours_become_local_days_and_part_months_are_dropped(tmp_path):
    hours = pd.date_range("2019-12-31", "2020-02-06 07:00", freq="h")
    local = hours + pd.Timedelta(hours=9)
    rows = pd.DataFrame(
        {
            "valid_time": hours,
            "t2m": 273.15 + local.day + np.where(local.hour == 23, 24, 0),
            "latitude": 35.75,
            "longitude": 139.75,
        }
    )
    table = read("cities", saved(tmp_path, rows.to_csv(index=False), "Tokyo.csv"))
    assert dict(zip(table.variable, table.value.round(6), strict=True)) == {"tmean": 17, "tmin": 16, "tmax": 40}
    assert set(table.series) == {"Tokyo"}


def test_two_providers_are_never_spliced(tmp_path):
    days = list(pd.date_range("2021-01-01", "2021-01-31").strftime("%Y-%m-%d"))
    reply = {
        "latitude": 1,
        "longitude": 2,
        "daily_units": {"temperature_2m_mean": "°F"},
        "daily": {"time": days, "temperature_2m_mean": [50] * 31},
    }
    point, own = (
        saved(tmp_path, json.dumps(reply), "Oslo.json"),
        saved(tmp_path, "city,year,tmean_c\nOslo,2000,5\nOslo,2020,6"),
    )
    assert value(read("cities", point), month=1) == 10
    assert set(read("cities", point, own).provider) == {"table"}


def test_cities_resolve_offline():
    places = {
        place.name: place
        for place in resolve([*PAPER_CITIES, "Paris", "Springfield, IL, US", Place(name="Site", lat=1, lon=2)])
    }
    assert len(places) == 23
    found = [
        (round(places[name].lat), round(places[name].lon)) for name in ("New York", "Sao Paulo", "Paris", "Springfield")
    ]
    assert found == [(41, -74), (-24, -47), (49, 2), (40, -90)]
    with pytest.raises(ClimopsError, match=r"ambiguous.*Springfield, MO, US.*Springfield, IL, US"):
        resolve(["Springfield"])
    with pytest.raises(ClimopsError, match="Similar names: Amsterdam"):
        resolve(["Amsterdma"])
