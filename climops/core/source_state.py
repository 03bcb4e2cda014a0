"""How a source stands after the latest visit to it."""

from datetime import date
from typing import Any, Literal

from climops.core.records import Record

State = Literal["ok", "skipped", "waiting", "overdue", "quarantined", "failing"]
TROUBLE: tuple[State, ...] = ("quarantined", "failing", "overdue")


class HeldBack(Record):
    period: str
    reason: str


class SourceState(Record):
    """The catalogue holds one for each source that has been visited.

    Attributes:
        release: The last good release, which is the one in use.
        checked: The time of the visit.
        newest: The newest usable period.
        due: The day by which a newer one is expected.
        memo: What the source's client keeps between runs, such as the id of a queued job.
        alerted: The troubles that the operator has been told of and that are not over.
        waiting_since: The first day of an unbroken wait for the provider.
    """

    name: str
    release: str | None = None
    state: State = "skipped"
    reason: str = ""
    checked: str | None = None
    newest: str | None = None
    due: date | None = None
    held: list[HeldBack] = []
    memo: dict[str, Any] = {}
    alerted: list[State] = []
    waiting_since: date | None = None

    def is_overdue(self, today: date) -> bool:
        return self.due is not None and self.due < today
