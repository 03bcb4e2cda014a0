"""The one message of an outlook, for a phone: what it means, its largest causes, and where the rest is."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from climops.alerts.events import Change, Event
from climops.core.outlook import OutlookRecord
from climops.core.wording import listed
from climops.store.outbox import Alert

MOST_CHARACTERS = 950  # of the title and the body, which leaves room for the alert's id
MOST_LINES = 8
LONGEST_TITLE = 120
SOURCES_NAMED = PLACES_NAMED = 3


def largest_first(changes: Iterable[Change]) -> list[str]:
    return [change.line() for change in sorted(changes, key=lambda change: -change.size)]


def causes(events: Sequence[Event]) -> dict[str, list[str]]:
    """The events' lines under their headings."""
    return {heading: [event.line() for event in alike] for heading, alike in _by_heading(events).items()}


def _by_heading(events: Sequence[Event]) -> dict[str, list[Event]]:
    """Each subject's largest comes before any one's second."""
    found: dict[str, list[Event]] = {event.heading: [] for event in events}
    turns: Counter[object] = Counter()
    ranked = []
    for event in sorted(events, key=lambda event: -event.size):
        turns[event.heading, event.subject] += 1
        ranked.append((turns[event.heading, event.subject], event))
    for _, event in sorted(ranked, key=lambda pair: pair[0]):
        found[event.heading].append(event)
    return found


def compose(
    events: Sequence[Event], record: OutlookRecord, new_data: Sequence[str], report: str, *, with_digest: bool
) -> Alert | None:
    """None if there is nothing to say. `report` is its address or its path."""
    sections = {heading: [event.brief() for event in alike] for heading, alike in _by_heading(events).items()}
    if with_digest and record.changes.digest:
        sections["What changed"] = record.changes.digest
    if not sections:
        return None
    alike = _leading(events)
    headline = type(alike[0]).headline(alike) if events else record.changes.digest[0]
    others = len(events) - len(alike)
    sender = "climops (simulated)" if record.simulated else "climops"
    title = f"{sender}: {shortened(headline, LONGEST_TITLE)}{f', and {others:,} more' if others else ''}"
    opening = alike[0].meaning() if events else ""
    behind = f"New data: {listed(new_data, SOURCES_NAMED)}.\n" if new_data else ""
    footer = f"{behind}Outlook of {record.as_of}. Report: {report}"
    places = list(dict.fromkeys(filter(None, (event.where() for event in events))))
    for count in range(MOST_LINES, 0, -1):
        body = "\n\n".join(filter(None, [opening, *_paragraphs(sections, count, places), footer]))
        if len(title) + len(body) <= MOST_CHARACTERS:
            break
    return Alert(record.id, title, body)


def shortened(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return text[: length - 1] + "…" if length > 0 else ""


def _leading(events: Sequence[Event]) -> list[Event]:
    """Products give their gravest kind first. Of that kind, the largest event and those that share its subject."""
    first_kind = [event for event in events if (type(event), event.heading) == (type(events[0]), events[0].heading)]
    first_kind.sort(key=lambda event: -event.size)
    return [event for event in first_kind if event.subject == first_kind[0].subject]


def _paragraphs(sections: Mapping[str, Sequence[str]], count: int, places: Sequence[str]) -> list[str]:
    """Each heading gets its first line before any gets its second. What is left out is counted."""
    turns = [heading for rank in range(count) for heading, lines in sections.items() if rank < len(lines)]
    shares = Counter(turns[:count])
    paragraphs = [
        "\n".join([f"{heading}:", *(f"- {line}" for line in sections[heading][:share])])
        for heading, share in shares.items()
    ]
    left_out = sum(map(len, sections.values())) - shares.total()
    unnamed = [place for place in places if not any(place in paragraph for paragraph in paragraphs)]
    also = f", also on {listed(unnamed, PLACES_NAMED)}" if unnamed else ""
    return [*paragraphs, f"The report has {left_out:,} more{also}." if left_out else ""]
