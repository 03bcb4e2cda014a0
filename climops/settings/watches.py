"""The kinds of watch. A watch is a condition that a user wants a message about."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

EVERY_CITY = "*"

Odds = Annotated[float, Field(gt=0, lt=1)]


class _Watch(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class TemperatureWatch(_Watch):
    """Without a `city`, it watches global warming since 1850-1900."""

    city: str | None = None
    variable: Literal["tmean", "tmin", "tmax"] = "tmean"


class YearAboveWatch(TemperatureWatch):
    """The odds of a year above `above` °C pass `odds`."""

    event: Literal["year_above"] = "year_above"
    above: float
    odds: Odds = 0.5


class RecordYearWatch(TemperatureWatch):
    """The odds that a year beats all before it pass `odds`."""

    event: Literal["record_year"] = "record_year"
    odds: Odds = 0.5


class NewRecordWatch(TemperatureWatch):
    """A newly observed year is the warmest."""

    event: Literal["new_record"] = "new_record"


class Level3JumpWatch(_Watch):
    """The odds of level 3 rise by `odds` while the level stands still, for the world or a listed country."""

    event: Literal["level3_jump"] = "level3_jump"
    odds: Odds = 0.5


Watch = Annotated[YearAboveWatch | RecordYearWatch | NewRecordWatch | Level3JumpWatch, Field(discriminator="event")]

DEFAULT_WATCHES: tuple[Watch, ...] = (
    YearAboveWatch(above=1.5),
    RecordYearWatch(),
    RecordYearWatch(city=EVERY_CITY),
    NewRecordWatch(),
    Level3JumpWatch(odds=0.15),
)
