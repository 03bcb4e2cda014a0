"""Whether the thermocline's depth would improve the forecast of El Niño. Usage: python -m benchmarks.enso ROOT

ROOT has the ONI in `formats/enso`, and the IRI's plume and ORAS5's indices in `optional`.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from benchmarks.common import show
from climops.core.files import RawFile
from climops.core.periods import MONTHS_A_YEAR, Month, months_of
from climops.models.ours import enso
from climops.sources import SOURCES

LEADS = range(1, 25)
GLOBAL_RESPONSE, GLOBAL_LAG = 0.1, 3  # about what `forced` finds: °C for each °C of the index, and months


def without_depth(index: pd.Series, now: int) -> np.ndarray:
    """What climops does."""
    known = index.loc[:now].to_numpy()
    return enso.continued(np.r_[known, np.full(len(LEADS), np.nan)]).values[len(known) :]


def with_depth(index: pd.Series, depth: pd.Series, now: int) -> np.ndarray:
    """A second ridge regression, of what the first misses on the depth that the index does not explain."""
    first_state = pd.concat([index, index.diff(enso.TENDENCY_MONTHS), index.shift(MONTHS_A_YEAR)], axis=1).dropna()
    forecast = without_depth(index, now)
    for lead in LEADS:
        starts = np.arange(now - MONTHS_A_YEAR * -(-lead // MONTHS_A_YEAR), first_state.index[0], -MONTHS_A_YEAR)
        x, y = first_state.loc[starts].to_numpy(), index[starts + lead].to_numpy()
        has_depth = starts >= depth.index[0]
        missed = (y - x @ ridge(x, y))[has_depth]
        expected = ridge(x[has_depth], depth[starts[has_depth]].to_numpy())
        news = depth[starts[has_depth]].to_numpy() - x[has_depth] @ expected
        forecast[lead - 1] += ridge(news[:, None], missed)[0] * (depth[now] - first_state.loc[now] @ expected)
    return forecast


def ridge(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ y)


def main(root: Path) -> None:
    path = root / "formats/enso/oni.ascii.txt"
    index = SOURCES["enso"].read(RawFile(path.name, "", path)).set_index("period").value
    depth = xr.load_dataset(root / "optional/XRO_indices_oras5.nc").WWV.to_series()
    depth = pd.Series(depth.to_numpy() / 8, months_of(depth.index.year, depth.index.month))  # 8 m is its usual size
    plume = pd.read_csv(root / "optional/iri_plume.csv.gz").groupby(["issued", "lead"]).nino34_c.mean().unstack()

    errors: dict[str, list[np.ndarray]] = {"climops": [], "with the thermocline": [], "the plume's mean": []}
    for issued, models in plume.loc[:"2024-01"].iterrows():
        # The index is dated by the last of its three months. The plume's first season starts in the month of issue.
        now = Month.ending(str(issued)) - 1
        of_plume = models.set_axis(models.index + 2).reindex(LEADS).to_numpy()
        for name, forecast in zip(
            errors, (without_depth(index, now), with_depth(index, depth, now), of_plume), strict=True
        ):
            errors[name].append(forecast - index.loc[now + 1 : now + len(LEADS)].to_numpy())
    by_lead = pd.DataFrame(
        {name: (pd.DataFrame(each, columns=LEADS) ** 2).mean() ** 0.5 for name, each in errors.items()}
    )
    show(f"RMSE over {len(errors['climops'])} issues, by months ahead", by_lead.loc[[3, 5, 8, 11, 18]].T)
    for name in list(errors)[:2]:
        felt = GLOBAL_RESPONSE * enso.lagged(np.array(errors[name]), GLOBAL_LAG)[:, :MONTHS_A_YEAR].mean(axis=1)
        print(f"What that costs the globe's next twelve months, {name}: {np.sqrt(np.mean(felt**2)):.3f} °C")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
