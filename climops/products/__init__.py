"""The registry of products."""

from climops.products import cities, global_mean, grid, warning

PRODUCTS = {module.PRODUCT.name: module.PRODUCT for module in (warning, global_mean, cities, grid)}
