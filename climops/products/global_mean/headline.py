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
    """Quantiles of the year in which the 20-year mean first passes `above`. None is after the year `known_to`."""

    above: float
    known_to: int
    q05: int | None
    q50: int | None
    q95: int | None


class GlobalHeadline(Headline):
    """The figures.

    Attributes:
        offset: Warming less GISTEMP's anomaly.
        first_year: The decade's first year.
        record_odds: For each year of the decade, that it beats all before it.
        record: The warmest year observed.
        century: The end of the warning paper's extrapolation.
    """

    offset: float
    first_year: Bands
    record_odds: list[float]
    decade_mean: Bands
    record: YearOfWarming
    crossings: list[Crossing]
    century: YearOfWarming | None = unless_none()
