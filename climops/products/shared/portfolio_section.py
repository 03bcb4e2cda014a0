"""A product's portfolios, as part of its section of the report."""

from dataclasses import replace

from climops.products.shared.portfolios import files_of
from climops.report.explorer import SERIES, Explorer, as_percent
from climops.report.section import ProductView

COUNTS_SHOWN = 4
STATISTICS = ("mean", "sum")


def explorer(view: ProductView) -> Explorer | None:
    bands_file, odds_file = files_of(view.name)
    if bands_file not in view.record.files:
        return None
    bands, odds = view.table(bands_file), view.table(odds_file)
    odds = odds[odds.at_least <= COUNTS_SHOWN]
    what = ("above " + odds.above.map("{:g}".format)).where(odds.above.notna(), "at a record")
    heading = "Odds of " + odds.at_least.astype(str) + " or more sites " + what
    wide = odds.assign(heading=heading, odds=as_percent(odds.odds))
    wide = wide.pivot(index=[*SERIES, "year"], columns="heading", values="odds")[heading.unique()]
    rows = bands.join(wide, on=[*SERIES, "year"])
    measures = {
        f"{name}, {statistic}": replace(measure, title=f"{measure.title}, weighted {statistic}")
        for name, measure in view.measures.items()
        for statistic in STATISTICS
        if name in set(bands.variable)
    }
    rows = rows.assign(variable=rows.variable + ", " + rows.statistic)
    return Explorer(f"{view.name}-by-portfolio", "Portfolio", rows, measures, columns={name: name for name in wide})
