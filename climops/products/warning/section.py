"""The warning levels' part of the report."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from climops.core.tiers import Scale
from climops.core.wording import percent
from climops.products.warning import scorecard
from climops.products.warning.headline import WarningHeadline
from climops.products.warning.tables import LEVELS_FILE, SPANS_FILE
from climops.report.explorer import Explorer, Measure, as_percent
from climops.report.section import ProductView, Section, rows_of

HERE = Path(__file__).parent
LARGEST_SHOWN = 8
# What a product that is carried forward from 0.2.0 or before lacks.
NEWER_COLUMNS = {"p_falling": np.nan, "p_peaked": np.nan, "basis": "", "members": "", "source": "eia"}
ODDS_HEADINGS = {
    "p_low": "Odds of level 1",
    "p_medium": "Of level 2",
    "p_high": "Of level 3",
    "p_falling": "Of falling",
    "p_peaked": "Of having peaked",
}

Rows = list[dict[str, Any]]


def measures(scale: Scale) -> dict[str, Measure]:
    boundaries = {"Level 2 begins": 100 * scale.low, "level 3 begins": 100 * scale.high}
    return {
        "growth": Measure("CO2 growth", "% a year", 1, 100, boundaries),
        "tonnes": Measure("CO2 emissions from energy", "million tonnes", 1),
    }


def draw(view: ProductView, headline: WarningHeadline) -> Section:
    levels, spans = _table(view, LEVELS_FILE), _table(view, SPANS_FILE)
    drivers = _table(view, "warning_drivers.csv")
    world = levels[levels.series == "World"]
    countries = _countries(_table(view, "warning_countries.csv"), spans, drivers)
    macros = (HERE / "levels.html").read_text(encoding="utf-8")
    body = view.render(
        macros + (HERE / "section.html").read_text(encoding="utf-8"),
        headline=headline,
        spans=rows_of(spans[spans.series == "World"]),
        world=rows_of(world[world.kind == "forecast"]),
        explorer=_explorer(levels, countries, headline.scale),
        record=rows_of(world[world.kind == "observed"].nlargest(1, "mt_q50"))[0],
        drivers=rows_of(drivers[drivers.series == "World"]),
        largest=[row for row in countries[1:] if row["spans"]][:LARGEST_SHOWN],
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


def _explorer(levels: pd.DataFrame, countries: Rows, scale: Scale) -> Explorer:
    odds = {name: as_percent(levels[name].where(levels.kind != "observed")) for name in ODDS_HEADINGS}
    basis = levels.basis.fillna("").str.partition(": ")[2]
    growth = levels.assign(variable="growth", level=levels.level.astype(str), basis=basis, **odds)
    bands = {"q05": levels.mt_q05, "q50": levels.mt_q50, "q95": levels.mt_q95}
    tonnes = levels[["series", "year", "kind"]].assign(variable="tonnes", **bands)
    shown = measures(scale)
    return Explorer(
        "warning-by-country",
        "Country or group",
        pd.concat([growth, tonnes], ignore_index=True),
        shown,
        about={(row["series"], name): _about(row) for row in countries for name in shown},
        titles={row["series"]: row["title"] for row in countries},
        columns={"level": "Level", **ODDS_HEADINGS, "basis": "Rests on"},
    )


def _about(country: dict[str, Any]) -> str:
    parts = [
        f"{span['first_year']}–{span['last_year']}: level {span['level']}, at {span['q50']:+z.1%} a year, with odds of "
        f"{percent(span['p_low'])}, {percent(span['p_medium'])} and {percent(span['p_high'])} for levels 1, 2 and 3"
        for span in country["spans"]
    ]
    if driver := country["driver"]:
        parts.append(f"In {driver['year']}, {driver['fuel']} added most to its growth")
    parts += [country["members"] and f"Its members are {country['members']}", country["note"]]
    return " ".join(f"{part}." for part in parts if part)


def _countries(countries: pd.DataFrame, spans: pd.DataFrame, drivers: pd.DataFrame) -> Rows:
    """The world, and then the largest first. Each has its `title`, its two five-year `spans`, and its `driver`."""
    spans_of: dict[str, Rows] = {}
    for row in rows_of(spans):
        spans_of.setdefault(row["series"], []).append(row)
    main_fuels = {row["series"]: row for row in reversed(rows_of(drivers)) if row["is_driver"]}
    size = countries.megatonnes.mask(countries.series == "World", np.inf)
    countries = countries.iloc[np.argsort(-size.fillna(0), kind="stable")].fillna({"note": "", "members": ""})
    titles = countries["name"].where(
        countries["name"] == countries.series, countries["name"] + " (" + countries.series + ")"
    )
    return [
        row | {"title": title, "spans": spans_of.get(row["series"], [])[:2], "driver": main_fuels.get(row["series"])}
        for title, row in zip(titles, rows_of(countries), strict=True)
    ]
