"""Messages for the operator: one when a source or a job gets into trouble, and one when it recovers."""

import json
import uuid

from climops.alerts import delivery
from climops.settings import Settings
from climops.store import outbox
from climops.store.home import Home

TROUBLE = ("quarantined", "failing", "overdue")


def _alert(title: str, body: str) -> outbox.Alert:
    return outbox.Alert(f"health-{uuid.uuid4().hex[:12]}", f"climops: {title}", body)


def note_source(home: Home, settings: Settings, source: str) -> None:
    (row,) = home.rows("SELECT * FROM sources WHERE name = ?", source)
    alerted, state = json.loads(row["alerted"]), row["state"]
    holding = f"Its newest good observation is {row['newest']}." if row["newest"] else "It has no good release yet."
    if state in TROUBLE and state not in alerted:
        alert, alerted = (_alert(f"source {source} is {state}", f"{row['reason']}\n{holding}"), [*alerted, state])
    elif state == "ok" and alerted:
        alert, alerted = _alert(f"source {source} has recovered", holding), []
    else:
        return
    keys = list(delivery.keyed(home, settings))
    with home.transaction() as db:
        outbox.add(db, alert, keys)
        db.execute("UPDATE sources SET alerted = ? WHERE name = ?", (json.dumps(alerted), source))


def note_job(home: Home, settings: Settings, job: str, failure: str | None) -> None:
    """Record how a job ended. A job that keeps failing is reported once."""
    fact = f"failure of {job}"
    if bool(failure) == bool(home.fact(fact)):
        return
    failure = settings.redact(failure or "")
    alert = _alert(f"{job} failed", failure) if failure else _alert(f"{job} works again", "It finished normally.")
    keys = list(delivery.keyed(home, settings))
    with home.transaction() as db:
        outbox.add(db, alert, keys)
        db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (fact, failure))
