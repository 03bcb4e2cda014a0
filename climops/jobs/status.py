"""The state of a home, from its catalogue alone, so that it answers at once."""

from datetime import date
from typing import Any

from climops.core.acceptance import Acceptance
from climops.core.records import Record
from climops.core.source_state import SourceState
from climops.settings import Settings
from climops.store import acceptances, notes, outbox, outlook_index, source_states
from climops.store.home import Home

INTERNAL_FIELDS = {
    "sources": {"__all__": {"memo", "screened", "faults", "alerted", "waiting_since", "is_off"}},
    "acceptances": {"__all__": {"values", "replaced"}},
}


class LatestOutlook(Record):
    id: str
    as_of: date
    report: str


class Status(Record):
    home: str
    simulated: bool
    outlook: LatestOutlook | None
    sources: list[SourceState]
    unsent_alerts: int
    failures: list[str]
    acceptances: list[Acceptance]
    proposed_scale: notes.ScaleProposal | None
    data_docs: str | None

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude=INTERNAL_FIELDS)


def status(settings: Settings, *, sample: bool = False) -> dict[str, Any]:
    """What `climops status --json` prints."""
    return inspect(settings, sample=sample).as_json()


def inspect(settings: Settings, *, sample: bool = False) -> Status:
    home = Home(settings.home_for(sample=sample))
    latest = next(iter(outlook_index.newest_first(home)), None)
    report, data_docs = home.outlooks / "latest" / "report.html", home.validation / "docs" / "index.html"
    return Status(
        home=str(home.path),
        simulated=home.simulated,
        outlook=LatestOutlook(id=latest.id, as_of=latest.as_of, report=str(report)) if latest else None,
        sources=[_as_of_today(state) for state in source_states.every(home).values()],
        unsent_alerts=outbox.unsent_count(home),
        failures=[f"failure of {job}: {cause}" for job, cause in notes.failures(home).items()],
        acceptances=list(acceptances.every(home).values()),
        proposed_scale=notes.proposed_scale(home),
        data_docs=str(data_docs) if data_docs.exists() else None,
    )


def _as_of_today(source: SourceState) -> SourceState:
    """A source falls overdue whether or not a run is there to notice."""
    if source.is_off:
        return source.model_copy(update={"held": []})
    if source.state == "ok" and source.is_overdue(date.today()):
        return source.model_copy(update={"state": "overdue", "reason": f"newer data was expected by {source.due}"})
    return source
