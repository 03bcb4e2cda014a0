"""The readers of the Global Carbon Budget, the IMF's outlook and Carbon Monitor."""

import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import Month
from climops.sources.providers.carbon_monitor import readers as monitor
from tests.helpers import read, value

GCB = """\
"Country","ISO 3166-1 alpha-3","UN M49","Year","Total","Coal","Oil","Gas","Cement","Flaring","Other","Per Capita"
"Nowhere, North","XAA",1,1750,,,,,0,,,
"Nowhere, North","XAA",1,2020,10.5,6,,3,1,0.5,,2.5
"Kosovo","KSV",,2020,8,8,,,,,,
"Former islands",,,2020,1,1,,,,,,
"International Aviation","XIA",,2020,500,,500,,,,,
"Global","WLD",1,2020,35000,15000,11000,7000,2000,,,4.5
"""
PAST_EDITIONS = """country,WEO_Country_Code,ISOAlpha_3Code,year,S2020ngdp_rpch,F2020ngdp_rpch
World,1,.,2021,5.5,.
Euro area,163,.,2021,4.5,5.25
Kosovo,967,KOS,2021,7.5,-6.25
"""
SDMX = """<m:StructureSpecificData xmlns:m="urn:message"><m:DataSet PUBLICATION_DATE="2020-10-13T13:00:00Z">
<Series COUNTRY="G001" INDICATOR="NGDP_RPCH" FREQUENCY="A"><Obs TIME_PERIOD="2020" OBS_VALUE="-4.5"/>
<Obs TIME_PERIOD="2021"/></Series>
<Series COUNTRY="G110" INDICATOR="NGDP_RPCH" FREQUENCY="A"><Obs TIME_PERIOD="2020" OBS_VALUE="-5.5"/></Series>
<Series COUNTRY="KOS" INDICATOR="NGDP_RPCH" FREQUENCY="A"><Obs TIME_PERIOD="2021" OBS_VALUE="6"/></Series>
<Series COUNTRY="KOS" INDICATOR="PCPIPCH" FREQUENCY="A"><Obs TIME_PERIOD="2021" OBS_VALUE="1.5"/></Series>
</m:DataSet></m:StructureSpecificData>"""
SECTORS = ("Power", "Industry", "Ground Transport", "Residential")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def save(content, name="file"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return save


def export(areas, last="2022-03-31", rise=0.1, sectors=SECTORS):
    """Each sector of each area emits its figure a day in 2021, and `rise` more in 2022."""
    rows = [
        f"{area},{day:%d/%m/%Y},{sector},{size * (1 + rise * (day.year - 2021))}"
        for area, size in areas.items()
        for day in pd.date_range("2021-01-01", last)
        for sector in sectors
    ]
    return "\n".join(["\ufeffcountry,date,sector,MtCO2 per day", *rows, ",,,", '"April 4th, 2022",,,', ""])


@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode())])
def test_gcb_has_countries_and_the_world_under_eias_codes(pack, saved):
    table = read("gcb", saved(pack(GCB)))
    assert set(table.series) == {"XAA", "XKS", "World"} and set(table.year) == {2020}
    own = table[table.series == "XAA"].set_index("variable").value.to_dict()
    assert own == {"co2": 10.5, "co2_coal": 6, "co2_gas": 3, "co2_other": 1.5}


def test_both_layouts_of_the_imfs_outlook_are_filed_by_edition(saved):
    table = read("weo", saved(PAST_EDITIONS, "past.csv"), saved(SDMX, "newest.xml"))
    rows = {(row.series, row.month, row.day, row.target_year): row.value for row in table.itertuples()}
    assert rows == {
        ("World", 4, 20, 2021): 5.5,
        ("World", 10, 13, 2020): -4.5,
        ("XKS", 4, 20, 2021): 7.5,
        ("XKS", 10, 13, 2021): 6,
    }


@given(st.floats(-0.4, 0.4), st.dates(pd.Timestamp("2022-01-31").date(), pd.Timestamp("2022-05-25").date()))
def test_growth_is_of_whole_months_against_the_same_ones_a_year_before(saved, rise, last):
    growth = read("carbon_monitor", saved(export({"US": 3}, last, rise))).query("variable == 'growth'")
    is_whole = last.day >= 0.9 * Month.containing(last).last_day.day
    assert list(growth.month) == list(range(1, last.month + is_whole)) and set(growth.series) == {"USA"}
    assert list(growth.value) == pytest.approx([rise] * len(growth))


def test_the_world_and_the_eu_are_added_up_without_counting_a_country_twice(saved):
    areas = ["ROW", "Brazil", "China", "India", "Japan", "Russia", "United States", "UK", "France"]
    table = read("carbon_monitor", saved(export(dict.fromkeys(areas, 1) | {"EU27 & UK": 5})))
    january = table.query("variable == 'co2' and year == 2021 and month == 1")
    assert (value(january, series="EU"), value(january, series="World")) == (4 * 4, 4 * 12)


def test_a_day_that_lacks_a_sector_or_has_a_code_does_not_lower_its_month(saved):
    text = (
        export({"US": 3})
        .replace("US,05/01/2021,Power,3.0\n", "")
        .replace("06/01/2021,Power,3.0", "06/01/2021,Power,-999")
    )
    assert value(read("carbon_monitor", saved(text)), variable="co2", year=2021, month=1) == 12


def test_the_archive_keeps_growth_as_first_issued_beside_its_revision(saved):
    first = monitor.monthly_means(RawFile("", "", saved(export({"US": 3}, "2022-02-28", rise=0.1))))
    table = read("carbon_monitor", saved(export({"US": 3}, rise=0.2)), saved(monitor.as_archive(first), "archive"))
    by_month = table[table.year == 2022].pivot_table("value", "month", "variable", observed=True)
    assert list(by_month.growth) == pytest.approx([0.2] * 3)
    assert list(by_month.first_growth) == pytest.approx([0.1, 0.1, 0.2])


@pytest.mark.parametrize(
    ("source", "content", "cause"),
    [
        ("gcb", PAST_EDITIONS, "_MtCO2_flat.csv"),
        ("gcb", gzip.compress(GCB.encode())[:-20], "damaged or cut short"),
        ("gcb", gzip.compress(bytes(5 * 10**7)), "over the limit"),
        ("weo", SDMX[:-40], "damaged or cut short"),
        ("weo", SDMX.replace("PUBLICATION_DATE", "OTHER"), "edition is unknown"),
        ("weo", SDMX.replace("NGDP_RPCH", "NGDPD"), "growth of real GDP"),
        ("weo", PAST_EDITIONS.replace("ngdp_rpch", "pcpi_pch"), "F2025ngdp_rpch"),
        ("carbon_monitor", export({"US": 3}, sectors=["Power"]), "lacks the sector industry"),
        ("carbon_monitor", export({"US": 3}, "2021-01-20"), "no whole month"),
        ("carbon_monitor", export({"US": 3}) + "US,13/01/2021,Power,9\n", "second, different figure"),
    ],
    ids=range(10),
)
def test_the_wrong_file_is_refused_with_its_cause(source, content, cause, saved):
    with pytest.raises(UnreadableError, match=cause):
        read(source, saved(content))
