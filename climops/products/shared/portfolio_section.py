"""A product's portfolios, as part of its section of the report."""

from collections.abc import Mapping
from pathlib import Path

from markupsafe import Markup

from climops.products.shared.portfolios import files_of
from climops.report.section import ProductView, rows_of

COUNTS_SHOWN = 4


def draw(view: ProductView, titles: Mapping[str, str]) -> Markup:
    """`titles` are those of the variables."""
    bands_file, odds_file = files_of(view.name)
    if bands_file not in view.record.files:
        return Markup()
    bands, odds, decade = view.table(bands_file), view.table(odds_file), view.outlook.record.decade
    means = bands[(bands.statistic == "mean") & bands.year.isin(decade)]
    counts = odds[(odds.year == decade[0]) & (odds.at_least <= COUNTS_SHOWN)]
    return view.render(
        Path(__file__).with_name("portfolio_section.html"),
        means=rows_of(means),
        counts=rows_of(counts),
        titles=titles,
        files=(bands_file, odds_file),
    )
