"""The kinds of watch. A watch is a condition that a user wants a message about."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from climops.core.ssps import CURRENT, LAST_SCENARIO_YEAR, SCENARIOS

EVERY_CITY = "*"
TEMPERATURES = ("tmean", "tmin", "tmax")

Odds = Annotated[float, Field(gt=0, lt=1)]


class _Watch(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class TemperatureWatch(_Watch):
    """Without a `city`, it watches global warming since 1850-1900. `variable` is a temperature or a heat index."""

    city: str | None = None
    variable: str = "tmean"

    @model_validator(mode="after")
    def _has_a_city_for_heat(self) -> Self:
        if not self.city and self.variable not in TEMPERATURES:
            raise ValueError(f'a watch on {self.variable} needs a city, or "{EVERY_CITY}" for all')
        return self


class OddsWatch(TemperatureWatch):
    """The odds of an event pass `odds`."""

    event: str
    odds: Odds = 0.5

    @property
    def length(self) -> int:
        """Of the event, in years."""
        return 1


class SpanWatch(OddsWatch):
    """Its event is about the decade's first `years`."""

    years: Literal[5, 10] = 5

    @property
    def length(self) -> int:
        return self.years


class ThresholdWatch(OddsWatch):
    above: float


class YearAboveWatch(ThresholdWatch):
    """A year is above `above`."""

    event: Literal["year_above"] = "year_above"


class SpanAboveWatch(ThresholdWatch, SpanWatch):
    """Any of the years, or their mean, is above `above`."""

    event: Literal["any_year_above", "mean_above"]


class RecordYearWatch(OddsWatch):
    """A year beats all before it."""

    event: Literal["record_year"] = "record_year"


class AnyRecordWatch(SpanWatch):
    """Any of the years beats all before it."""

    event: Literal["any_record"]


class NewRecordWatch(TemperatureWatch):
    """A newly observed year is the highest."""

    event: Literal["new_record"] = "new_record"


class Level3JumpWatch(_Watch):
    """The odds of level 3 rise by `odds` while the level stands still, for the world or a listed country."""

    event: Literal["level3_jump"] = "level3_jump"
    odds: Odds = 0.5


class PassedByWatch(_Watch):
    """The odds that the 20-year mean of global warming passes `above` by `year`, under a scenario, pass `odds`."""

    event: Literal["passed_by"] = "passed_by"
    above: float = Field(2.0, gt=0, le=10)
    year: int = Field(ge=2000, le=LAST_SCENARIO_YEAR)
    scenario: str = CURRENT
    odds: Odds = 0.5

    @field_validator("scenario")
    @classmethod
    def _is_known(cls, scenario: str) -> str:
        if scenario not in SCENARIOS:
            raise ValueError(f"there is no scenario {scenario!r}. Use one of {', '.join(SCENARIOS)}")
        return scenario


AnyOddsWatch = YearAboveWatch | SpanAboveWatch | RecordYearWatch | AnyRecordWatch
Watch = Annotated[AnyOddsWatch | NewRecordWatch | Level3JumpWatch | PassedByWatch, Field(discriminator="event")]

DEFAULT_WATCHES: tuple[Watch, ...] = (
    YearAboveWatch(above=1.5),
    RecordYearWatch(),
    RecordYearWatch(city=EVERY_CITY),
    NewRecordWatch(),
    Level3JumpWatch(odds=0.15),
)
