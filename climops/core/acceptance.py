"""An operator's decision to use data that was held back or quarantined."""

from typing import NamedTuple

from climops.core.records import Record, unless_none


class Value(NamedTuple):
    """One row of a tidy table. `value` is None where the provider has withdrawn it."""

    series: str
    variable: str
    step: int
    period: int
    value: float | None


class Acceptance(Record):
    """It covers the values that the operator saw, and no later ones.

    Attributes:
        what: A period, `all`, or `release` and its id.
        values: What it covers. None in an acceptance of store format 1, until a run binds it.
        replaced: The last good values that stood in until then. They do so again if it is revoked.
        revoked: When, by whom and why.
    """

    source: str
    what: str
    series: str | None = unless_none()
    reason: str
    who: str
    at: str
    values: list[Value] | None = None
    replaced: list[Value] = []
    revoked: str | None = unless_none()

    @property
    def label(self) -> str:
        return f"{self.what} of {self.series}" if self.series else self.what
