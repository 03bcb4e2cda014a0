"""The registry of sources."""

from climops.sources.providers import berkeley, cities, co2, eia, enso, gistemp, grid, prodes

SOURCES = {module.SOURCE.name: module.SOURCE for module in (gistemp, eia, enso, co2, cities, grid, berkeley, prodes)}
