"""The world's warning levels in brief."""

from climops.core.outlook import Headline
from climops.core.records import Record
from climops.core.tiers import Scale
from climops.core.wording import TextTable, percent

COLUMNS = ["Level", "Growth", "Odds of 1/2/3", "Falling", "Peaked"]


class LevelFigures(Record):
    """A level and what it means. `q50` is the median growth. An outlook of 0.2.0 or before lacks the last three."""

    level: int
    p_low: float
    p_medium: float
    p_high: float
    q50: float | None = None
    p_falling: float | None = None
    p_peaked: float | None = None

    def cells(self) -> list[object]:
        """Under `COLUMNS`."""
        odds = "/".join(map(percent, (self.p_low, self.p_medium, self.p_high)))
        growth = "-" if self.q50 is None else f"{self.q50:+z.1%}"
        return [self.level, growth, odds, percent(self.p_falling), percent(self.p_peaked)]


class YearLevel(LevelFigures):
    year: int


class SpanLevel(LevelFigures):
    first_year: int
    last_year: int


class WarningHeadline(Headline):
    """The figures.

    Attributes:
        spans: For the decade's first five years, its last five, and all ten.
        levels: For each year of the decade.
        last_observed: The last year with CO2 data.
        estimated_from_fuels: The later years that have fuel data.
        paper_dropped: The fuels that the warning paper's model had to do without.
        countries: How many have a forecast.
    """

    scale: Scale
    spans: list[SpanLevel] = []
    levels: list[YearLevel]
    last_observed: int
    estimated_from_fuels: list[int]
    paper_dropped: list[str]
    countries: int

    def summary(self) -> list[str | TextTable]:
        rows = [[f"{span.first_year}-{span.last_year}", *span.cells()] for span in self.spans]
        rows += [[year.year, *year.cells()] for year in self.levels]
        title = f"World emissions-growth warning level. At level 1, CO2 is {self.scale.meaning(1)}:"
        return [title, TextTable(["Years", *COLUMNS], rows)]
