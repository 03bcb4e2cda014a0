"""The cities' part of the report."""

from dataclasses import replace
from pathlib import Path

from climops.products.cities.variables import WORDS
from climops.products.shared import place_section, portfolio_section
from climops.report.explorer import SERIES, Measure
from climops.report.section import ProductView, Section

MEASURES = {name: Measure(f"Annual mean of the daily {word}", "°C") for name, word in WORDS.items()}


def draw(view: ProductView) -> Section:
    cities = place_section.of_places(view, view.table("cities_decade.csv"))
    if (answers := view.optional_table("cities_papers.csv")) is not None:
        about = dict(cities.about)
        for key, mean in answers.groupby(SERIES)["mean"].mean().items():
            about[key] += f" The city paper's model gives {mean:.2f} °C for the decade."
        cities = replace(cities, about=about)
    template = Path(__file__).with_name("section.html")
    return Section("Cities", view.render(template, cities=cities, portfolios=portfolio_section.explorer(view)))
