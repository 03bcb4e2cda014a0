"""The one message of an outlook: where events become words."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from climops.alerts.events import Event
from climops.core.outlook import OutlookRecord
from climops.store.outbox import Alert

MAX_LINES = 25  # under each heading; the report has them all
MAX_HEADLINES = 2


def causes(events: Iterable[Event]) -> dict[str, list[str]]:
    """The events' lines under their headings."""
    by_heading: dict[str, list[str]] = {}
    for event in events:
        by_heading.setdefault(event.heading, []).append(event.line())
    return by_heading


def compose(events: Sequence[Event], record: OutlookRecord, report: Path, *, with_digest: bool) -> Alert | None:
    """None if there is nothing to say. It starts with all its causes in brief, because it may have to be cut."""
    changes = record.changes
    if not events and not (with_digest and changes.digest):
        return None
    headlines = _headlines(events)
    title = "; ".join(headlines[:MAX_HEADLINES]) or "new outlook"
    sections = dict(changes.causes)
    if len(headlines) > MAX_HEADLINES:
        title += " and more"
        sections = {"In brief": headlines} | sections
    if with_digest:
        sections["What changed"] = changes.digest
    sections["Behind it"] = changes.behind
    paragraphs = [_paragraph(heading, lines) for heading, lines in sections.items() if lines]
    footer = f"Outlook of {record.as_of}. Report: {report}"
    sender = "climops (simulated)" if record.simulated else "climops"
    return Alert(record.id, f"{sender}: {title}", "\n\n".join([*paragraphs, footer]))


def _headlines(events: Sequence[Event]) -> list[str]:
    alike: dict[tuple[type[Event], object], list[Event]] = {}
    for event in events:
        alike.setdefault((type(event), event.subject), []).append(event)
    return [kind.headline(group) for (kind, _), group in alike.items()]


def _paragraph(heading: str, lines: Sequence[str]) -> str:
    shown = list(lines[:MAX_LINES])
    if len(lines) > MAX_LINES:
        shown.append(f"and {len(lines) - MAX_LINES} more, in the report")
    return "\n".join([f"{heading}:", *(f"- {line}" for line in shown)])
