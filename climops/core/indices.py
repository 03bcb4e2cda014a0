"""What each heat index means. `core/readings.py` has their arithmetic."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

HOT_DAYS, HOT_PERCENTILE = "hot_days", 95
DEGREE_DAY_BASE = 18


class Measure(Enum):
    DAYS_ABOVE = auto()
    DAYS_BELOW = auto()
    DEGREES_ABOVE = auto()
    DEGREES_BELOW = auto()
    HIGHEST = auto()
    SEASON = auto()


@dataclass(frozen=True)
class Index:
    """One figure for each calendar year of a place's temperatures.

    Attributes:
        name: As the files and watches give it.
        temperature: `tmin`, `tmean` or `tmax`.
        threshold: In °C. Comparisons with it are strict. A count without one uses the place's own percentile.
        last_month: Of a season's three, where January's number is 1.
    """

    name: str
    title: str
    temperature: str
    measure: Measure
    threshold: float | None = None
    last_month: int = 0

    @property
    def needs_days(self) -> bool:
        return self.measure is not Measure.SEASON

    @property
    def is_count(self) -> bool:
        return self.measure in (Measure.DAYS_ABOVE, Measure.DAYS_BELOW)

    @property
    def is_sum(self) -> bool:
        """Whether each day adds to it."""
        return self.measure not in (Measure.HIGHEST, Measure.SEASON)

    @property
    def rises_with_warmth(self) -> bool:
        return self.measure not in (Measure.DAYS_BELOW, Measure.DEGREES_BELOW)

    @property
    def unit(self) -> str:
        if self.is_count:
            return "days"
        return "degree days" if self.is_sum else "°C"


def days_above(degrees: float) -> Index:
    return Index(f"days_above_{degrees:zg}", f"Days above {degrees:zg} °C", "tmax", Measure.DAYS_ABOVE, degrees)


def nights_above(degrees: float, name: str = "") -> Index:
    name = name or f"nights_above_{degrees:zg}"
    return Index(name, f"Nights above {degrees:zg} °C", "tmin", Measure.DAYS_ABOVE, degrees)


def nights_below(degrees: float, name: str = "") -> Index:
    name = name or f"nights_below_{degrees:zg}"
    return Index(name, f"Nights below {degrees:zg} °C", "tmin", Measure.DAYS_BELOW, degrees)


def cooling(base: float, name: str = "") -> Index:
    name = name or f"cooling_degree_days_{base:zg}"
    return Index(name, f"Cooling degree days from {base:zg} °C", "tmean", Measure.DEGREES_ABOVE, base)


def heating(base: float, name: str = "") -> Index:
    name = name or f"heating_degree_days_{base:zg}"
    return Index(name, f"Heating degree days from {base:zg} °C", "tmean", Measure.DEGREES_BELOW, base)


STANDARD_INDICES = (
    Index(HOT_DAYS, "Hot days", "tmax", Measure.DAYS_ABOVE),
    days_above(30),
    days_above(35),
    Index("hottest_day", "The hottest day", "tmax", Measure.HIGHEST),
    nights_above(20, "tropical_nights"),
    nights_below(0, "frost_days"),
    cooling(DEGREE_DAY_BASE, "cooling_degree_days"),
    heating(DEGREE_DAY_BASE, "heating_degree_days"),
    Index("tmean_djf", "Mean of December to February", "tmean", Measure.SEASON, last_month=2),
    Index("tmean_mam", "Mean of March to May", "tmean", Measure.SEASON, last_month=5),
    Index("tmean_jja", "Mean of June to August", "tmean", Measure.SEASON, last_month=8),
    Index("tmean_son", "Mean of September to November", "tmean", Measure.SEASON, last_month=11),
)


def with_standard(more: Iterable[Index]) -> dict[str, Index]:
    """By name, the standard ones first."""
    return {index.name: index for index in (*STANDARD_INDICES, *more)}
