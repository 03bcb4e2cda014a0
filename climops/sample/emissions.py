"""The simulated world's emissions and GDP, as each of their four providers would deliver them."""

import json
from datetime import date
from itertools import product
from string import ascii_uppercase

import numpy as np
import pandas as pd

from climops.core.periods import Month
from climops.sample.world import CO2_PER_QUAD, ENERGY_FIRST_YEAR, FUELS, World
from climops.sources.providers.eia.readers import CODES

TERAWATT_HOURS_A_QUAD = 293
ACCOUNTING_ERROR = 0.004  # of EIA's emissions, as worked out from fuel use
GCB_ERROR, CEMENT_SHARE, GCB_MONTH = 0.01, 0.04, 11
USUAL_GDP_GROWTH, GDP_ERROR, CYCLE_MEMORY, YEARS_FORECAST = 0.035, 0.008, 0.35, 5
EDITION_MONTHS, EDITION_DAY = (4, 10), 14
MONITOR_ERROR, MONITORED_COUNTRIES, MONITORED_YEARS = 0.01, 3, 4


def _codes(countries: int) -> list[str]:
    """Those that ISO leaves to users."""
    return ["X" + "".join(letters) for letters in product(ascii_uppercase, repeat=2)][:countries]


def _true_emissions(world: World, countries: int) -> np.ndarray:
    """`[year, fuel, series]` in million tonnes. The world comes first."""
    by_place = world.energy(countries)[:, : len(CO2_PER_QUAD)] * CO2_PER_QUAD[:, None]
    return np.concatenate([by_place.sum(axis=-1, keepdims=True), by_place[..., :countries]], axis=-1)


def eia(world: World, countries: int) -> str:
    """As at EIA, fuel use is newer than emissions."""
    use = world.energy(countries)[:-2]
    accounting_error = ACCOUNTING_ERROR * world.noise("accounts", len(use), len(CO2_PER_QUAD), countries + 1)
    by_fuel = (use[:, : len(CO2_PER_QUAD)] * CO2_PER_QUAD[:, None] * (1 + accounting_error))[:-1]
    series = {CODES[fuel][0]: use[:, position] for position, fuel in enumerate(FUELS)}
    series[CODES["electricity"][0]] = use[:, FUELS.index("electricity")] * TERAWATT_HOURS_A_QUAD
    series |= {CODES[f"co2_{fuel}"][0]: by_fuel[:, i] for i, fuel in enumerate(FUELS[:3])}
    series[CODES["co2"][0]] = by_fuel.sum(axis=1)
    lines = []
    for code, values in series.items():
        kind, unit = code.rsplit("-", 1)
        for place, column in {
            "WORL": values.sum(axis=1),
            **dict(zip(_codes(countries), values.T, strict=False)),
        }.items():
            data = [[str(ENERGY_FIRST_YEAR + i), round(float(value), 6)] for i, value in enumerate(column)][::-1]
            lines.append(json.dumps({"series_id": f"INTL.{kind}-{place}-{unit}.A", "name": "Simulated", "data": data}))
    return "\n".join(lines) + "\n"


def gcb(world: World, countries: int, today: date) -> str:
    """Last year comes out in November. It includes cement, and has errors of its own."""
    true = _true_emissions(world, countries)[: -1 if today.month >= GCB_MONTH else -2]
    reported = true * (1 + GCB_ERROR * world.noise("gcb", *true.shape))
    lines = ["Simulated", "Country,ISO 3166-1 alpha-3,Year,Total,Coal,Oil,Gas,Cement"]
    for code, by_year in zip(["WLD", *_codes(countries)], reported.transpose(2, 0, 1), strict=True):
        for year, fuels in enumerate(by_year, ENERGY_FIRST_YEAR):
            parts = [*fuels, CEMENT_SHARE * fuels.sum()]
            lines.append(f"Simulated {code},{code},{year}," + ",".join(f"{mt:.6f}" for mt in (sum(parts), *parts)))
    return "\n".join(lines) + "\n"


def weo(world: World, countries: int, today: date) -> str:
    """Only the newest edition. April's has seen half of its year's business cycle, and October's all of it."""
    days = [date(year, month, EDITION_DAY) for year in (today.year - 1, today.year) for month in EDITION_MONTHS]
    published = max(day for day in days if day <= today)
    years = published.year + 1 - ENERGY_FIRST_YEAR
    by_place = world.business_cycle(countries)[:years] + GDP_ERROR * world.noise("gdp", years, countries + 1)
    size = world.energy(countries)[:years, : len(CO2_PER_QUAD)].sum(axis=1)
    cycle = np.column_stack([np.average(by_place, axis=1, weights=size), by_place[:, :countries]])
    if published.month == EDITION_MONTHS[0]:
        cycle[-1] /= 2
    ahead = cycle[-1] * CYCLE_MEMORY ** np.arange(1, YEARS_FORECAST + 1)[:, None]
    lines = ["<StructureSpecificData><!-- Simulated -->", f'<DataSet PUBLICATION_DATE="{published}T13:00:00Z">']
    for code, growth in zip(["G001", *_codes(countries)], USUAL_GDP_GROWTH + np.r_[cycle, ahead].T, strict=True):
        lines.append(f'<Series COUNTRY="{code}" INDICATOR="NGDP_RPCH" FREQUENCY="A">')
        for year, value in enumerate(growth, ENERGY_FIRST_YEAR):
            lines.append(f'<Obs TIME_PERIOD="{year}" OBS_VALUE="{100 * value:.3f}"/>')
        lines.append("</Series>")
    return "\n".join([*lines, "</DataSet></StructureSpecificData>", ""])


def carbon_monitor(world: World, countries: int, newest: Month) -> str:
    """The days of the last few years, for the world and a few countries, with all sectors in one."""
    true = _true_emissions(world, countries).sum(axis=1)[:, : MONITORED_COUNTRIES + 1]
    reported = true * (1 + MONITOR_ERROR * world.noise("monitor", *true.shape))
    days = pd.date_range(date(newest.year - MONITORED_YEARS, 1, 1), newest.last_day)
    seasons = 1 + 0.05 * np.cos(2 * np.pi * days.day_of_year.to_numpy() / 365)
    daily = reported[days.year - ENERGY_FIRST_YEAR] * (seasons / (365 + days.is_leap_year))[:, None]
    lines = ["Simulated", "country,date,sector,value"]
    for name, values in zip(["WORLD", *_codes(countries)], daily.T, strict=False):
        lines += [
            f"{name},{day},Total,{value:.5f}" for day, value in zip(days.strftime("%d/%m/%Y"), values, strict=True)
        ]
    return "\n".join(lines) + "\n"
