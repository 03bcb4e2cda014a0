"""The simulated world as each provider would deliver it."""

import zipfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from climops.core.errors import ClimopsError
from climops.core.periods import MONTH_NAMES, MONTHS_A_YEAR, Month, days_in
from climops.sample import calibration, emissions
from climops.sample.world import FIRST_YEAR, World
from climops.settings import Settings
from climops.sources.providers.enso import SEASONS

YEARS = range(2000, 2061)
LOCAL_FIRST_YEAR = 1950
DAILY_HEADER = "city,lat,lon,date,tmean_c,tmin_c,tmax_c\n"
WITH_DAYS = range(3, 6)  # the fourth to the sixth city; the others have only months


def write(folder: Path, today: date, settings: Settings) -> None:
    """Fill `folder` like a `--from` folder, with what the providers would have published by `today`."""
    if today.year not in YEARS:
        raise ClimopsError(f"The sample covers dates from {YEARS[0]} to {YEARS[-1]}.")
    world, newest = World(settings.sample_seed, today.year), Month.last_ended(today) - 1

    countries = settings.sample_countries

    def path(source: str, name: str) -> Path:
        (folder / source).mkdir(parents=True, exist_ok=True)
        return folder / source / name

    for source, name, text in (
        ("gistemp", "GLB.Ts+dSST.csv", _gistemp(world, newest)),
        ("enso", "RONI.ascii.txt", _enso(world, newest)),
        ("co2", "co2_mm_mlo.txt", _co2(world, newest)),
        ("berkeley", "Complete_TMAX_complete.txt", _berkeley(world, newest)),
        ("gcb", "GCB_MtCO2_flat.csv", emissions.gcb(world, countries, today)),
        ("weo", "weo.xml", emissions.weo(world, countries, today)),
        ("carbon_monitor", "carbon_global.csv", emissions.carbon_monitor(world, countries, Month(newest - 1))),
        ("prodes", "rates_by_state.csv", _prodes(world)),
        *(("fair", name, text) for name, text in calibration.files(world).items()),
    ):
        path(source, name).write_text(text, encoding="utf-8")
    with zipfile.ZipFile(path("eia", "INTL.zip"), "w") as archive:
        archive.writestr(zipfile.ZipInfo("INTL.txt"), emissions.eia(world, countries), zipfile.ZIP_DEFLATED)
    _cities(world, newest, settings.sample_cities, path("cities", "cities.csv"))
    grid(world, newest, settings.sample_grid_degrees, max(LOCAL_FIRST_YEAR, settings.era5_first_year)).to_netcdf(
        path("grid", "era5.nc"), format="NETCDF3_64BIT"
    )


def _months(values: np.ndarray, first_year: int, newest: int) -> list[tuple[int, int, float]]:
    """The year, number and value of each month."""
    months = map(Month, range(Month.january(first_year), newest + 1))
    return [(month.year, month.number, values[month - Month.january(FIRST_YEAR)]) for month in months]


def _gistemp(world: World, newest: int) -> str:
    cells: dict[int, list[str]] = {}
    for year, number, value in _months(world.anomaly, 1880, newest):
        cells.setdefault(year, ["***"] * MONTHS_A_YEAR)[number - 1] = f"{value:.2f}".replace("0.", ".")
    rows = [f"{year},{','.join(row)}" for year, row in cells.items()]
    return "\n".join(["Land-Ocean: Global Means (simulated)", f"Year,{','.join(MONTH_NAMES).title()}", *rows, ""])


def _enso(world: World, newest: int) -> str:
    seasons = _months(np.convolve(world.enso, np.ones(3) / 3, "same"), 1950, newest - 1)
    return "Simulated\nSEAS   YR  ANOM\n" + "".join(f"{SEASONS[m - 1]}  {y} {value:5.2f}\n" for y, m, value in seasons)


def _co2(world: World, newest: int) -> str:
    ppm = _months(world.co2 + 3 * np.sin(2 * np.pi * world.time), 1958, newest)
    return "# Simulated\n" + "".join(
        f" {y} {m:4d} {y + (m - 0.5) / MONTHS_A_YEAR:11.4f} {value:11.2f}\n" for y, m, value in ppm
    )


def _berkeley(world: World, newest: int) -> str:
    anomaly = 1.3 * world.anomaly + 0.25 * world.noise("land", len(world.time))
    seasons = 14.4 - 6 * np.cos(np.pi * np.arange(12) / 6)
    return (
        "% Simulated Global Land-Surface TMAX\n% Estimated Jan 1951-Dec 1980 monthly absolute temperature:\n"
        f"% {' '.join(MONTH_NAMES).title()}\n% {' '.join(f'{value:.2f}' for value in seasons)}\n% Year, Month, "
        "Anomaly\n"
    ) + "".join(f"  {y} {m:5d} {value:9.3f}\n" for y, m, value in _months(anomaly, FIRST_YEAR, newest))


def _prodes(world: World) -> str:
    areas = world.deforestation("states", 9, 1988, 1200)[:-2]
    rows = (f"{1988 + year};{area:.0f};Simulated state {state + 1}\n" for (year, state), area in np.ndenumerate(areas))
    return "year;areakm;uf\n" + "".join(rows)


def _cities(world: World, newest: int, count: int, path: Path) -> None:
    latitude = (np.arange(count) * 0.618034 + 0.85) % 1 * 105 - 45
    months = [Month(month) for month in range(Month.january(LOCAL_FIRST_YEAR), newest + 1)]
    means = world.local("cities", latitude, LOCAL_FIRST_YEAR)[: len(months)]
    ranges = 4 + 0.4 * world.noise("daily range", len(months), count).clip(-4, 4)
    cities = [f"Simulated city {i + 1},{latitude[i]:.2f},{i * 137.5 % 360 - 180:.2f}" for i in range(count)]
    with path.open("w", encoding="utf-8") as stream:
        stream.write("city,lat,lon,year,month,tmean_c,tmin_c,tmax_c\n")
        when = [f"{month.year},{month.number}" for month in months]
        for i, (mean, half) in enumerate(zip(means.T.tolist(), ranges.T.tolist(), strict=True)):
            if i in WITH_DAYS:
                path.with_name(f"days {i + 1}.csv").write_text(daily_table(world, cities[i], means[:, i], ranges[:, i]))
            else:
                stream.writelines(_city_lines(cities[i], when, mean, half))


def daily_table(world: World, city: str, means: np.ndarray, half_ranges: np.ndarray) -> str:
    """Days around the monthly `means` from 1950 on. `city` is its name, latitude and longitude."""
    lengths = days_in(Month.january(LOCAL_FIRST_YEAR) + np.arange(len(means)))
    values = means.repeat(lengths) + 2 * world.red_noise(city, 0.7, int(lengths.sum()))
    days = (np.datetime64(f"{LOCAL_FIRST_YEAR}-01-01") + np.arange(len(values))).astype(str)
    lines = _city_lines(city, days.tolist(), values.tolist(), half_ranges.repeat(lengths).tolist())
    return DAILY_HEADER + "".join(lines)


def _city_lines(city: str, when: list[str], means: list[float], half_ranges: list[float]) -> Iterator[str]:
    for period, mean, half in zip(when, means, half_ranges, strict=True):
        yield f"{city},{period},{mean:.2f},{mean - half:.2f},{mean + half:.2f}\n"


def grid(world: World, newest: int, degrees: float, first_year: int) -> xr.Dataset:
    """In the layout of the CDS's monthly means."""
    latitude, longitude = np.arange(90, -90.01, -degrees), np.arange(0, 360, degrees)
    count = newest + 1 - Month.january(first_year)
    kelvin = np.empty((count, len(latitude), len(longitude)), "float32")
    for row, value in enumerate(latitude):
        kelvin[:, row] = world.local(f"grid {value}", np.full(len(longitude), value), first_year)[:count] + 273.15
    time = pd.date_range(f"{first_year}-01-01", periods=count, freq="MS")
    return xr.Dataset(
        {"t2m": (("valid_time", "latitude", "longitude"), kelvin, {"units": "K"})},
        {"valid_time": time, "latitude": latitude, "longitude": longitude},
        {"comment": "Simulated"},
    )
