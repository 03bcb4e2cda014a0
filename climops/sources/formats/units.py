"""Units of temperature, by the names that files give them."""

import re
from enum import Enum
from typing import Any

from climops.sources.formats.text import column_name

ZERO_CELSIUS = 273.15


class Unit(Enum):
    """Each value is how the unit is named in a message."""

    CELSIUS = "°C"
    FAHRENHEIT = "°F"
    KELVIN = "kelvin"
    TENTHS = "tenths of °C"

    def celsius(self, values: Any) -> Any:
        match self:
            case Unit.CELSIUS:
                return values
            case Unit.FAHRENHEIT:
                return (values - 32) / 1.8
            case Unit.KELVIN:
                return values - ZERO_CELSIUS
            case Unit.TENTHS:
                return values / 10


# Patterns over `column_name`s, which have no signs: "(°C)" is `c`. Tenths come first, because they end like °C.
_DEGREES = r"(?:in_)?(?:(?:deg|degrees?|o)_?)?"
SPELLINGS = {
    Unit.TENTHS: rf"(?:tenths|(?:tenths(?:_of)?|0_1)_{_DEGREES}(?:c|celsius))",
    Unit.CELSIUS: rf"{_DEGREES}(?:c|celsius|centigrade)",
    Unit.FAHRENHEIT: rf"{_DEGREES}(?:f|fahrenheit)",
    Unit.KELVIN: rf"{_DEGREES}(?:k|kelvin)",
}
IN_A_SENTENCE = r"(?i)(?:°|º|\bdeg(?:rees?)?\.?) ?[cfk]\b|celsius|fahrenheit|kelvin|tenths"


def named(written: str) -> Unit | None:
    name = column_name(written)
    return next((unit for unit, spelling in SPELLINGS.items() if re.fullmatch(spelling, name)), None)


def split_off(column: str) -> tuple[str, Unit | None]:
    """A `column_name` without the unit that it ends in, and that unit."""
    for unit, spelling in SPELLINGS.items():
        if match := re.fullmatch(rf"(.+?)_{spelling}", column):
            return match[1], unit
    return column, None


def mentioned(title: str) -> Unit | None:
    """The unit that some lines of text name, if they name just one."""
    found = {named(words) for words in re.findall(IN_A_SENTENCE, title)}
    if Unit.TENTHS in found:
        found.discard(Unit.CELSIUS)
    return found.pop() if len(found) == 1 else None
