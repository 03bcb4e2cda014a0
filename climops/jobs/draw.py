"""Drawing an outlook's report from its files."""

from itertools import islice

import pandas as pd

from climops.core.outlook import Outlook
from climops.core.versions import page_version
from climops.jobs import history
from climops.products import PRODUCTS
from climops.report import page
from climops.report.section import ProductView
from climops.store import outlook_index, outlooks
from climops.store.home import Home

MOST_ISSUES, MOST_BYTES = 24, 6 * 10**6  # of a product's earlier tables, which are read to chart how it has moved


def is_drawn(home: Home, outlook: Outlook) -> bool:
    """By today's code and templates."""
    return outlook.report.exists() and outlook_index.get(home, outlook.record.id).page == page_version()


def draw(home: Home, outlook: Outlook) -> None:
    parts = []
    for name, record in outlook.record.products.items():
        product = PRODUCTS[name]
        measures = product.measures(outlook.folder, record)
        view = ProductView(outlook, name, product.title, product.unit, product.models, measures)
        issues = _issues(home, outlook, name) if measures else []
        parts.append(page.Part(view, product.section(view, product.headline_of(record)), issues))
    titles = {name: product.title for name, product in PRODUCTS.items()}
    main_sources = {source for product in PRODUCTS.values() for source in product.needs}
    outlooks.replace_report(home, outlook, page.draw(outlook.record, parts, titles, main_sources))
    outlook_index.set_page(home, outlook.record.id, page_version())


def _issues(home: Home, outlook: Outlook, name: str) -> list[pd.DataFrame]:
    """The product's figures in its newest outlooks, oldest first, if there are two or more."""
    size = (outlook.folder / PRODUCTS[name].main_file).stat().st_size
    issues = list(islice(history.issues(home, name), min(MOST_ISSUES, MOST_BYTES // size)))
    intact = [each for each in issues if outlooks.is_intact(home, each, [PRODUCTS[name].main_file])]
    return [history.figures(each, name) for each in reversed(intact)] if len(intact) > 1 else []
