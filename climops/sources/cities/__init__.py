"""City temperatures: ERA5 points from the CDS or Open-Meteo, or users' own tables."""

import pandas as pd

from climops.sources import rules
from climops.sources.base import Source, row_ids
from climops.sources.cities.client import fetch
from climops.sources.cities.readers import combine, read

ORDER_TOLERANCE_C = 0.1  # rounding


def _below_colder_variable(table: pd.DataFrame) -> pd.Series:
    """How far a mean or maximum is below the minimum, or a maximum below the mean, of the same period."""
    rank = table.variable.map({"tmin": 0, "tmean": 1, "tmax": 2}).astype("int8")
    ordered = table.value.loc[rank.sort_values(kind="stable").index]
    when = row_ids(table, ["series", "year", "month"]).loc[ordered.index]
    return ordered.groupby(when, sort=False).cummax() - ordered


SOURCE = Source(
    name="cities",
    title="City temperatures",
    attribution=(
        "ERA5: contains modified Copernicus Climate Change Service information, from the CDS or "
        "Open-Meteo.com. Place names: GeoNames. Tables: their makers"
    ),
    terms="ERA5 and GeoNames are CC BY 4.0; Open-Meteo's free service is for non-commercial use only",
    delay_days=70,
    max_megabytes=1000,
    fetch=fetch,
    read=read,
    combine=combine,
    rules=(
        rules.within(-80, 55, "°C"),
        rules.Rule(
            "disorder",
            _below_colder_variable,
            None,
            ORDER_TOLERANCE_C,
            "{row.series} has minimum, mean and maximum out of order in {period}",
        ),
        # Stations close for years at a time; the forecast widens for that. A longer gap is a mistyped year.
        rules.gaps_up_to(12 * 60),
        rules.NO_DUPLICATES,
        rules.keeps_history(),
    ),
    suspects=rules.newest_outliers,
    may_drop_series=True,
)
