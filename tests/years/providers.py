"""Three simulated providers that publish as time passes, revise, spoil and correct. They know nothing of climops."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from climops.core.periods import MONTH_NAMES, Month
from climops.sample.world import CO2_PER_QUAD, World

LAST_YEAR = 2026
FUELS = {"coal": "4411-2-{}-QBTU", "oil": "4415-2-{}-QBTU", "gas": "4413-2-{}-QBTU"}
CO2 = {
    "co2": "4008-8-{}-MMTCD",
    "co2_coal": "4002-8-{}-MMTCD",
    "co2_oil": "4006-8-{}-MMTCD",
    "co2_gas": "4010-8-{}-MMTCD",
}
COUNTRY_SHARES = {"XAA": 0.05, "XAB": 0.01, "XAC": 0.002, "XAD": 0.0005, "XAE": 0.0002}
LATITUDES = {"North": 59.3, "Middle": 38.7, "South": -12.0}


class Key(NamedTuple):
    series: str
    variable: str
    period: int


@dataclass
class Fault:
    """Each of its values `v` is published as `factor * v + offset`. Without `periods`, that is all, new ones too."""

    variables: tuple[str, ...]
    periods: tuple[int, ...] | None
    factor: float = 1
    offset: float = 0

    def covers(self, key):
        return key.variable in self.variables and (self.periods is None or key.period in self.periods)


class Provider:
    """`truth` reaches to the last year. `faults` has at most one for each place."""

    def __init__(self, truth):
        self.truth, self.faults = truth, {}
        self.places = sorted({key.series for key in truth})

    def good(self, today):
        return {key: value for key, value in self.truth.items() if key.period <= self.newest(key.variable, today)}

    def spoilt(self, today):
        return {
            key: round(fault.factor * value + fault.offset, self.decimals)
            for key, value in self.good(today).items()
            if (fault := self.faults.get(key.series)) and fault.covers(key)
        }

    def text(self, today):
        return self.file_of(self.good(today) | self.spoilt(today))


class Temperatures(Provider):
    decimals = 2

    def newest(self, variable, today):
        return int(Month.last_ended(today))

    def some_month(self, rng, today):
        return self.newest(None, today) - rng.choice([0, 0, 1, 5, 40, 200])

    def revise(self, rng, today):
        for key in rng.sample(list(self.good(today)), 30):
            self.truth[key] = round(self.truth[key] + rng.uniform(-0.03, 0.03), 2)


class Gistemp(Temperatures):
    name, file = "gistemp", "GLB.Ts+dSST.csv"

    def __init__(self, seed):
        months = enumerate(World(seed, LAST_YEAR).anomaly.round(2).tolist(), Month.january(1850))
        super().__init__({Key("World", "anomaly", at): value for at, value in months if at >= Month.january(1880)})

    def some_fault(self, rng, place, today):
        month = (self.some_month(rng, today),)
        code, wild, absolute = (0, -99.9), (0, 3.5), (1, 14)
        return Fault(("anomaly",), month, *rng.choice([code, wild, absolute]))

    def file_of(self, values):
        rows = defaultdict(lambda: ["***"] * 12)
        for key, value in values.items():
            rows[Month(key.period).year][Month(key.period).number - 1] = f"{value:.2f}"
        lines = (f"{year},{','.join(row)}\n" for year, row in rows.items())
        return f"Simulated\nYear,{','.join(MONTH_NAMES)}\n{''.join(lines)}"


class Cities(Temperatures):
    name, file = "cities", "cities.csv"

    def __init__(self, seed):
        table = World(seed, LAST_YEAR).local("cities", np.array(list(LATITUDES.values())), 1970).round(2)
        super().__init__(
            {
                Key(city, "tmean", at): value
                for city, column in zip(LATITUDES, table.T.tolist(), strict=True)
                for at, value in enumerate(column, Month.january(1970))
            }
        )

    def some_fault(self, rng, place, today):
        month, code, fahrenheit, kelvin = (self.some_month(rng, today),), (0, -99.9), (1.8, 32), (1, 273.15)
        periods, change = rng.choice([(month, code), (month, fahrenheit), (None, fahrenheit), (None, kelvin)])
        return Fault(("tmean",), periods, *change)

    def file_of(self, values):
        lines = (f"{key.series},{Month(key.period).label},{value}\n" for key, value in values.items())
        return f"city,date,tmean_c\n{''.join(lines)}"


class Eia(Provider):
    """As in the real data, about a fifth of the countries' years move by over 10%."""

    name, file, decimals = "eia", "INTL.txt", 6

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        shape = LAST_YEAR + 1 - 1980, len(FUELS), len(COUNTRY_SHARES) + 1  # the last place is the rest of the world
        shocks = np.clip(0.06 * rng.standard_t(3, (shape[0], 1, shape[2])), -0.5, 0.5)
        shocks[..., -1] = rng.normal(0, 0.017, (shape[0], 1))
        shares = np.array([*COUNTRY_SHARES.values(), 0.9])
        growth = 0.012 + shocks + rng.normal(0, 0.01, shape)
        self.use = np.array([78, 130, 54])[:, None] * shares * np.exp(growth.cumsum(axis=0))
        self.intensity = CO2_PER_QUAD[:, None] * rng.normal(1, 0.004, shape)
        super().__init__(self.figures())

    def figures(self):
        by_fuel = self.use * self.intensity
        arrays = [*self.use.swapaxes(0, 1), by_fuel.sum(axis=1), *by_fuel.swapaxes(0, 1)]
        return {
            Key(place, variable, year): value
            for variable, array in zip(FUELS | CO2, arrays, strict=True)
            for place, column in {
                "World": array.sum(axis=1),
                **dict(zip(COUNTRY_SHARES, array.T, strict=False)),
            }.items()
            for year, value in enumerate(column.round(self.decimals).tolist(), 1980)
        }

    def newest(self, variable, today):
        return today.year - (1 if variable in FUELS else 2)

    def revise(self, rng, today):
        """From a recent year on, everywhere. The larger ones move warning levels."""
        self.use[today.year - rng.randint(1, 4) - 1980 :] *= 1 + rng.choice([0.006, 0.02]) * rng.choice([-1, 1])
        self.truth = self.figures()

    def some_fault(self, rng, place, today):
        variable = rng.choice([*FUELS, *CO2])
        year = (self.newest(variable, today) - rng.choice([0, 0, 1, 7]),)
        co2_year = (self.newest("co2", today) - rng.choice([0, 0, 1, 7]),)
        faults = [
            Fault((variable,), year, rng.choice([1000, 0.001])),
            Fault((variable,), year, 0, -9999),
            Fault(("co2",), co2_year, rng.choice([0.8, 1.2])),
        ]
        if place == "World":
            return rng.choice([*faults, Fault(tuple(CO2), co2_year, 1.1), Fault(("coal",), co2_year, 1.12)])
        return rng.choice([*faults, Fault(tuple(CO2), co2_year, 1000), Fault((variable,), None, 1000)])

    def file_of(self, values):
        series = defaultdict(list)
        for key, value in values.items():
            code = (FUELS | CO2)[key.variable].format(key.series.replace("World", "WORL"))
            series[f"INTL.{code}.A"].append([str(key.period), value])
        return "\n".join(json.dumps({"series_id": name, "data": data}) for name, data in series.items())
