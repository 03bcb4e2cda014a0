"""Messages for the operator: one when a source or a job gets into trouble, and one when that trouble ends."""

import uuid
from datetime import date
from typing import NamedTuple

from climops.core.hashing import short_hash
from climops.core.source_state import SourceState
from climops.settings import Settings
from climops.store import notes, outbox, source_states
from climops.store.home import Home

HELD = "holding values back"
MAX_LINES = 10


class Trouble(NamedTuple):
    """A source can have several at once. One is news if its `mark` is."""

    kind: str
    reason: str
    identity: object = None

    @property
    def mark(self) -> str:
        return self.kind if self.identity is None else f"{self.kind}|{short_hash(self.identity)}"


def troubles(source: SourceState, today: date) -> list[Trouble]:
    """The gravest first. A release that is refused for another reason is a new trouble; an outage is all one."""
    found = [Trouble(kind, reason, reason if kind == "quarantined" else None) for kind, reason in source.faults.items()]
    if source.is_overdue(today):
        found.append(Trouble("overdue", f"Nothing after {source.newest}; newer data was expected by {source.due}."))
    return found + [Trouble(HELD, held.reason, held.series or held.reason.partition(":")[0]) for held in source.held]


def note_source(home: Home, name: str, today: date) -> None:
    source = source_states.get(home, name)
    if source.is_off:
        return
    now = troubles(source, today)
    new = [trouble for trouble in now if trouble.mark not in source.alerted]
    ended = sorted({mark.partition("|")[0] for mark in source.alerted} - {trouble.kind for trouble in now})
    marks = sorted({trouble.mark for trouble in now})
    if marks == source.alerted:
        return
    lines = [trouble.reason for trouble in new[:MAX_LINES]]
    if len(new) > MAX_LINES:
        lines.append(f"There are {len(new) - MAX_LINES} more; `climops status` lists them.")
    if ended:
        lines.append(f"It is no longer {' or '.join(ended)}.")
    if lasting := sorted({trouble.kind for trouble in now} - {trouble.kind for trouble in new}):
        lines.append(f"It is still {' and '.join(lasting)}.")
    lines.append(f"Its newest good observation is {source.newest}." if source.newest else "It has no good release yet.")
    with home.transaction():
        if new or ended:
            _tell(home, f"source {name} is {new[0].kind}" if new else f"source {name} has recovered", "\n".join(lines))
        source_states.update(home, name, alerted=marks)


def note_job(home: Home, settings: Settings, job: str, failure: str | None) -> None:
    """Record how a job ended. A job that keeps failing is reported once."""
    if bool(failure) == (job in notes.failures(home)):
        return
    cause = settings.redact(failure or "")
    with home.transaction():
        if cause:
            _tell(home, f"{job} failed", cause)
        else:
            _tell(home, f"{job} works again", "It finished normally.")
        notes.set_failure(home, job, cause)


def _tell(home: Home, title: str, body: str) -> None:
    outbox.add(home, outbox.Alert(f"health-{uuid.uuid4().hex[:12]}", f"climops: {title}", body))
