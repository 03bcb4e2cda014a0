"""The base of every typed record that is stored or published as JSON."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from climops.core.periods import Month

StoredMonth = Annotated[int, AfterValidator(Month)]


class Record(BaseModel):
    """Immutable. NaN is written as null, so a figure that can be missing is declared `float | None`."""

    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True, defer_build=True)


def unless_none() -> Any:
    """An optional field that is left out of the JSON when it is None."""
    return Field(default=None, exclude_if=lambda value: value is None)


def stored_as(key: str) -> Any:
    """A field whose key in the JSON, which users' programs read, is not its name in the code."""
    return Field(validation_alias=key, serialization_alias=key)
