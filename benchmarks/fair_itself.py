"""FaIR run by itself, as its manual says, on the same files. It shares no code with climops' readers or emulator."""

from pathlib import Path

import numpy as np
import pandas as pd
from fair import FAIR
from fair.interface import fill, initialise
from fair.io import read_properties

FIRST_YEAR, LAST_YEAR, OFFSET_ENDS = 1750, 2100, 2080
RCMIP_NAMES = {"CO2 FFI": "CO2|MAGICC Fossil and Industrial", "CO2 AFOLU": "CO2|MAGICC AFOLU"}


def warming(
    folder: Path, ssp: str, last_past_year: int, fossil: pd.Series | None = None, weather: bool = True
) -> pd.DataFrame:
    """`[year, member]`: °C above 1850-1900. `fossil`, in Gt by year, replaces the scenario's."""
    (parameters,), (species_file,) = folder.glob("calibrated*"), folder.glob("species*")
    members = pd.read_csv(parameters, index_col=0)
    model = FAIR(ch4_method="Thornhill2021")
    model.define_time(FIRST_YEAR, LAST_YEAR + 1, 1)
    model.define_scenarios([ssp])
    model.define_configs(members.index)
    model.define_species(*read_properties(species_file))
    model.allocate()

    for species, emissions in _emissions(folder, ssp, last_past_year).items():
        if species == "CO2 FFI" and fossil is not None:
            emissions.update(fossil)
        fill(model.emissions, emissions.to_numpy()[:, None, None], specie=species)
    natural = pd.read_csv(folder / "volcanic_solar.csv").groupby("Variable").first()
    for agent, row in natural[[str(year) for year in range(FIRST_YEAR, LAST_YEAR + 2)]].iterrows():
        fill(model.forcing, row.to_numpy()[:, None, None] * members[f"forcing_scale[{agent}]"].to_numpy(), specie=agent)
    model.fill_species_configs(species_file)
    model.override_defaults(parameters)
    fill(model.climate_configs["stochastic_run"], weather)
    initialise(model.concentration, model.species_configs["baseline_concentration"])
    for each in (model.forcing, model.temperature, model.cumulative_emissions, model.airborne_emissions):
        initialise(each, 0)
    initialise(model.ocean_heat_content_change, 0)
    model.run(progress=False)

    at_bounds = model.temperature.values[:, 0, :, 0]
    years = pd.DataFrame((at_bounds[1:] + at_bounds[:-1]) / 2, range(FIRST_YEAR, LAST_YEAR + 1), members.index)
    return years - years.loc[1850:1900].mean()


def _emissions(folder: Path, ssp: str, last: int) -> dict[str, pd.Series]:
    extensions = pd.read_csv(next(folder.glob("extensions*"))).groupby("variable").first()
    rcmip = pd.read_csv(next(folder.glob("rcmip*")))
    rcmip, years = rcmip[rcmip.Scenario == ssp], np.arange(last, LAST_YEAR + 1)
    joined = {}
    for species, row in extensions.iterrows():
        past = row[[f"{year}.5" for year in range(FIRST_YEAR, last + 1)]].to_numpy(float)
        ending = "|" + RCMIP_NAMES.get(species, species.replace("-", ""))
        given = rcmip[rcmip.Variable.str.endswith(ending)].filter(regex=r"^\d{4}$").iloc[0].dropna()
        future = np.interp(years, given.index.astype(int), given)
        if species in RCMIP_NAMES:
            future = future / 1000 + (past[-1] - future[0] / 1000) * np.interp(years, [last, OFFSET_ENDS], [1, 0])
        elif future[0]:
            future *= past[-1] / future[0]
        joined[species] = pd.Series(np.r_[past, future[1:]], range(FIRST_YEAR, LAST_YEAR + 1))
    return joined
