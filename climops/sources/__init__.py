"""The registry of sources."""

from climops.sources.providers import (
    berkeley,
    carbon_monitor,
    cities,
    co2,
    eia,
    enso,
    fair,
    gcb,
    gistemp,
    grid,
    prodes,
    weo,
)

# They are pulled in this order, so a second opinion comes before the source that it is about.
_MODULES = (gistemp, gcb, eia, weo, carbon_monitor, enso, co2, cities, grid, berkeley, prodes, fair)

SOURCES = {module.SOURCE.name: module.SOURCE for module in _MODULES}
