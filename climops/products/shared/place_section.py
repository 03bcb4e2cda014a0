"""What the sections of cities and heat have in common: odds beside each year, and sentences on each series."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from climops.core.wording import percent
from climops.report.explorer import SERIES, Explorer, Key, Measure, as_percent
from climops.report.rendering import figure
from climops.report.section import ProductView, rows_of

OWN_TABLE = "table"  # the provider of a user's own series


def of_places(view: ProductView, overview: pd.DataFrame) -> Explorer:
    """`overview` is the product's table of decade means. Its order is kept."""
    odds = view.table(f"{view.name}_odds.csv")
    rows, columns = with_yearly_odds(view.table(f"{view.name}.csv"), odds)
    place = pd.Index(overview.series.unique()).get_indexer(rows.series)
    keys = list(zip(overview.series, overview.variable, strict=True))
    return Explorer(
        f"{view.name}-by-place",
        "City",
        rows.iloc[place.argsort(kind="stable")],
        view.measures,
        about=dict(zip(keys, _sentences(view, overview, odds), strict=True)),
        normals=dict(zip(keys, overview.normal, strict=True)),
        columns=columns,
    )


def with_yearly_odds(rows: pd.DataFrame, odds: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """The rows with a column of text for each event of one year, and those columns' headings."""
    yearly = odds[odds.first_year == odds.last_year].rename(columns={"first_year": "year"})
    headings = "Odds above " + yearly.above.map("{:g}".format).astype(str)
    yearly = yearly.assign(
        heading=headings.where(yearly.above.notna(), "Odds of a record"), odds=as_percent(yearly.odds)
    )
    wide = yearly.pivot(index=[*SERIES, "year"], columns="heading", values="odds")
    return rows.join(wide, on=[*SERIES, "year"]), {name: name for name in wide}


def _sentences(view: ProductView, overview: pd.DataFrame, odds: pd.DataFrame) -> list[str]:
    five_years = odds[odds.event == "any_record"].drop_duplicates(SERIES)
    records = {(row["series"], row["variable"]): row for row in rows_of(five_years)}
    levels: dict[Key, list[dict[str, Any]]] = {}
    for row in rows_of(view.optional_table(f"{view.name}_warming_levels.csv")):
        levels.setdefault((row["series"], row["variable"]), []).append(row)
    decade, found = "–".join(map(str, view.outlook.record.decade)), []
    for row in rows_of(overview.fillna({"note": ""})):
        key, measure = (row["series"], row["variable"]), view.measures[row["variable"]]
        parts = [row["note"]]
        if pd.notna(row["mean"]):
            parts = [
                f"The mean of {decade} is forecast at {_ranged(row, measure)}",
                _normal(row, measure),
                _record(records[key], measure),
                _at_levels(levels.get(key, []), measure),
                _source(row),
                *parts,
            ]
        found.append(" ".join(f"{part}." for part in parts if part))
    return found


def _amount(value: float, measure: Measure) -> str:
    return f"{figure(value, f',.{measure.digits}f')} {measure.unit}"


def _ranged(row: Mapping[str, Any], measure: Measure) -> str:
    low, high = (figure(row[name], f",.{measure.digits}f") for name in ("q05", "q95"))
    return f"{_amount(row['q50'], measure)} ({low} to {high})"


def _normal(row: Mapping[str, Any], measure: Measure) -> str:
    if pd.isna(row["normal"]):
        return "Too few years of 1991–2020 are known for a normal"
    text = f"The normal, of 1991–2020, is {_amount(row['normal'], measure)}"
    if pd.notna(row.get("base_from")):
        base = f"{row['base_from']:.0f}–{row['base_to']:.0f}"
        text += f". A hot day here is one above {row['threshold']:.1f} °C, as 5% of the days of {base} were"
    return text


def _record(odds: Mapping[str, Any], measure: Measure) -> str:
    """An outlook of 0.2.0 or before does not name the record."""
    chance = f"The odds of a record by {odds['last_year']} are {percent(odds['odds'])}"
    if "record" not in odds:
        return chance
    return f"{chance}; it stands at {_amount(odds['record'], measure)}, in {odds['record_year']:.0f}"


def _at_levels(rows: list[dict[str, Any]], measure: Measure) -> str:
    years = "; ".join(f"at {row['warming']:g} °C, {_ranged(row, measure)}" for row in rows)
    return years and f"A year by global warming, with no track record: {years}"


def _source(row: Mapping[str, Any]) -> str:
    source = "a table of your own" if row["provider"] == OWN_TABLE else row["provider"]
    where = f", at {figure(row['lat'])}, {figure(row['lon'])}" if pd.notna(row["lat"]) else ""
    return f"The data is from {source}{where}: {row['years']:.0f} years, to {row['last_year']:.0f}"
