"""One reproduction: its data, and the page that it grows."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from climops.core.csv_files import labelled, write_csv
from climops.core.errors import ClimopsError
from climops.core.history import History
from climops.core.panel import Panel
from climops.core.periods import Month
from climops.jobs import holds, provenance
from climops.report import maps
from climops.report.rendering import environment
from climops.settings import Settings
from climops.sources import SOURCES
from climops.store import releases
from climops.store.home import Home


@dataclass(frozen=True)
class Block:
    """A paragraph of the page, or the caption of a table or an image.

    Attributes:
        cells: A table as text. `file` has its figures.
        image: The address of an image.
    """

    text: str
    cells: pd.DataFrame | None = None
    file: str | None = None
    image: str | None = None


@dataclass
class Study:
    """`blocks` are the page's parts in order, and `draws` sizes the tournament's search."""

    title: str
    folder: Path
    home: Home
    settings: Settings
    draws: int
    blocks: list[Block] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    def history(self, product: str) -> History:
        return provenance.load_history(
            self.home, self.settings, provenance.for_today(self.home, self.settings, product)
        )

    def has(self, source: str) -> bool:
        return releases.in_use(self.home, source) is not None and not SOURCES[source].why_off(self.settings)

    def annual(self, source: str, last_year: int) -> pd.Series:
        """The whole years of a source that is one series, up to the paper's last."""
        release = releases.in_use(self.home, source)
        if release is None or not self.has(source):
            why = SOURCES[source].why_off(self.settings) or "there is none"
            raise ClimopsError(f"This needs {source} data, and {why}.")
        last_month = min(Month.december(last_year), Month.last_ended(date.today()))
        held = holds.current(self.home, release, Month.last_ended(date.today()))
        panel = Panel.from_table(holds.reader(self.home, release).view(last_month, held))
        return pd.Series(panel.annual[0], panel.years).interpolate(limit_area="inside").dropna()

    def say(self, text: str) -> None:
        self.blocks.append(Block(text))

    def table(self, name: str, caption: str, table: pd.DataFrame) -> None:
        self.tables[name] = table
        write_csv(labelled(table, simulated=self.home.simulated), self.folder / f"{name}.csv")
        self.blocks.append(Block(caption, cells=table.map(_cell), file=f"{name}.csv"))

    def plot(self, rows: int = 1, columns: int = 1) -> tuple[Figure, Any]:
        figure = Figure(figsize=(9, 3.8 if rows == 1 else 2.3 * rows), layout="constrained")
        return figure, figure.subplots(rows, columns)

    def figure(self, caption: str, figure: Figure) -> None:
        if self.home.simulated:
            figure.suptitle("Simulated data")
        self.blocks.append(Block(caption, image=maps.data_uri(figure)))

    def write(self) -> None:
        template = environment().get_template("study.html")
        html = template.render(title=self.title, blocks=self.blocks, simulated=self.home.simulated)
        (self.folder / "index.html").write_text(html, encoding="utf-8")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "-" if np.isnan(value) else f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    return str(value)


def rmse(errors: Any, axis: Any = None) -> Any:
    return np.sqrt(np.nanmean(np.square(errors), axis=axis))
