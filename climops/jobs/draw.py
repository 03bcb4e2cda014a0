"""Drawing an outlook's report from its files."""

from climops.core.outlook import Outlook
from climops.core.versions import page_version
from climops.products import PRODUCTS
from climops.report import page
from climops.report.section import ProductView
from climops.store import outlook_index, outlooks
from climops.store.home import Home


def is_drawn(home: Home, outlook: Outlook) -> bool:
    """By today's code and templates."""
    return outlook.report.exists() and outlook_index.get(home, outlook.record.id).page == page_version()


def draw(home: Home, outlook: Outlook) -> None:
    sections = []
    for name, record in outlook.record.products.items():
        product = PRODUCTS[name]
        view = ProductView(outlook, name, product.title, product.unit, product.models)
        sections.append((view, product.section(view, product.headline_of(record))))
    titles = {name: product.title for name, product in PRODUCTS.items()}
    main_sources = {source for product in PRODUCTS.values() for source in product.needs}
    outlooks.replace_report(home, outlook, page.draw(outlook.record, sections, titles, main_sources))
    outlook_index.set_page(home, outlook.record.id, page_version())
