"""`report.html`: the first screen, the products' sections, the track record and the state of the data."""

import html
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import NamedTuple

import pandas as pd

from climops.core.outlook import RECORD_FILE, OutlookRecord
from climops.core.periods import MONTHS_A_YEAR, Month
from climops.core.source_state import TROUBLE
from climops.report import track_record
from climops.report.citations import PAPERS
from climops.report.rendering import environment
from climops.report.section import ProductView, Section


class Part(NamedTuple):
    """One product's share of the page. `issues` are its figures in some outlooks, oldest first."""

    view: ProductView
    section: Section
    issues: Sequence[pd.DataFrame]


def draw(record: OutlookRecord, parts: Sequence[Part], titles: Mapping[str, str], main_sources: Collection[str]) -> str:
    """`titles` are those of all products, and `main_sources` are named on the first screen."""
    sources = record.sources
    changing = {name: source for name, source in sources.items() if source.newest and source.due}
    return (
        environment()
        .get_template("page.html")
        .render(
            **dict(record),
            sections=[(part.view, part.section) for part in parts],
            outcomes={part.view.name: track_record.against_outcomes(part.view) for part in parts},
            moves={part.view.title: track_record.between_outlooks(part.view, part.issues) for part in parts},
            papers=PAPERS,
            titles=titles,
            ages={name: age(source.newest, record.as_of) for name, source in sources.items() if source.newest},
            main_sources=[name for name in changing if name in main_sources],
            in_trouble=[name for name, source in sources.items() if source.state in TROUBLE or source.held_back],
        )
    )


def placeholder(record: OutlookRecord) -> str:
    """Stands in until the report is drawn. It uses no template, because a template may be what is broken."""
    names = [RECORD_FILE, *(name for product in record.products.values() for name in product.files)]
    links = "".join(f'<li><a href="{html.escape(name)}">{html.escape(name)}</a></li>' for name in names)
    title = f"{'Simulated climate' if record.simulated else 'Climate'} outlook of {record.as_of}"
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title><h1>{title}</h1>\n'
        "<p>The report could not be drawn, and the next run will try again. The figures are in these files.</p>\n"
        f"<ul>{links}</ul></html>\n"
    )


def age(newest: str, as_of: date) -> str:
    """The time since the period labelled `newest` ended, in words."""
    months = Month.last_ended(as_of) - Month.ending(newest)
    if months < 1:
        return "under a month"
    if months == 1:
        return "1 month"
    return f"{months} months" if months < 2 * MONTHS_A_YEAR else f"{months // MONTHS_A_YEAR} years"
