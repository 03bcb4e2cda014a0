"""The grid's part of the report."""

from pathlib import Path
from typing import NamedTuple

import xarray as xr

from climops.core.wording import year_spans
from climops.products.grid.headline import GridHeadline
from climops.products.grid.outlook_files import MAPS_FILE, REGIONAL_SKILL_FILE, REGIONS_FILE
from climops.products.grid.record import SPANS
from climops.report.fan import fan
from climops.report.section import ProductView, Section, rows_of


class Map(NamedTuple):
    caption: str
    image: str


def draw(view: ProductView, headline: GridHeadline) -> Section:
    regions = view.table(REGIONS_FILE).groupby("series", sort=False)
    body = view.render(
        Path(__file__).with_name("section.html"),
        headline=headline,
        periods=_maps(xr.load_dataset(view.outlook.folder / MAPS_FILE), view.record.provenance.decade),
        regions=[fan(rows, str(name), "°C above the normal") for name, rows in regions],
        regional_skill={row["series"]: row for row in rows_of(view.optional_table(REGIONAL_SKILL_FILE))},
    )
    return Section("Maps", body)


def _maps(data: xr.Dataset, decade: range) -> dict[str, list[Map]]:
    """By the years that they are about. A map that is absent or empty is left out."""
    from climops.report import maps  # Matplotlib is slow to load

    periods = {}
    for name, length in (*SPANS.items(), ("change", len(decade))):
        years = year_spans(decade[:length]).replace("-", "–")
        kinds = {
            name: (f"Temperature in {years}, °C above the normal", maps.ANOMALY),
            f"{name}_odds": (f"Odds that the temperature in {years} is above the normal", maps.ODDS),
            f"{name}_skill": (
                "Skill: the share of the normal's error that hindcasts of such means removed",
                maps.SKILL,
            ),
        }
        periods[years] = [
            Map(caption, maps.data_uri(maps.draw(data[variable], key)))
            for variable, (caption, key) in kinds.items()
            if variable in data and data[variable].count()
        ]
    return {years: shown for years, shown in periods.items() if shown}
