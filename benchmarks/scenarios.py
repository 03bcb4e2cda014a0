"""The scenarios against FaIR, the IPCC, IGCC and CMIP6. Usage: python -m benchmarks.scenarios ROOT

ROOT holds a `--from` folder as `latest`, and IGCC's budgets and the PEEPS slopes as `scenarios`.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import ndtri

from benchmarks import fair_itself
from benchmarks.common import show, timed
from climops.core.csv_files import read_csv
from climops.core.periods import decade_from
from climops.core.ssps import SSPS
from climops.jobs import provenance
from climops.jobs.run import run
from climops.models.emulator import Emulator
from climops.products.cities.warming_levels import MODELS_SLOPE, MODELS_SPREAD
from climops.products.global_mean.warming import TIE_WARMING, TIE_YEARS
from climops.products.scenarios import policy
from climops.products.scenarios.projection import OTHERS, Projection
from climops.settings import Settings
from climops.sources.providers.cities.places import resolve
from climops.sources.providers.fair.calibration import LAND, Calibration
from climops.store.home import Home

RANGE = [0.05, 0.5, 0.95]
# IPCC AR6 WG1, table SPM.1: the very likely range and the best estimate for 2081-2100.
AR6 = {
    "ssp119": (1.0, 1.4, 1.8),
    "ssp126": (1.3, 1.8, 2.4),
    "ssp245": (2.1, 2.7, 3.5),
    "ssp370": (2.8, 3.6, 4.6),
    "ssp585": (3.3, 4.4, 5.7),
}
IGCC_FIRST_YEAR = 2025
IN_FULL = {"Athens": "Athens, GR"}


def late_century(warming: pd.DataFrame) -> np.ndarray:
    return np.quantile(warming.loc[2081:2100].mean(), RANGE)


def by_year(emulator: Emulator, ssp: str, fossil: np.ndarray | None = None) -> pd.DataFrame:
    return pd.DataFrame(emulator.warming(ssp, fossil), emulator.calibration.years)


def ssps(files: Path, every_member: Emulator, projection: Projection) -> None:
    rows, last_past_year = {}, every_member.calibration.last_past_year
    for ssp in SSPS:
        forced, with_weather = (
            late_century(fair_itself.warming(files, ssp, last_past_year, weather=weather)) for weather in (False, True)
        )
        ours, conditioned = late_century(by_year(every_member, ssp)), late_century(projection.warming(ssp))
        figures = {"FaIR with weather": with_weather, "ours": ours, "conditioned": conditioned, "AR6": AR6[ssp]}
        rows[ssp] = {name: "{1:.2f} ({0:.2f}-{2:.2f})".format(*values) for name, values in figures.items()}
        rows[ssp] |= {"gap": np.abs(ours - forced).max(), "gap with weather": np.abs(ours - with_weather).max()}
    show("2081-2100, °C above 1850-1900", pd.DataFrame(rows).T.infer_objects())
    raw, end = by_year(every_member, OTHERS), projection.decade[-1]
    print(f"1981-2010: FaIR {raw.loc[TIE_YEARS].mean().median():.2f}, the WMO {TIE_WARMING}")
    print(f"{end}: FaIR {raw.loc[end].median():.2f}, the forecast {projection.forecast.centre[0, -1]:.2f}")


def seam(outlook: Path, decade: range) -> None:
    current = read_csv(outlook / "scenarios.csv").query("series == 'World' and scenario == 'current'").set_index("year")
    forecast = read_csv(outlook / "global.csv").query("variable == 'warming'").set_index("year")
    table = pd.DataFrame({"median": current.q50, "forecast": forecast.q50, "width": current.q95 - current.q05})
    show("The current path where the decade ends", table.loc[decade[2] : decade[-1] + 4])


def climate_step(files: Path, table: pd.DataFrame, outlook: Path, decade: range) -> None:
    """All that a what-if does for its °C, from the calibration's table, against FaIR on the same emissions."""

    def ours() -> tuple[Projection, pd.DataFrame]:
        projection = Projection.of(Calibration.from_table(table), decade, {"warning": outlook, "global": outlook})
        fossil = projection.following(0.97 ** np.arange(1, 100)[:, None])
        projection.warming(OTHERS, fossil)
        return projection, fossil

    our_time, (projection, fossil) = timed(ours)
    calibration, typical = projection.emulator.calibration, fossil.median(axis=1)
    its_time, itself = timed(lambda: fair_itself.warming(files, OTHERS, calibration.last_past_year, typical))
    emulated = by_year(Emulator.after_the_past(calibration), OTHERS, typical.to_numpy()[1:, None])
    medians = (emulated.median(axis=1) - itself.median(axis=1)).loc[decade.start : 2100]
    print(f"\nA cut of 3% a year: {our_time:.2f} s against FaIR's {its_time:.1f} s, {its_time / our_time:.0f} times")
    print(f"  Largest gap in a year's median: {medians.abs().max():.3f} °C")
    print(f"  In the range of 2081-2100: {np.abs(late_century(emulated) - late_century(itself)).max():.3f} °C")


def budgets(root: Path, every_member: Emulator, projection: Projection) -> None:
    typical = projection.fossil.median(axis=1)
    raw = by_year(every_member, OTHERS, typical.to_numpy()[1:, None])
    last_observed = projection.forced.index[0]
    unconditioned = replace(
        projection,
        emulator=every_member,
        fossil=pd.DataFrame(dict.fromkeys(raw, typical)),
        current=raw,
        forced=raw.loc[last_observed:] - raw.loc[last_observed],
    )
    igcc = pd.read_csv(root / "scenarios/carbon_budget_magicc_fair.csv").round(3).set_index("dT_targets")["0.5"]
    emitted = (typical + every_member.calibration.emissions[OTHERS][LAND]).loc[IGCC_FIRST_YEAR:]
    columns = {
        f"IGCC, from {IGCC_FIRST_YEAR}": igcc[list(policy.LIMITS)],
        "less what was emitted since": igcc[list(policy.LIMITS)] - emitted.loc[: projection.decade.start - 1].sum(),
    }
    for name, each in {"unconditioned": unconditioned, "published": projection}.items():
        columns[name] = policy.budgets(each).query("odds == 0.5").set_index("limit").gigatonnes
    show(f"Gt of CO2 left from {projection.decade.start}, at even odds", pd.DataFrame(columns).round())
    steps = {}
    for ssp in (OTHERS, policy.OTHERS_IF_CUTTING):
        stopped = projection.following(np.zeros((1, 1)))
        stopped = stopped.sub(every_member.calibration.emissions[ssp][LAND].loc[projection.decade.start :], axis=0)
        warming = projection.warming(ssp, stopped.combine_first(projection.fossil))
        steps[ssp] = warming.rolling(20).mean().max().median()
    show("The highest 20-year mean if all CO2 stopped at once, by what other gases follow", pd.Series(steps))


def slopes(root: Path, outlook: Path) -> None:
    """Every other city, by name, was used to choose the constants, and the rest were scored once."""
    cities = read_csv(outlook / "cities_warming_levels.csv").query("variable == 'tmean' and warming == 2")
    cities = cities.set_index("series")[["slope", "slope_spread"]]
    places = resolve([IN_FULL.get(name, name) for name in cities.index])
    where = {axis: xr.DataArray([getattr(place, axis) for place in places], dims="city") for axis in ("lat", "lon")}
    with xr.open_dataset(root / "scenarios/tas_slope_ssp245_2.5deg.nc") as file:
        models = file.slope.sel(lat=where["lat"], lon=where["lon"] % 360, method="nearest").transpose("city", "model")
    versions = {
        "the record's own": (2 * cities.slope - MODELS_SLOPE, np.sqrt(cities.slope_spread**2 - MODELS_SPREAD**2)),
        "published": (cities.slope, cities.slope_spread),
    }
    rows = {}
    for name, (slope, spread) in versions.items():
        gap = slope.to_numpy()[:, None] - models.to_numpy()
        is_inside = np.abs(gap) < ndtri(0.95) * spread.to_numpy()[:, None]
        for half, some in {"design": slice(0, None, 2), "set aside": slice(1, None, 2)}.items():
            rows[name, half] = {"above the models": gap[some].mean(), "models in the 90% band": is_inside[some].mean()}
    show(f"{len(cities)} cities' slopes against {models.sizes['model']} models", pd.DataFrame(rows).T)


def main(root: Path, scratch: Path) -> None:
    settings = Settings(home=scratch)
    outlook = run(settings, folder=root / "latest", only=["scenarios"]).outlook
    home, decade, files = Home(scratch), decade_from(outlook.record.as_of.year), root / "latest/fair"
    table = provenance.load_history(home, settings, provenance.for_today(home, settings, "scenarios")).tables["fair"]
    calibration = Calibration.from_table(table)
    every_member = Emulator.after_the_past(calibration)
    projection = Projection.of(calibration, decade, {"warning": outlook.folder, "global": outlook.folder})
    seam(outlook.folder, decade)
    budgets(root, every_member, projection)
    slopes(root, outlook.folder)
    climate_step(files, table, outlook.folder, decade)
    ssps(files, every_member, projection)


if __name__ == "__main__":
    with TemporaryDirectory() as path:
        main(Path(sys.argv[1]), Path(path))
