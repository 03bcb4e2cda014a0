"""Each place's heat indices in the years that have been observed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from climops.core.indices import HOT_PERCENTILE, Index
from climops.core.panel import Panel
from climops.core.readings import Readings, measure
from climops.models.heat_request import batches
from climops.products.shared.annual import MIN_YEARS

BASE_YEARS = range(1961, 1991)  # the WMO's base for following climate change


def index_keys(indices: Mapping[str, Index], temperatures: Panel) -> pd.DataFrame:
    """A row for each place and each index that its data allows, by place."""
    series = temperatures.keys.rename_axis("temperature_row").reset_index()
    allowed = [
        series[
            (series.variable == index.temperature) & (series.has_days if index.needs_days else series.has_months)
        ].assign(variable=index.name, threshold=index.threshold)
        for index in indices.values()
    ]
    keys = pd.concat(allowed).sort_values("series", kind="stable", ignore_index=True)
    return keys.astype({"threshold": float})


def observed_indices(indices: Mapping[str, Index], temperatures: Panel) -> Panel:
    """`filled` has what every year's known days have reached, however many it lacks.

    A place's own percentile is its `threshold`, and comes from the years `base_from` to `base_to`.
    """
    keys, years = index_keys(indices, temperatures), np.array(temperatures.years)
    values, reached = np.full((2, len(keys), len(years)), np.nan)
    thresholds, bases = keys.threshold.to_numpy(copy=True), np.full((len(keys), 2), np.nan)
    for index, rows, own in batches(indices, keys, temperatures):
        readings = Readings.of(index, own, temperatures.years)
        is_complete = readings.is_complete(index)
        if index.is_count and index.threshold is None:
            for row, days, complete in zip(rows, readings.values, is_complete, strict=True):
                if len(base := _base(years, complete)):
                    thresholds[row], bases[row] = np.nanpercentile(days[base], HOT_PERCENTILE), years[base[[0, -1]]]
            is_complete &= np.isfinite(thresholds[rows, None])
        so_far = measure(index, readings.values, thresholds[rows], readings.lengths)
        values[rows] = np.where(is_complete, so_far, np.nan)
        reached[rows] = np.where(np.isfinite(readings.values).any(axis=2), so_far, np.nan)
    keys = keys.assign(threshold=thresholds, base_from=bases[:, 0], base_to=bases[:, 1])
    return Panel(keys, temperatures.start, values, reached)


def _base(years: np.ndarray, is_complete: np.ndarray) -> np.ndarray:
    """The positions of 1961-1990 if twenty of those are complete, and else of the first twenty that are."""
    standard = np.flatnonzero(is_complete & np.isin(years, BASE_YEARS))
    return standard if len(standard) >= MIN_YEARS else np.flatnonzero(is_complete)[:MIN_YEARS]
