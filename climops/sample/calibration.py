"""A small, simulated calibration of FaIR with simulated scenarios, in the layouts of the real files."""

from importlib.resources import files as package_files

import numpy as np
import pandas as pd

from climops.sample.world import World

MEMBERS = 48
YEARS = np.arange(1750, 2121)
LAST_PAST_YEAR, YEARS_LATE = 2022, 4
SPECIES = [
    "CO2 FFI", "CO2 AFOLU", "CO2", "CH4", "N2O", "Sulfur", "CFC-11", "Solar", "Volcanic", "Ozone", "Land use",
    "Aerosol-radiation interactions", "Aerosol-cloud interactions", "Equivalent effective stratospheric chlorine",
]  # fmt: skip
# Each parameter's typical value, and the spread of its logarithm among the members.
PARAMETERS = {
    "gamma_autocorrelation": (3, 0.3),
    "ocean_heat_capacity[0]": (4, 0.2),
    "ocean_heat_capacity[1]": (16, 0.3),
    "ocean_heat_capacity[2]": (80, 0.3),
    "ocean_heat_transfer[0]": (1.2, 0.2),
    "ocean_heat_transfer[1]": (2.5, 0.3),
    "ocean_heat_transfer[2]": (0.8, 0.3),
    "deep_ocean_efficacy": (1.2, 0.1),
    "sigma_eta": (0.7, 0.2),
    "sigma_xi": (0.5, 0.2),
    "iirf_0[CO2]": (31, 0.08),
    "iirf_temperature[CO2]": (2.5, 0.3),
    "aci_scale": (-0.6, 0.3),
    "aci_shape[Sulfur]": (0.015, 0.2),
    "forcing_scale[CO2]": (1, 0.05),
    "forcing_scale[Solar]": (1, 0.3),
    "forcing_scale[Volcanic]": (1, 0.1),
}
# Each gas's unit, RCMIP's name and unit for it, and its emissions in the years `KNOTS`.
KNOTS = (1750, 1850, 1950, 1980, 2022)
PAST = {
    "CO2 FFI": ("Gt CO2/yr", "CO2|MAGICC Fossil and Industrial", "Mt CO2/yr", (0, 0.2, 6, 19, 37)),
    "CO2 AFOLU": ("Gt CO2/yr", "CO2|MAGICC AFOLU", "Mt CO2/yr", (0, 2, 6, 5, 4)),
    "CH4": ("Mt CH4/yr", "CH4", "Mt CH4/yr", (0, 25, 140, 270, 370)),
    "N2O": ("Mt N2O/yr", "N2O", "kt N2O/yr", (0, 1, 3, 8, 11)),
    "Sulfur": ("Mt SO2/yr", "Sulfur", "Mt SO2/yr", (2, 5, 60, 130, 80)),
    "CFC-11": ("kt CFC11/yr", "Montreal Gases|CFC|CFC11", "kt CFC11/yr", (0, 0, 5, 300, 50)),
}
# By scenario, the greenhouse gases' emissions in 2050 and 2100, as shares of 2022's.
FUTURES = {"ssp119": (0.1, 0), "ssp126": (0.5, 0.1), "ssp245": (1.1, 0.5), "ssp370": (1.6, 2), "ssp585": (2, 3)}
SULFUR_FUTURE = (0.6, 0.3)


def files(world: World) -> dict[str, str]:
    """Their texts, by name."""
    tables = {
        "calibrated_constrained_parameters_calibration1.4.1.csv": _members(world),
        "species_configs_properties_calibration1.4.1.csv": _species(),
        "extensions_1750-2500.csv": _extensions(min(LAST_PAST_YEAR, world.last_year - YEARS_LATE)),
        "volcanic_solar.csv": _natural(),
        "rcmip-emissions-annual-means-5-1-0-ssp-only.csv": _ssps(),
    }
    return {name: "Simulated\n" + table.to_csv(float_format="%.8g") for name, table in tables.items()}


def _members(world: World) -> pd.DataFrame:
    typical, spread = np.array(list(PARAMETERS.values())).T
    table = pd.DataFrame(
        typical * np.exp(spread * world.noise("fair", MEMBERS, len(typical))), columns=list(PARAMETERS)
    )
    return table.assign(forcing_4co2=8, seed=table.index, stochastic_run=True, use_seed=True)


def _species() -> pd.DataFrame:
    """The gases' physical properties are FaIR's defaults."""
    defaults = package_files("fair") / "defaults/data/ar6/species_configs_properties.csv"
    with defaults.open() as stream:
        return pd.read_csv(stream, index_col=0).loc[SPECIES]


def _emissions(species: str, ssp: str) -> np.ndarray:
    past = np.array(PAST[species][-1])
    shares = SULFUR_FUTURE if species == "Sulfur" else FUTURES[ssp]
    return np.interp(YEARS, [*KNOTS, 2050, 2100], [*past, *(past[-1] * np.array(shares))])


def _extensions(last_past_year: int) -> pd.DataFrame:
    rows = {
        (scenario, "World", species, unit): _emissions(species, "ssp245") * np.where(last_past_year < YEARS, factor, 1)
        for scenario, factor in (("low", 0.5), ("high", 2))
        for species, (unit, *_) in PAST.items()
    }
    return _wide(rows, ["scenario", "region", "variable", "unit"], YEARS + 0.5)


def _natural() -> pd.DataFrame:
    forcing = {"Solar": 0.03 * np.sin(2 * np.pi * YEARS / 11), "Volcanic": np.zeros(len(YEARS))}
    rows = {("low", agent, "World", "W/m2"): values for agent, values in forcing.items()}
    return _wide(rows, ["Scenario", "Variable", "Region", "Unit"], YEARS)


def _ssps() -> pd.DataFrame:
    rows = {
        ("Simulated", ssp, "World", f"Emissions|{name}", unit): _emissions(species, ssp) * (1 if unit == own else 1000)
        for ssp in FUTURES
        for species, (own, name, unit, _) in PAST.items()
    }
    table = _wide(rows, ["Model", "Scenario", "Region", "Variable", "Unit"], YEARS)
    return table[YEARS[YEARS % 10 == 0]]


def _wide(rows: dict, labels: list[str], years: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), pd.MultiIndex.from_tuples(rows, names=labels), years)
