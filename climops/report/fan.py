"""The geometry of a fan chart. The template draws it, so every name is escaped in one place."""

import base64
import io
from typing import Any

import numpy as np
import pandas as pd

from climops.core.csv_files import write_csv

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 300, 62, 14, 22, 30
YEARS_SHOWN = 60


def _ticks(low: float, high: float) -> np.ndarray:
    rough = max(high - low, 1e-6) / 5
    step = min(s for s in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if s >= rough)
    return np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step


def csv_link(rows: pd.DataFrame) -> str:
    """The rows as a download that works when the page is forwarded alone."""
    write_csv(rows, stream := io.StringIO())
    return "data:text/csv;base64," + base64.b64encode(stream.getvalue().encode()).decode()


def fan(
    rows: pd.DataFrame, title: str, unit: str, *, factor: float = 1, lines: dict[str, float] | None = None
) -> dict[str, Any]:
    """One series' observed line and forecast bands. `lines` are labelled levels to draw across it."""
    rows = rows[rows.year > min(rows.year.max() - YEARS_SHOWN, rows.year[rows.kind == "observed"].max() - 20)]
    values = rows[["q05", "q25", "q50", "q75", "q95"]] * factor
    ticks = _ticks(values.q05.min(), values.q95.max())
    first, last = rows.year.min() - 0.5, rows.year.max() + 0.5

    def x(year: Any) -> Any:
        return np.round(np.interp(year, [first, last], [LEFT, WIDTH - RIGHT]), 1)

    def y(value: Any) -> Any:
        return np.round(np.interp(value, [ticks[0], ticks[-1] + 1e-12], [HEIGHT - BOTTOM, TOP]), 1)

    def path(chosen: pd.Series, *columns: str) -> str:
        """Along one column, or there and back along two. A gap in the years breaks it."""
        years, heights = rows.year.to_numpy()[chosen], [y(values[name].to_numpy()[chosen]) for name in columns]
        pieces = []
        for run in np.split(np.arange(len(years)), np.flatnonzero(np.diff(years) != 1) + 1):
            points = [[f"{a:g} {b:g}" for a, b in zip(x(years[run]), each[run], strict=True)] for each in heights]
            pieces.append("M" + "L".join(points[0] + (points[1][::-1] if len(points) > 1 else points[0][-1:])))
        return "".join(pieces)

    observed = rows.kind == "observed"
    digits = 0 if ticks[-1] > 1000 else 2
    return {
        "title": title,
        "unit": unit,
        "box": {
            "width": WIDTH,
            "height": HEIGHT,
            "left": LEFT,
            "right": WIDTH - RIGHT,
            "top": TOP,
            "bottom": HEIGHT - BOTTOM,
        },
        "y_ticks": [(y(tick), f"{round(tick, 9) + 0:,g}") for tick in ticks],
        "x_ticks": [
            (x(year), year)
            for year in range(int(first) + 1, int(last))
            if year % (10 if last - first < 70 else 20) == 0
        ],
        "lines": [(y(level), name) for name, level in (lines or {}).items() if ticks[0] <= level <= ticks[-1]],
        "decade": x(rows.year[rows.kind == "forecast"].min() - 0.5),
        "observed": path(observed, "q50"),
        "median": path(~observed, "q50"),
        "outer": path(~observed, "q05", "q95"),
        "inner": path(~observed, "q25", "q75") if values.q25.notna().all() else "",
        "step": x(first + 1) - LEFT,
        "hover": [
            (
                left,
                f"{year}, {kind}: {v.q50:,.{digits}f}"
                + (f" (90%: {v.q05:,.{digits}f} to {v.q95:,.{digits}f})" if kind != "observed" else ""),
            )
            for left, year, kind, v in zip(
                x(rows.year.to_numpy() - 0.5), rows.year, rows.kind, values.itertuples(), strict=True
            )
        ],
        "csv": csv_link(rows.dropna(axis=1, how="all")),
    }
