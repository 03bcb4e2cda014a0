"""The geometry of a fan chart. The template draws it, so every name is escaped in one place."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from climops.core.csv_files import write_csv
from climops.core.forecast import QUANTILES

YEARS_SHOWN, OBSERVED_YEARS_SHOWN = 60, 20


class Box(NamedTuple):
    """The whole chart's size and the edges of its plot, in pixels from the top left."""

    width: int = 720
    height: int = 300
    left: int = 62
    right: int = 706
    top: int = 22
    bottom: int = 270


class Label(NamedTuple):
    position: float
    text: str


@dataclass(frozen=True)
class Fan:
    """Positions are in pixels, and `observed`, `median`, `baseline`, `outer` and `inner` are SVG paths.

    Attributes:
        lines: Levels that are drawn across the chart.
        decade: Where the decade begins and ends.
        hover: The left edge and the tooltip of each year, which is `step` wide.
        csv: The rows as a download that works when the page is forwarded alone.
    """

    title: str
    unit: str
    box: Box
    x_ticks: list[Label]
    y_ticks: list[Label]
    lines: list[Label]
    decade: tuple[float, float]
    observed: str
    median: str
    baseline: str
    outer: str
    inner: str
    step: float
    hover: list[Label]
    csv: str


def fan(
    rows: pd.DataFrame, title: str, unit: str, *, factor: float = 1, lines: Mapping[str, float] | None = None
) -> Fan:
    """One series' observed line and forecast bands, times `factor`. `lines` are levels to draw across it, by label.

    A column `baseline` is drawn as a line to compare with.
    """
    last_observed = rows.year[rows.kind == "observed"].max()
    rows = rows[rows.year > min(rows.year.max() - YEARS_SHOWN, last_observed - OBSERVED_YEARS_SHOWN)]
    years, is_observed = rows.year.to_numpy(), (rows.kind == "observed").to_numpy()
    decade = rows.year[rows.kind == "forecast"]
    values = rows.reindex(columns=[*QUANTILES, "baseline"]) * factor
    box, ticks = Box(), _ticks(values.min(axis=None), values.max(axis=None))

    def x(year: Any) -> Any:
        return np.round(np.interp(year, [years.min() - 0.5, years.max() + 0.5], [box.left, box.right]), 1)

    def y(value: Any) -> Any:
        return np.round(np.interp(value, [ticks[0], ticks[-1] + 1e-12], [box.bottom, box.top]), 1)

    def path(chosen: np.ndarray, *columns: str) -> str:
        return _path(years[chosen], x(years[chosen]), [y(values[name].to_numpy()[chosen]) for name in columns])

    tick_years = 10 if np.ptp(years) + 1 < 70 else 20
    digits = 0 if ticks[-1] > 1000 else 2
    tooltips = [_tooltip(*each, digits) for each in zip(years, rows.kind, values.itertuples(), strict=True)]
    return Fan(
        title=title,
        unit=unit,
        box=box,
        x_ticks=[Label(x(year), str(year)) for year in range(years.min(), years.max()) if year % tick_years == 0],
        y_ticks=[Label(y(tick), f"{round(tick, 9):z,g}") for tick in ticks],
        lines=[Label(y(level), name) for name, level in (lines or {}).items() if ticks[0] <= level <= ticks[-1]],
        decade=(x(decade.min() - 0.5), x(decade.max() + 0.5)),
        observed=path(is_observed, "q50"),
        median=path(~is_observed, "q50"),
        baseline=path(values.baseline.notna().to_numpy(), "baseline") if "baseline" in rows else "",
        outer=path(~is_observed, "q05", "q95"),
        inner=path(~is_observed, "q25", "q75") if values.q25.notna().all() else "",
        step=x(years.min() + 0.5) - box.left,
        hover=list(map(Label, x(years - 0.5), tooltips)),
        csv=_csv_link(rows.dropna(axis=1, how="all")),
    )


def _ticks(low: float, high: float) -> np.ndarray:
    """About five, at round figures."""
    rough = max(high - low, 1e-6) / 5
    round_steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    step = round_steps[round_steps >= rough][0]
    return np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step


def _path(years: np.ndarray, x: np.ndarray, edges: list[np.ndarray]) -> str:
    """Along one edge, or there and back along two. A gap in the years breaks it."""
    pieces = []
    for run in np.split(np.arange(len(years)), np.flatnonzero(np.diff(years) != 1) + 1):
        there, *others = ([f"{a:g} {b:g}" for a, b in zip(x[run], edge[run], strict=True)] for edge in edges)
        back = others[0][::-1] if others else there[-1:]  # repeating the last point makes a lone year show
        pieces.append("M" + "L".join(there + back))
    return "".join(pieces)


def _tooltip(year: int, kind: str, bands: Any, digits: int) -> str:
    text = f"{year}, {kind}: {bands.q50:,.{digits}f}"
    return text if kind == "observed" else f"{text} (90%: {bands.q05:,.{digits}f} to {bands.q95:,.{digits}f})"


def _csv_link(rows: pd.DataFrame) -> str:
    stream = io.StringIO()
    write_csv(rows, stream)
    return "data:text/csv;base64," + base64.b64encode(stream.getvalue().encode()).decode()
