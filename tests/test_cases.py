"""The small real-world inputs beside the real data, each with its right value or the cause of its refusal."""

import pytest

from climops.jobs.check import check
from tests.helpers import value

GRENOBLE = {"variable": "tmean", "year": 2024, "month": 1}
JULY_2025 = {"year": 2025, "month": 7}
READ = {
    "cities-berkeley-kaggle": [(JULY_2025, 22)],
    "cities-daily-missing-code": [({"month": 3}, 7.10), ({"month": 7}, 20.91)],
    "cities-daily-typo": [({"month": 11}, 7.58)],
    "cities-excel-month-year": [({"year": 1996, "month": 1}, 3)],
    "cities-name-case": [(JULY_2025 | {"series": "Northtown"}, 22)],
    "cities-netcdf-12-hourly": [({"month": 2}, 4.21)],
    "cities-netcdf-monthly-point": [(JULY_2025 | {"series": "Grenoble"}, 22)],
    "cities-noaa-cdo": [({"variable": "tmax", "month": 1}, 6.94)],
    "cities-time-tavg": [({"series": "Northtown", "variable": "tmean", "month": 1}, 3.31)],
    "cities-utf8-minus": [({"year": 2024, "month": 1}, -0.4)],
    "cities-year-by-month": [(JULY_2025, 22)],
    "co2-scripps": [({"year": 2025, "month": 12}, 423)],
    "eia-api-short-page": [({}, 4.782)],
    "eia-api-v1": [({"series": "World", "year": 2024}, 35920)],
    "grid-360-day-daily": [({"month": 1}, 3), ({"month": 7}, 21)],
    "grid-anomaly-as-absolute": [(JULY_2025 | {"series": "2x2 cells, 45 to 46°N, 5 to 6°E, anomalies"}, 1)],
    "grid-by-hour-of-day": [({"month": 1}, 3), ({"month": 7}, 21)],
    "grid-end-stamped-months": [({"year": 1996, "month": 1}, 3), ({"year": 2025, "month": 4}, 12.6)],
    "grid-noleap-daily": [({"month": 2}, 4.21)],
    "netcdf-station-dimension": [({"series": "Alpha", "month": 1}, 3), ({"series": "Beta", "month": 1}, 5)],
    "open-meteo-hourly": [(GRENOBLE, 3.43), (GRENOBLE | {"variable": "tmax"}, 5.43)],
    "open-meteo-hourly-then-daily": [(GRENOBLE, 3.43)],
    "open-meteo-two-models": [(GRENOBLE, 3.43)],
    "open-meteo-two-places": [({"series": "places (45.25, 5.75)"}, 3.43), ({"series": "places (48.75, 2.25)"}, 4.43)],
    "open-meteo-unixtime": [(GRENOBLE, 3.43)],
}
REFUSED = {
    "co2-global-as-mauna-loa": "global mean",
    "eia-export-2017": "no API column",
    "gistemp-untitled-hemisphere": "hemisphere",
    "grid-annual-as-january": "annual means",
    "grid-noon-only": "12:00 only",
    "grid-tasmax-as-mean": "tasmax holds maxima",
}


def checked(shared, case):
    (folder,) = (path for path in (shared / "cases" / case).iterdir() if path.is_dir())
    return check(folder.name, [folder])


@pytest.mark.parametrize("case", READ)
def test_read(case, shared):
    result = checked(shared, case)
    assert not result.refusals
    for where, expected in READ[case]:
        assert value(result.values(), **where) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("case", REFUSED)
def test_refused(case, shared):
    assert REFUSED[case] in checked(shared, case).refusals[0]
