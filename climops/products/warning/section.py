"""The warning levels' part of the report."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from climops.products.warning import scorecard
from climops.products.warning.headline import WarningHeadline
from climops.products.warning.tables import LEVELS_FILE, SPANS_FILE
from climops.report.fan import fan
from climops.report.section import ProductView, Section, rows_of

HERE = Path(__file__).parent
RECENT_YEARS = 5
LARGEST_SHOWN = 12
# What a product that is carried forward from 0.2.0 or before lacks.
NEWER_COLUMNS = {"p_falling": np.nan, "p_peaked": np.nan, "basis": "", "members": "", "source": "eia"}

Rows = list[dict[str, Any]]


def draw(view: ProductView, headline: WarningHeadline) -> Section:
    levels, spans = _table(view, LEVELS_FILE), _table(view, SPANS_FILE)
    drivers = _table(view, "warning_drivers.csv")
    world = levels[levels.series == "World"]
    boundaries = {"2": 100 * headline.scale.low, "3": 100 * headline.scale.high}
    growth_unit = "% a year; levels 2 and 3 begin at the dotted lines"
    countries = _countries(_table(view, "warning_countries.csv"), levels, spans, drivers)
    macros = (HERE / "levels.html").read_text(encoding="utf-8")
    body = view.render(
        macros + (HERE / "section.html").read_text(encoding="utf-8"),
        headline=headline,
        spans=rows_of(spans[spans.series == "World"]),
        world=rows_of(world[world.kind == "forecast"]),
        recent=rows_of(world[world.kind != "forecast"].tail(RECENT_YEARS)),
        growth=fan(world, "World CO2 growth", growth_unit, factor=100, lines=boundaries),
        emissions=fan(_tonnes(world), "World CO2 emissions from energy", "million tonnes a year"),
        record=rows_of(world[world.kind == "observed"].nlargest(1, "mt_q50"))[0],
        drivers=rows_of(drivers[drivers.series == "World"]),
        largest=countries[:LARGEST_SHOWN],
        others=countries[LARGEST_SHOWN:],
        paper=rows_of(_table(view, "warning_papers.csv")),
        scores=rows_of(view.optional_table(scorecard.FILE)),
        years_late=_years_late(world, view.outlook.record.decade[0]),
    )
    card = view.render(macros + (HERE / "card.html").read_text(encoding="utf-8"), headline=headline)
    return Section("Emissions-growth warning level", body, card)


def _table(view: ProductView, file: str) -> pd.DataFrame:
    table = view.optional_table(file)
    table = pd.DataFrame(columns=["series"]) if table is None else table
    return table.assign(**{name: blank for name, blank in NEWER_COLUMNS.items() if name not in table})


def _years_late(world: pd.DataFrame, this_year: int) -> int:
    """How much older the data is than in the scorecard, which has the year before the issue's."""
    has_data = (world.kind == "observed") | world.basis.str.startswith("estimate")
    return this_year - 1 - int(world.year[has_data].max())


def _tonnes(levels: pd.DataFrame) -> pd.DataFrame:
    bands = {"q05": levels.mt_q05, "q25": np.nan, "q50": levels.mt_q50, "q75": np.nan, "q95": levels.mt_q95}
    return levels[["series", "year", "kind"]].assign(**bands).dropna(subset="q50")


def _countries(countries: pd.DataFrame, levels: pd.DataFrame, spans: pd.DataFrame, drivers: pd.DataFrame) -> Rows:
    """Those with a forecast first, and the largest first. Each has its spans, its first year, and its main fuel."""
    first_years = {row["series"]: row for row in rows_of(levels[levels.kind == "forecast"].drop_duplicates("series"))}
    spans_of: dict[str, Rows] = {}
    for row in rows_of(spans):
        spans_of.setdefault(row["series"], []).append(row)
    main_fuels = {row["series"]: row for row in reversed(rows_of(drivers)) if row["is_driver"]}
    countries = countries[countries.series != "World"].sort_values("megatonnes", ascending=False)
    countries = countries.fillna({"note": "", "members": ""})
    rows = [
        row | {"year": first_years.get(name), "spans": spans_of.get(name, [])[:2], "driver": main_fuels.get(name)}
        for name, row in zip(countries.series, rows_of(countries), strict=True)
    ]
    return sorted(rows, key=lambda row: row["year"] is None)
