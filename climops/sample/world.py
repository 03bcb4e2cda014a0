"""The simulation. Time is the first axis of every random draw, so a longer world begins like a shorter one."""

import functools
import zlib
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from climops.core.periods import MONTHS_A_YEAR, Step

FIRST_YEAR = 1850
ENERGY_FIRST_YEAR = 1980
FUELS = ("coal", "oil", "gas", "electricity", "biofuels")
CO2_PER_QUAD = np.array([95.0, 65.0, 53.0])  # million tonnes, for the three fossil fuels
CO2_RESPONSE = 3.9  # °C for each e-fold of concentration
ENSO_RESPONSE = 0.1  # °C for each unit of a lasting index


@dataclass(frozen=True)
class World:
    """Monthly arrays run from January 1850 to the end of `last_year`."""

    seed: int
    last_year: int

    def noise(self, name: str, *shape: int) -> np.ndarray:
        return np.random.default_rng([self.seed, zlib.crc32(name.encode())]).standard_normal(shape, "float32")

    def red_noise(self, name: str, memory: float, *shape: int) -> np.ndarray:
        return lfilter([np.sqrt(1 - memory**2)], [1, -memory], self.noise(name, *shape), axis=0)

    @functools.cached_property
    def time(self) -> np.ndarray:
        return np.array(Step.MONTH.covering(range(FIRST_YEAR, self.last_year + 1))) / MONTHS_A_YEAR

    @functools.cached_property
    def enso(self) -> np.ndarray:
        return lfilter([0.12], [1, -1.78, 0.81], self.noise("enso", len(self.time))).clip(-3, 3)

    @functools.cached_property
    def co2(self) -> np.ndarray:
        """Without its seasons."""
        return 283 + 32 * np.exp((self.time - 1958) / 45) + 0.2 * self.red_noise("co2", 0.9, len(self.time))

    @functools.cached_property
    def anomaly(self) -> np.ndarray:
        """Against 1951-1980."""
        weather = 0.1 * self.red_noise("weather", 0.5, len(self.time))
        raw = CO2_RESPONSE * np.log(self.co2) + lfilter([ENSO_RESPONSE * 0.3], [1, -0.7], self.enso) + weather
        return raw - raw[(self.time >= 1951) & (self.time < 1981)].mean()

    def local(self, name: str, latitude: np.ndarray, first_year: int) -> np.ndarray:
        """`[month, place]`: mean temperatures, with stronger seasons, noise and warming toward the poles."""
        since, polar = self.time >= first_year, np.abs(latitude) / 90
        seasons = -np.cos(2 * np.pi * self.time[since, None]) * latitude / 5
        warming = self.anomaly[since, None] * (1 + polar) + 0.4 * self.enso[since, None] * (1 - polar) ** 4
        weather = self.red_noise(name, 0.3, int(since.sum()), len(latitude)) * (0.4 + 1.8 * polar)
        return 27 - 48 * polar**2 + seasons + warming + weather

    def business_cycle(self, countries: int) -> np.ndarray:
        """`[year, country]`, from 1980: how much faster than usual the economy, and so every fuel, grows."""
        years = self.last_year + 1 - ENERGY_FIRST_YEAR
        shared = 0.016 * self.red_noise("cycle", 0.3, years, 1)
        return shared + 0.025 * self.red_noise("nation", 0.4, years, countries + 1)

    def energy(self, countries: int) -> np.ndarray:
        """`[year, fuel, country]` in quad Btu, from 1980. The last country is the rest of the world."""
        years, places = self.last_year + 1 - ENERGY_FIRST_YEAR, countries + 1
        slowing = 0.985 ** np.arange(years)[:, None, None]
        usual = np.array([0.016, 0.012, 0.024, 0.03, 0.06])[:, None] + 0.012 * self.noise("pace", places)
        growth = (
            usual * slowing
            + self.business_cycle(countries)[:, None]
            + 0.015 * self.noise("fuel", years, len(FUELS), places)
        )
        size = np.exp(1.3 * self.noise("size", places))
        return np.array([78, 130, 54, 25, 0.2])[:, None] * size / size.sum() * np.exp(growth.cumsum(axis=0))

    def deforestation(self, name: str, places: int, first_year: int, usual: float) -> np.ndarray:
        """`[year, place]` in km²."""
        years = max(1, self.last_year + 1 - first_year)
        return usual * np.exp(0.5 * self.noise(f"{name} size", places) + 0.3 * self.red_noise(name, 0.8, years, places))
