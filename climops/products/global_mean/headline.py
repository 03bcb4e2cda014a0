"""The global mean's main figures, in °C above 1850-1900."""

from climops.core.outlook import Headline
from climops.core.records import Record, unless_none


class Bands(Record):
    mean: float
    q05: float
    q25: float
    q50: float
    q75: float
    q95: float


class YearOfWarming(Record):
    year: int
    warming: float


class Crossing(Record):
    """Quantiles of the year in which the 20-year mean first passes `above`. None is after the year `known_to`.

    `scenario` is None if CO2 is taken to keep to its trend.
    """

    above: float
    known_to: int
    q05: int | None
    q50: int | None
    q95: int | None
    scenario: str | None = unless_none()


class EmissionsHeadline(Headline):
    """That of a product which works out crossing years from emissions."""

    crossings: list[Crossing]


class GlobalHeadline(Headline):
    """The figures.

    Attributes:
        offset: Warming less GISTEMP's anomaly.
        first_year: The decade's first year.
        record_odds: For each year of the decade, that it beats all before it.
        record: The warmest year observed.
        crossings: The outlook's one answer: the scenarios' if it has those, and else `crossings_on_trend`.
        century: The end of the warning paper's extrapolation.
    """

    offset: float
    first_year: Bands
    record_odds: list[float]
    decade_mean: Bands
    record: YearOfWarming
    crossings: list[Crossing]
    crossings_on_trend: list[Crossing] = []
    century: YearOfWarming | None = unless_none()
