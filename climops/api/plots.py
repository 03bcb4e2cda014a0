"""A fan chart in Matplotlib."""

import pandas as pd
from matplotlib import pyplot
from matplotlib.axes import Axes

from climops.core.forecast import QUANTILES
from climops.report.explorer import Measure

BLUE, GREY, OCHRE = "#2f7fd1", "#55616d", "#a3852b"


def fan_chart(rows: pd.DataFrame, measure: Measure, axes: Axes | None, *, simulated: bool) -> Axes:
    """Of one series."""
    axes = axes or pyplot.figure(figsize=(8, 4), layout="constrained").subplots()
    by_year = rows.set_index("year").reindex(range(rows.year.min(), rows.year.max() + 1))
    values, is_observed = by_year[list(QUANTILES)] * measure.factor, by_year.kind == "observed"
    ahead = values.mask(is_observed, axis=0)
    if is_observed.any():
        axes.plot(values.q50.where(is_observed), ".-", color=GREY, markersize=3, label="Observed")
    axes.plot(ahead.q50, color=BLUE, label="Median")
    axes.fill_between(ahead.index, ahead.q05, ahead.q95, color=BLUE, alpha=0.2, linewidth=0, label="50% and 90% ranges")
    axes.fill_between(ahead.index, ahead.q25, ahead.q75, color=BLUE, alpha=0.2, linewidth=0)
    for label, level in measure.lines.items():
        if values.q05.min() <= level <= values.q95.max():
            axes.axhline(level, color=OCHRE, linestyle=":", label=label)
    title = f"{rows.series.iloc[0]}: {measure.title}{' (simulated)' if simulated else ''}"
    axes.set_title(title, parse_math=False)
    axes.set_ylabel(measure.unit)
    axes.legend(frameon=False)
    return axes
