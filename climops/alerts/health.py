"""Messages for the operator: one when a source or a job gets into trouble, and one when it recovers."""

import uuid

from climops.alerts import delivery
from climops.core.source_state import TROUBLE
from climops.settings import Settings
from climops.store import notes, outbox, source_states
from climops.store.home import Home


def note_source(home: Home, settings: Settings, name: str) -> None:
    source = source_states.get(home, name)
    holding = f"Its newest good observation is {source.newest}." if source.newest else "It has no good release yet."
    with home.transaction():
        if source.state in TROUBLE and source.state not in source.alerted:
            _tell(home, settings, f"source {name} is {source.state}", f"{source.reason}\n{holding}")
            source_states.update(home, name, alerted=[*source.alerted, source.state])
        elif source.state == "ok" and source.alerted:
            _tell(home, settings, f"source {name} has recovered", holding)
            source_states.update(home, name, alerted=[])


def note_job(home: Home, settings: Settings, job: str, failure: str | None) -> None:
    """Record how a job ended. A job that keeps failing is reported once."""
    if bool(failure) == (job in notes.failures(home)):
        return
    cause = settings.redact(failure or "")
    with home.transaction():
        if cause:
            _tell(home, settings, f"{job} failed", cause)
        else:
            _tell(home, settings, f"{job} works again", "It finished normally.")
        notes.set_failure(home, job, cause)


def _tell(home: Home, settings: Settings, title: str, body: str) -> None:
    alert = outbox.Alert(f"health-{uuid.uuid4().hex[:12]}", f"climops: {title}", body)
    outbox.add(home, alert, delivery.keyed(home, settings))
