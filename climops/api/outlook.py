"""A published outlook, for scripts and notebooks."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import xarray as xr

from climops.core.csv_files import read_csv
from climops.core.errors import ClimopsError, require_known
from climops.core.outlook import RECORD_FILE, Outlook
from climops.jobs import history
from climops.products import PRODUCTS
from climops.settings import load_settings
from climops.store import outlooks
from climops.store.home import Home

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TRAJECTORIES = "_trajectories.nc"


@dataclass(frozen=True, repr=False)
class OpenOutlook(Outlook):
    """`record` is its `outlook.json`, `folder` holds its files, and `report` is its page."""

    def __repr__(self) -> str:
        record, kind = self.record, "Simulated outlook" if self.record.simulated else "Outlook"
        return f"<{kind} of {record.as_of}, for {record.decade[0]}-{record.decade[1]}: {', '.join(record.products)}>"

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes, besides those of the products."""
        return self._named(".csv")

    def table(self, name: str) -> pd.DataFrame:
        """A product's main table, such as `cities`, or any other, such as `heat_odds`."""
        main_files = {each: PRODUCTS[each].main_file for each in self.record.products}
        files = main_files | {each: f"{each}.csv" for each in self.tables}
        require_known([name], files, "table")
        return read_csv(self.folder / files[name])

    def trajectories(self, product: str) -> xr.DataArray:
        """Equally likely paths over `series, variable, year, draw`, with NaN where a series lacks a variable.

        One draw is one possible world, in every product.
        """
        require_known([product], self._named(TRAJECTORIES), "product with trajectories")
        paths = xr.load_dataarray(self.folder / f"{product}{TRAJECTORIES}").drop_vars("unit", errors="ignore")
        return paths.set_index(row=["series", "variable"]).unstack("row").transpose("series", "variable", ...)

    def maps(self) -> xr.Dataset:
        """Every month's, which are read only when they are used."""
        if "grid.nc" not in self.data_files:
            raise ClimopsError("This outlook has no maps.")
        return xr.open_dataset(self.folder / "grid.nc")

    def plot(
        self, product: str, series: str | None = None, variable: str | None = None, *, axes: Axes | None = None
    ) -> Axes:
        """One series' observed years and forecast bands: by default the product's first."""
        from climops.api.plots import fan_chart

        require_known([product], self.record.products, "product")
        rows, measure = history.one_series(self, product, series, variable)
        return fan_chart(rows, measure, axes, simulated=self.record.simulated)

    def _named(self, ending: str) -> list[str]:
        return [name.removesuffix(ending) for name in self.data_files if name.endswith(ending)]


def open_outlook(home: Path | str | None = None, id: str | int = "latest") -> OpenOutlook:
    """An outlook of a home, by its id, number or date; or the one in a bare outlook folder.

    Args:
        home: By default the one in `CLIMOPS_HOME`, or `~/.climops`.
    """
    path = Path(home).expanduser() if home else load_settings().home_for(sample=False)
    if not (path / RECORD_FILE).exists():
        found = history.find(Home(path), str(id))
        return OpenOutlook(found.folder, found.record)
    record = outlooks.read_record(path / RECORD_FILE)
    if record is None:
        raise ClimopsError(f"{path / RECORD_FILE} is damaged.")
    if str(id) not in ("latest", record.id):
        raise ClimopsError(f"{path} is the outlook {record.id}, and holds no others.")
    return OpenOutlook(path.resolve(), record)  # so that it stays the same when `latest` moves on
