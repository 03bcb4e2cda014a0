"""`report.html`: the first screen, the products' sections, the track record and the state of the data."""

import html
from collections.abc import Collection, Mapping, Sequence
from datetime import date

from climops.core.outlook import RECORD_FILE, OutlookRecord
from climops.core.periods import MONTHS_A_YEAR, Month
from climops.core.source_state import TROUBLE
from climops.report.rendering import environment
from climops.report.section import ProductView, Section


def draw(
    record: OutlookRecord,
    sections: Sequence[tuple[ProductView, Section]],
    titles: Mapping[str, str],
    main_sources: Collection[str],
) -> str:
    """`titles` are those of all products, and `main_sources` are named on the first screen."""
    ages = {name: age(source.newest, record.as_of) for name, source in record.sources.items() if source.newest}
    template = environment().get_template("page.html")
    return template.render(
        **dict(record),
        sections=sections,
        titles=titles,
        ages=ages,
        main_sources=[source for name, source in record.sources.items() if name in main_sources and source.newest],
        in_trouble=[source for source in record.sources.values() if source.state in TROUBLE],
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
