"""How a source stands after the latest visit to it."""

from datetime import date
from typing import Any, Literal

from climops.core.records import Record, StoredMonth, unless_none

State = Literal["ok", "skipped", "waiting", "overdue", "quarantined", "failing"]
TROUBLE: tuple[State, ...] = ("quarantined", "failing", "overdue")
EVERY_PERIOD = "all"


class HeldBack(Record):
    """One hold in words. `period` and `series` are what `climops accept` takes, if it is `waivable`."""

    period: str
    series: str | None = unless_none()
    reason: str
    waivable: bool = True


class Screened(Record):
    """The holds on the release in use, and all that they were worked out from.

    Attributes:
        newest: The release's last month.
        through: The last month that was screened. Later ones were hidden by the run's date.
        acceptances: A hash of the acceptances in force.
        opinion: A hash of the second opinion's data, or empty if there was none.
        holds: The hash of the file of holds, or empty if there are none.
    """

    release: str
    newest: StoredMonth
    through: StoredMonth
    acceptances: str
    code: str
    holds: str
    opinion: str = ""


class SourceState(Record):
    """The catalogue holds one for each source that has been visited.

    Attributes:
        release: The last good release, which is the one in use.
        checked: The time of the visit.
        newest: The newest usable period.
        due: The day by which a newer one is expected.
        memo: What the source's client keeps between runs, such as the id of a queued job.
        faults: The reason, for each of `quarantined` and `failing` that no later visit has put right.
        alerted: Marks of the troubles that the operator has been told of and that are not over.
        waiting_since: The first day of an unbroken wait for the provider.
        is_off: Whether the settings switch it off. Its release is then kept, but not used.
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
    screened: Screened | None = None
    faults: dict[State, str] = {}
    alerted: list[str] = []
    waiting_since: date | None = None
    is_off: bool = False

    def is_overdue(self, today: date) -> bool:
        return self.due is not None and self.due < today
