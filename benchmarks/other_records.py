"""Other records of large areas, put in GISTEMP's place. ROOT has them in `grids`, `optional` and `latest/berkeley`."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from climops.core import tidy
from climops.core.files import RawFile
from climops.core.panel import Panel
from climops.core.periods import Step, calendar_month, months_of
from climops.sources import SOURCES

GRIDS = {"NCEP": "ncep_r1_air_monthly.nc", "GISTEMP's grid": "gistemp1200_decoded_monthly.nc"}
ZONES = {"globe": (-90, 90), "north": (0, 90), "south": (-90, 0), "tropics": (-24, 24)}


def zonal_means(root: Path, grid: str) -> dict[str, Panel]:
    with xr.open_dataset(root / "grids" / GRIDS[grid]) as file:
        (maps,) = file.data_vars.values()
        maps = maps.rename({name: name[:3] for name in maps.dims if name != "time"}).sortby("lat").load()
    means = {}
    for zone, edges in ZONES.items():
        cells = maps.sel(lat=slice(*edges))
        means[f"{grid}, {zone}"] = anomalies(
            cells.weighted(np.cos(np.deg2rad(cells.lat))).mean(["lat", "lon"]).to_series()
        )
    return means


def unseen(root: Path) -> dict[str, Panel]:
    """ERA5's global mean, and Berkeley Earth's land maxima."""
    era5 = pd.read_csv(root / "optional/era5_global_monthly_mean.csv", index_col=0, parse_dates=True).iloc[:, 0]
    path = root / "latest/berkeley/Complete_TMAX_complete.txt"
    berkeley = SOURCES["berkeley"].read(RawFile(path.name, "", path))
    months = berkeley[berkeley.step == Step.MONTH]
    return {"ERA5": anomalies(era5), "Berkeley's land maxima": anomalies(months.set_index("period").value)}


def anomalies(monthly: pd.Series) -> Panel:
    """Against 1951-1980, which is over before any origin that is scored. The index is dates or months."""
    index = monthly.index
    months = np.asarray(months_of(index.year, index.month) if isinstance(index, pd.DatetimeIndex) else index)
    base = monthly.where(np.isin(Step.MONTH.year(months), range(1951, 1981)))
    values = monthly - base.groupby(calendar_month(months)).transform("mean")
    return Panel.from_table(tidy.tidy("World", "anomaly", Step.MONTH, months, values.to_numpy(), "file"))
