"""The scenarios' main figures, in °C above 1850-1900."""

from climops.core.records import Record
from climops.products.global_mean.headline import Bands, Crossing, EmissionsHeadline


class Scenario(Record):
    """`warming` is by year."""

    warming: dict[int, Bands]
    crossings: list[Crossing]


class ScenariosHeadline(EmissionsHeadline):
    """`crossings` are those of the current path."""

    scenarios: dict[str, Scenario]
