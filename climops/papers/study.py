"""One reproduction: its data, and the page that it grows."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from climops.core.csv_files import write_csv
from climops.core.errors import ClimopsError
from climops.core.history import History, Panel
from climops.core.periods import december, last_ended
from climops.jobs.hindcast import recipe_now
from climops.report import maps
from climops.report.page import templates
from climops.settings import Settings
from climops.store import releases
from climops.store.home import Home


@dataclass
class Study:
    """`blocks` are the page's parts in order, each a kind (text, table or image), a caption and its content."""

    title: str
    folder: Path
    home: Home
    settings: Settings
    draws: int
    blocks: list[tuple[str, str, Any]] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    def history(self, product: str) -> History:
        return recipe_now(self.home, self.settings, product).history(self.home, self.settings)

    def annual(self, source: str, last_year: int) -> pd.Series:
        """The whole years of a source that is one series, up to the paper's last."""
        if not (release := releases.in_use(self.home).get(source)):
            raise ClimopsError(f"This needs {source} data, and there is none.")
        panel = Panel.from_table(
            releases.view(self.home, source, release, min(december(last_year), last_ended(date.today())), []).table
        )
        return pd.Series(panel.annual[0], panel.years).interpolate(limit_area="inside").dropna()

    def say(self, text: str) -> None:
        self.blocks.append(("text", "", text))

    def table(self, name: str, caption: str, table: pd.DataFrame) -> None:
        self.tables[name] = table
        write_csv(table.assign(data="simulated") if self.home.simulated else table, self.folder / f"{name}.csv")
        self.blocks.append(("table", caption, (name, table.map(_cell))))

    def plot(self, rows: int = 1, columns: int = 1) -> tuple[Figure, Any]:
        figure = Figure(figsize=(9, 3.8 if rows == 1 else 2.3 * rows), layout="constrained")
        return figure, figure.subplots(rows, columns)

    def figure(self, caption: str, figure: Figure) -> None:
        if self.home.simulated:
            figure.suptitle("Simulated data")
        self.blocks.append(("image", caption, maps.data_uri(figure)))

    def write(self) -> None:
        html = (
            templates()
            .get_template("study.html")
            .render(title=self.title, blocks=self.blocks, simulated=self.home.simulated)
        )
        (self.folder / "index.html").write_text(html, encoding="utf-8")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "-" if np.isnan(value) else f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    return str(value)


def rmse(errors: Any, axis: Any = None) -> Any:
    return np.sqrt(np.nanmean(np.square(errors), axis=axis))
