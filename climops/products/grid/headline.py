"""The grid in brief."""

from climops.core.outlook import Headline
from climops.core.records import stored_as


class GridHeadline(Headline):
    """Months are labels, such as `2027-01`.

    Attributes:
        months: The first and last month that is forecast.
        normal: The first and last month of the normal.
        cells: How many have a forecast.
        description: Where the data comes from.
        drifted: For a model that lost physical sense, the month from which it is left out.
        holds_anomalies: Whether its values are departures from a base period, and not temperatures.
    """

    months: tuple[str, str]
    normal: tuple[str, str]
    cells: int
    description: str = stored_as("origin")
    drifted: dict[str, str]
    holds_anomalies: bool = False
