"""The registry of products. Nothing outside a product's folder knows its name."""

from typing import Any

from climops.products.cities import Cities
from climops.products.global_mean import GlobalMean
from climops.products.grid import GridMaps
from climops.products.heat import Heat
from climops.products.product import Product
from climops.products.scenarios import Scenarios
from climops.products.warning import WarningLevels

_ALL: tuple[Product[Any], ...] = (WarningLevels(), GlobalMean(), Cities(), Heat(), GridMaps(), Scenarios())

PRODUCTS = {product.name: product for product in _ALL}
