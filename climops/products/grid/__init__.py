"""Monthly temperature maps, from the first unobserved month to the end of the decade."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from climops.core.csv_files import read_csv
from climops.core.errors import ClimopsError
from climops.core.outlook import ProductRecord
from climops.models.cells import SampleForecast
from climops.models.request import GridRequest
from climops.products.grid import hindcast_file, outlook_files, section
from climops.products.grid.bands import GridEnsemble
from climops.products.grid.headline import GridHeadline
from climops.products.grid.spec import SPEC
from climops.products.product import ProductRun
from climops.products.shared.blended import BlendedProduct, HindcastRun
from climops.report.explorer import Measure
from climops.report.section import ProductView, Section
from climops.settings import Settings
from climops.skill.hindcast import Hindcast


class GridMaps(BlendedProduct[GridHeadline, GridRequest, SampleForecast]):
    name = "grid"
    title = "Grid"
    headline_type = GridHeadline
    main_file = outlook_files.REGIONS_FILE
    spec = SPEC
    needs = ("grid", "gistemp")
    uses = ("co2", "enso")
    settings = ("eruptions", "grid_years")
    raises_alerts = False
    zero_can_move = True

    def last_year(self, decade: range, settings: Settings) -> int:
        return decade.start + settings.grid_years - 1

    def write(
        self, run: ProductRun, ensemble: GridEnsemble, hindcast: Hindcast[GridRequest, SampleForecast]
    ) -> GridHeadline:
        return outlook_files.write(run, ensemble, hindcast)

    def check_hindcast_file(self, path: Path) -> None:
        if path.suffix != ".nc":
            raise ClimopsError("A grid hindcast is NetCDF: give --out a name that ends in .nc.")

    def write_hindcast(self, run: HindcastRun[GridRequest, SampleForecast]) -> Iterator[pd.DataFrame]:
        return hindcast_file.write(run)

    def yearly(self, folder: Path) -> pd.DataFrame:
        return read_csv(folder / self.main_file)

    def measures(self, folder: Path, record: ProductRecord) -> Mapping[str, Measure]:
        return section.MEASURES

    def section(self, view: ProductView, headline: GridHeadline) -> Section:
        return section.draw(view, headline)

    def verified_rows(self, folder: Path) -> pd.DataFrame:
        return self.yearly(folder)
