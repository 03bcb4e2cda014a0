"""The cities' main figures."""

from climops.core.outlook import Headline


class CitiesHeadline(Headline):
    count: int  # of the cities that have a forecast
