"""The heat indices' main figures."""

from climops.core.outlook import Headline


class HeatHeadline(Headline):
    count: int  # of the cities that have any forecast
    with_days: int  # of those, the ones that have more than seasons
