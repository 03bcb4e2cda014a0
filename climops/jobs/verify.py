"""Scoring a home's earlier outlooks against the newest observations."""

from collections.abc import Mapping

from climops.core.outlook import Verification
from climops.jobs.make import ProductFiles
from climops.products import PRODUCTS
from climops.skill.verification import verify
from climops.store import outlooks
from climops.store.home import Home


def verify_earlier(home: Home, products: Mapping[str, ProductFiles]) -> list[Verification]:
    """One row for each earlier forecast of a product that has a year now observed."""
    earlier, found = list(outlooks.newest_first(home)), []
    for name, current in products.items():
        product = PRODUCTS[name]
        # A forecast that was carried forward counts once, in the outlook that first had it.
        first_issues = {each.record.products[name].key: each for each in earlier if name in each.record.products}
        now = product.verified_rows(current.folder) if first_issues else None
        if now is None:
            continue
        last_observed = now.year[now.kind == "observed"].max()
        for outlook in first_issues.values():
            issued = outlook.record.products[name]
            if issued.provenance.first_year > last_observed or not outlooks.is_intact(home, outlook, issued.files):
                continue
            then = product.verified_rows(outlook.folder)
            if then is not None and (outcome := verify(then, now, line_up=product.zero_can_move)):
                found.append(
                    Verification(product=name, outlook=outlook.record.id, as_of=issued.as_of, **outcome._asdict())
                )
    return found
