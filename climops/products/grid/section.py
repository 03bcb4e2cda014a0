"""The grid's part of the report."""

from collections.abc import Iterator
from pathlib import Path

import xarray as xr

from climops.core.wording import year_spans
from climops.products.grid.headline import GridHeadline
from climops.products.grid.outlook_files import MAPS_FILE, REGIONAL_SKILL_FILE, REGIONS_FILE
from climops.products.grid.record import SPANS
from climops.report.atlas import Atlas, Layer
from climops.report.explorer import Explorer, Measure
from climops.report.section import ProductView, Section, rows_of
from climops.sources.providers.cities.places import large_towns

MEASURES = {"anomaly": Measure("Annual mean temperature", "°C above the normal")}


def draw(view: ProductView, headline: GridHeadline) -> Section:
    data = xr.load_dataset(view.outlook.folder / MAPS_FILE)
    about = {
        (row["series"], "anomaly"): f"In {row['n']} hindcasts, the 90% range held {row['coverage']:.0%} of this "
        f"region's years, and the error was {abs(row['skill']):.0%} {'less' if row['skill'] > 0 else 'more'} than "
        "the normal's."
        for row in rows_of(view.optional_table(REGIONAL_SKILL_FILE))
    }
    body = view.render(
        Path(__file__).with_name("section.html"),
        headline=headline,
        atlas=Atlas("maps", list(_layers(data, view.record.provenance.decade)), large_towns()),
        regions=Explorer("grid-by-region", "Region", view.table(REGIONS_FILE), MEASURES, about),
    )
    return Section("Maps", body)


def _layers(data: xr.Dataset, decade: range) -> Iterator[Layer]:
    """A map that is absent or empty is left out."""
    at_hand = {name: values for name, values in data.items() if values.count()}
    for name, length in (*SPANS.items(), ("change", len(decade))):
        years = year_spans(decade[:length]).replace("-", "–")
        if name in at_hand:
            yield Layer(f"Temperature in {years}", "°C above the normal", data[name])
        if f"{name}_odds" in at_hand:
            yield Layer(f"Odds that {years} is above the normal", "%", 100 * data[f"{name}_odds"], 1, (0, 100))
        if f"{name}_skill" in at_hand:
            yield Layer(
                f"Skill for {length}-year means", "% less error than the normal", 100 * data[f"{name}_skill"], 0
            )
    if "skill" in at_hand:
        yield Layer("Skill for months 1–12", "% less error than the normal", 100 * data.skill, 0)
