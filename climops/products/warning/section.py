"""The warning levels' part of the report."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from climops.core import tiers
from climops.products.warning.headline import WarningHeadline
from climops.report.fan import fan
from climops.report.section import ProductView, Section, rows_of

HERE = Path(__file__).parent
RECENT_YEARS = 6


def draw(view: ProductView, headline: WarningHeadline) -> Section:
    levels = view.table("warning_levels.csv")
    world = levels[levels.series == "World"]
    drivers = rows_of(view.optional_table("warning_drivers.csv"))
    boundaries = {"2": 100 * headline.scale.low, "3": 100 * headline.scale.high}
    growth_unit = "% a year; levels 2 and 3 begin at the dotted lines"
    body = view.render(
        HERE / "section.html",
        headline=headline,
        tiers=tiers.NAMES,
        world=rows_of(world[world.kind == "forecast"]),
        recent=rows_of(world[world.kind != "forecast"].tail(RECENT_YEARS)),
        growth=fan(world, "World CO2 growth", growth_unit, factor=100, lines=boundaries),
        emissions=fan(_tonnes(world), "World CO2 emissions from energy", "million tonnes a year"),
        record_tonnes=world.mt_q50[world.kind == "observed"].max(),
        drivers=[row for row in drivers if row["series"] == "World"],
        countries=_countries(view.table("warning_countries.csv"), levels, drivers),
        paper=rows_of(view.optional_table("warning_papers.csv")),
        leads=view.leads(headline.last_observed, "World"),
    )
    card = view.render(HERE / "card.html", world=headline.levels, tiers=tiers.NAMES)
    return Section("Emissions-growth warning level", body, card)


def _tonnes(levels: pd.DataFrame) -> pd.DataFrame:
    bands = {"q05": levels.mt_q05, "q25": np.nan, "q50": levels.mt_q50, "q75": np.nan, "q95": levels.mt_q95}
    return levels[["series", "year", "kind"]].assign(**bands).dropna(subset="q50")


def _countries(countries: pd.DataFrame, levels: pd.DataFrame, drivers: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Largest first, each with its decade and the fuel that drives it."""
    decades = {series: rows_of(rows) for series, rows in levels[levels.kind == "forecast"].groupby("series")}
    main_fuels = {row["series"]: row["fuel"] for row in reversed(drivers) if row["is_driver"]}
    countries = countries[countries.series != "World"].sort_values("megatonnes", ascending=False).fillna({"note": ""})
    return [
        row | {"years": decades.get(row["series"]), "driver": main_fuels.get(row["series"], "")}
        for row in rows_of(countries)
    ]
