"""A chart of one series: its observed line, and its forecast as a fan of bands."""

import re
from collections.abc import Mapping

import pandas as pd

from climops.report.explorer import Explorer, Measure


def fan(
    rows: pd.DataFrame,
    title: str,
    unit: str,
    *,
    factor: float = 1,
    lines: Mapping[str, float] | None = None,
    beside: str = "",
) -> Explorer:
    """The rows' bands times `factor`. `lines` are levels to draw across it, and `beside` names the column `beside`."""
    digits = 0 if (rows.q50 * factor).abs().max() > 1000 else 2
    measures = {"value": Measure(title, unit, digits, factor, lines or {})}
    name = re.sub(r"\W+", "-", title.casefold())
    return Explorer(name, "", rows.assign(series="", variable="value"), measures, beside=beside)
