"""`report.html`."""

from datetime import date
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from climops.core import tiers
from climops.core.csv_files import read_csv
from climops.core.periods import december, month_of
from climops.core.wording import percent, year_spans
from climops.models import MODELS
from climops.products import PRODUCTS
from climops.report.fan import fan
from climops.store.outlooks import Outlook

CITIES_CHARTED = 60
CITIES_LISTED = 2000
VARIABLES = {"tmean": "mean", "tmin": "minimum", "tmax": "maximum"}


def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("climops.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "spans": year_spans, "figure": _figure}
    environment.globals |= {"MODELS": MODELS, "PRODUCTS": PRODUCTS, "TIERS": tiers.NAMES, "VARIABLES": VARIABLES}
    return environment


def write(outlook: Outlook) -> None:
    record = outlook.record
    tables = {path.stem: read_csv(path) for path in outlook.folder.glob("*.csv") if not path.stem.endswith("_skill")}
    sections = {name: SECTIONS[name](outlook, tables) for name in record["products"]}
    ages = {
        name: _age(source["newest"], record["as_of"]) for name, source in record["sources"].items() if source["newest"]
    }
    html = templates().get_template("page.html").render(**record, sections=sections, ages=ages)
    (outlook.folder / "report.html").write_text(html, encoding="utf-8")


def _figure(value: float | None, spec: str = ".2f") -> str:
    return "–" if value is None or pd.isna(value) else format(value, spec).replace("-", "−")


def _age(newest: str, as_of: str) -> str:
    end = december(int(newest)) if len(newest) == 4 else month_of(date.fromisoformat(f"{newest}-01"))
    months = month_of(date.fromisoformat(as_of)) - end - 1
    return (
        "under a month"
        if months < 1
        else f"{months} month{'s' * (months > 1)}"
        if months < 24
        else f"{months // 12} years"
    )


def _records(table: pd.DataFrame | None) -> list[dict[str, Any]]:
    return [] if table is None else table.to_dict("records")


def _leads(outlook: Outlook, name: str, last_observed: int, group: str) -> dict[str, Any]:
    """The leads really issued, those that no hindcast has verified, and the skill at the rest."""
    first, last = (year - last_observed for year in outlook.record["decade"])
    rows = [
        row
        for row in outlook.record["products"][name]["skill"]["leads"]
        if row["group"] == group and first <= row["lead"] <= last
    ]
    skilled = [row for row in rows if row["skill"] is not None]
    return {
        "first": first,
        "last": last,
        "unverified": sorted(set(range(first, last + 1)) - {row["lead"] for row in rows}),
        "skill": np.average([row["skill"] for row in skilled], weights=[row["n"] for row in skilled])
        if skilled
        else None,
    }


def _warning(outlook: Outlook, tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    headline = outlook.record["products"]["warning"]["headline"]
    levels, scale = tables["warning_levels"], headline["scale"]
    world, ahead = levels[levels.series == "World"], levels[levels.kind == "forecast"]
    tonnes = (
        world[["series", "year", "kind"]]
        .assign(q05=world.mt_q05, q25=np.nan, q50=world.mt_q50, q75=np.nan, q95=world.mt_q95)
        .dropna(subset="q50")
    )
    drivers = tables.get("warning_drivers", pd.DataFrame(columns=["series", "is_driver", "fuel"]))
    main = drivers[drivers.is_driver.astype(bool)].drop_duplicates("series").set_index("series").fuel
    years = {name: _records(rows) for name, rows in ahead.groupby("series")}
    countries = (
        tables["warning_countries"]
        .query("series != 'World'")
        .sort_values("megatonnes", ascending=False)
        .fillna({"note": ""})
    )
    return {
        "world": years["World"],
        "recent": _records(world[world.kind != "forecast"].tail(6)),
        "growth": fan(
            world,
            "World CO2 growth",
            "% a year; levels 2 and 3 begin at the dotted lines",
            factor=100,
            lines={"2": 100 * scale["low"], "3": 100 * scale["high"]},
        ),
        "emissions": fan(tonnes, "World CO2 emissions from energy", "million tonnes a year"),
        "record_tonnes": world.mt_q50[world.kind == "observed"].max(),
        "drivers": _records(drivers[drivers.series == "World"]),
        "countries": [
            row | {"years": years.get(row["series"]), "driver": main.get(row["series"], "")}
            for row in _records(countries)
        ],
        "paper": _records(tables.get("warning_papers")),
        "leads": _leads(outlook, "warning", headline["last_observed"], "World"),
    }


def _global(outlook: Outlook, tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    rows, odds = tables["global"].query("variable == 'warming'"), tables["global_odds"]
    yearly = odds[odds.first_year == odds.last_year]
    return {
        "chart": fan(rows, "Global warming", "°C above 1850–1900", lines={"1.5 °C": 1.5, "2 °C": 2.0}),
        "years": [
            row | {"odds": _records(yearly[yearly.first_year == row["year"]])}
            for row in _records(rows[rows.year >= yearly.first_year.min()])
        ],
        "papers": _papers(tables.get("global_papers"), rows),
        "five_years": _records(odds[odds.first_year < odds.last_year]),
        "leads": _leads(outlook, "global", rows.year[rows.kind == "observed"].max(), "World"),
    }


def _cities(outlook: Outlook, tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    summary = tables["cities_decade"].fillna({"note": ""})
    names = summary.series[summary["mean"].notna()].unique()[:CITIES_CHARTED]
    rows, odds = (tables[name][tables[name].series.isin(names)] for name in ("cities", "cities_odds"))
    five = odds[odds.event == "any_record"].set_index(["series", "variable"]).odds
    series = rows.groupby(["series", "variable"])
    charted: dict[str, list[dict[str, Any]]] = {name: [] for name in names}
    for row in _records(
        summary[summary.series.isin(names) & summary["mean"].notna()].sort_values(
            "variable", key=lambda v: v.map(list(VARIABLES).index)
        )
    ):
        key = row["series"], row["variable"]
        title = f"{row['series']}: annual mean of the daily {VARIABLES[row['variable']]}"
        chart = fan(series.get_group(key), title, "°C", lines={"1991–2020": row["normal"]})
        charted[row["series"]].append(row | {"chart": chart, "record_odds": five[key]})
    listed = summary.sort_values(
        ["series", "variable"], key=lambda c: c != "tmean" if c.name == "variable" else c
    ).drop_duplicates("series")
    answers = tables.get("cities_papers")
    paper = {} if answers is None else answers.groupby(["series", "variable"])["mean"].mean().to_dict()
    return {"paper": paper, "charted": charted, "listed": _records(listed.head(CITIES_LISTED)), "count": len(listed)}


def _papers(answers: pd.DataFrame | None, published: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    if answers is None:
        return {}
    both = pd.concat([published[published.kind == "forecast"].assign(model="published"), answers])
    return {str(name): _records(rows) for name, rows in both.groupby("model", sort=False)}


def _grid(outlook: Outlook, tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    import xarray as xr

    from climops.report import maps

    with xr.open_dataset(outlook.folder / "grid_maps.nc") as data:
        change = maps.data_uri(maps.draw(data.change, "°C", "RdBu_r"))
        skill = (
            maps.data_uri(maps.draw(100 * data.skill, "% of the error removed", "PuOr"))
            if data.skill.notnull().any()
            else None
        )
    regions = tables["grid_regions"].groupby("series", sort=False)
    return {
        "change": change,
        "skill": skill,
        "regions": [fan(rows, str(name), "°C above the normal") for name, rows in regions],
    }


SECTIONS = {"warning": _warning, "global": _global, "cities": _cities, "grid": _grid}
