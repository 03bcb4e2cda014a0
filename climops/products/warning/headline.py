"""The world's warning levels in brief."""

from climops.core.outlook import Headline
from climops.core.records import Record
from climops.core.tiers import Scale


class YearLevel(Record):
    year: int
    level: int
    p_low: float
    p_medium: float
    p_high: float


class WarningHeadline(Headline):
    """The figures.

    Attributes:
        levels: For each year of the decade.
        last_observed: The last year with CO2 data.
        estimated_from_fuels: The later years that have fuel data.
        paper_dropped: The fuels that the warning paper's model had to do without.
        countries: How many have a forecast.
    """

    scale: Scale
    levels: list[YearLevel]
    last_observed: int
    estimated_from_fuels: list[int]
    paper_dropped: list[str]
    countries: int
