"""Rules of the layout that the import checker cannot see."""

import re

import pytest

from climops.products import PRODUCTS
from climops.products.shared.blended import BlendedProduct
from climops.sources import SOURCES
from tests.helpers import ROOT


def files_matching(pattern, *, outside):
    files = (path for package in ("climops", "flows") for path in (ROOT / package).rglob("*.py"))
    names = {path.relative_to(ROOT).as_posix(): path for path in files}
    return [
        name for name, path in names.items() if not name.startswith(outside) and re.search(pattern, path.read_text())
    ]


def test_all_sql_is_in_the_store():
    assert files_matching(r"\b(SELECT|INSERT|UPDATE|DELETE|PRAGMA) |home\.rows\(", outside="climops/store/") == []


def test_all_calendar_arithmetic_is_in_one_module():
    assert files_matching(r"\b12 \* (?!HOUR)|(\*|//|%) 12\b", outside="climops/core/periods.py") == []


@pytest.mark.parametrize("product", PRODUCTS.values(), ids=PRODUCTS)
def test_a_product_names_known_sources_and_a_baseline_that_it_runs(product):
    assert set(product.days_of) <= set(product.sources) <= set(SOURCES)
    if isinstance(product, BlendedProduct):
        assert product.spec.baseline in {model.name for model in product.spec.cheap_members()}


def test_a_product_comes_after_those_that_it_builds_on():
    names = list(PRODUCTS)
    for position, name in enumerate(names):
        assert set(PRODUCTS[name].parents) <= set(names[:position])
