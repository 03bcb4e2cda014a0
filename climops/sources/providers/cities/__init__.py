"""City temperatures: ERA5 points from the CDS or Open-Meteo, or users' own tables."""

import numpy as np
import pandas as pd

from climops.core.periods import MONTHS_A_YEAR
from climops.core.tidy import row_ids
from climops.sources.providers.cities.client import fetch
from climops.sources.providers.cities.readers import combine, read, read_days
from climops.sources.source import Source
from climops.sources.validation import rules
from climops.sources.validation.suspects import newest_outliers

ORDER_TOLERANCE_C = 0.101  # rounding


def _below_colder_variable(table: pd.DataFrame) -> np.ndarray:
    """How far a mean or maximum is below the minimum, or a maximum below the mean, of the same period."""
    slot, slots = pd.factorize(row_ids(table, ["series", "step", "period"]))
    warmest, shortfall = np.full(len(slots), np.nan), np.full(len(table), np.nan)
    for variable in ("tmin", "tmean", "tmax"):
        rows = (table.variable == variable).to_numpy()
        values = table.value.to_numpy()[rows]
        shortfall[rows] = warmest[slot[rows]] - values
        warmest[slot[rows]] = np.fmax(warmest[slot[rows]], values)
    return shortfall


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
    read_days=read_days,
    combine=combine,
    rules=(
        rules.within(-80, 55, "°C"),
        rules.Rule(
            "Disorder of minimum, mean and maximum",
            _below_colder_variable,
            None,
            ORDER_TOLERANCE_C,
            "{row.series} has minimum, mean and maximum out of order in {period}",
        ),
        # Stations close for years at a time; the forecast widens for that. A longer gap is a mistyped year.
        rules.gaps_up_to(60 * MONTHS_A_YEAR),
        rules.NO_DUPLICATES,
        rules.keeps_history(),
    ),
    suspects=newest_outliers,
    may_drop_series=True,
)
