"""The heat indices' part of the report."""

from pathlib import Path

from climops.core.csv_files import read_csv
from climops.products.shared import place_section, portfolio_section
from climops.report.explorer import Measure
from climops.report.section import ProductView, Section


def measures(folder: Path) -> dict[str, Measure]:
    indices = read_csv(folder / "heat_decade.csv").drop_duplicates("variable")
    return {row.variable: Measure(row.title, row.unit, 1 if row.unit == "°C" else 0) for row in indices.itertuples()}


def draw(view: ProductView) -> Section:
    """The cities with the most indices come first."""
    overview = view.table("heat_decade.csv")
    lacking = overview["mean"].isna().groupby(overview.series).transform("sum")
    cities = place_section.of_places(view, overview.iloc[lacking.argsort(kind="stable")])
    body = view.render(
        Path(__file__).with_name("section.html"), cities=cities, portfolios=portfolio_section.explorer(view)
    )
    return Section("Heat days, degree days and seasons", body)
