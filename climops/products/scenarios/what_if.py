"""What other emissions would do to the warming, and a page that shows it."""

from pathlib import Path

import numpy as np
import pandas as pd

from climops.core.forecast import BANDS, QUANTILES
from climops.core.periods import decade_from
from climops.core.ssps import SSPS
from climops.products.global_mean.section import WARMING
from climops.products.scenarios import tables
from climops.products.scenarios.projection import Projection
from climops.report.fan import fan
from climops.report.rendering import render
from climops.report.section import rows_of

BASELINE = "The baseline's median"
RANGE = ["q05", "q50", "q95"]
COLUMNS = [f"{name}_{level}" for name in ("warming", "baseline_warming", "change") for level in RANGE]


def warming(projection: Projection, world: pd.DataFrame, others: str) -> pd.DataFrame:
    """`COLUMNS`, a row for each year from the decade's first. `world` is `[year, draw of the warning levels]`."""
    start, end = projection.decade.start, world.index[-1]
    index = (world.loc[start:] / world.loc[start - 1]).to_numpy()[:, projection.emission_draws]
    assumed = projection.warming(others, projection.following(index)).loc[start:end]
    current = projection.current.loc[start:end]
    drawn = tables.yearly_bands(current)
    # The published baseline has the forecast's exact bands. With no change, the two must read the same.
    baseline = tables.as_forecast(drawn.copy(), projection.forecast)
    parts = {
        "warming": tables.yearly_bands(assumed)[BANDS] + baseline[BANDS] - drawn[BANDS],
        "baseline_warming": baseline,
        "change": tables.yearly_bands(assumed - current),
    }
    return pd.concat([bands[RANGE].add_prefix(f"{name}_") for name, bands in parts.items()], axis=1)


def milestone_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """The decade, every tenth year, and the last."""
    year = rows.year
    return rows[year.isin(decade_from(year.min())) | (year % 10 == 0) | (year == year.max())]


def page(rows: pd.DataFrame, tonnes: pd.DataFrame, projection: Projection | None, decade: range, others: str) -> str:
    """`tonnes` is the series' `[year, draw]`, whose years before the decade are charted too."""
    series, charts = rows.series.iloc[0], []
    if projection and rows.warming_q50.notna().any():
        known = _beside_the_past(rows.dropna(subset="warming_q50"), "warming", projection.current, decade)
        charts.append(fan(known, "Global warming", "°C above 1850–1900", lines=WARMING.lines, beside=BASELINE))
    charts.append(
        fan(_beside_the_past(rows, "mt", tonnes, decade), f"{series}: CO2 from energy", "Mt a year", beside=BASELINE)
    )
    return render(
        Path(__file__).with_suffix(".html"),
        series=series,
        charts=charts,
        rows=rows_of(milestone_rows(rows)),
        decade=(decade[0], decade[-1]),
        others=SSPS[others],
        simulated="data" in rows,
    )


def _beside_the_past(rows: pd.DataFrame, name: str, paths: pd.DataFrame, decade: range) -> pd.DataFrame:
    """A chart's rows: the years of `paths` before the decade, and then the columns that start with `name`."""
    past = tables.yearly_bands(paths.loc[: decade.start - 1].dropna())
    past = past.assign(kind=np.where(past.q05 == past.q95, "observed", "estimated"))
    future = rows[["year"]].assign(
        kind=np.where(rows.year.isin(decade), "forecast", "scenario"),
        beside=rows[f"baseline_{name}_q50"],
        **{level: rows[f"{name}_{level}"] for level in RANGE},
    )
    return pd.concat([past, future])[["year", "kind", *QUANTILES, "beside"]]
