"""A message within a service's limit. Bodies say the most important things first, so they are cut from the end."""

from typing import NamedTuple

from climops.alerts.message import shortened
from climops.store.outbox import Alert

SHORTENED = "(shortened)"
ID_CHARACTERS = 16  # an outlook's number and date, without its hash
JOINING = 16  # characters that a service may put around the title when it sends both as one text


class Message(NamedTuple):
    title: str
    body: str


def fitted(alert: Alert, limit: int, title_limit: int) -> Message:
    """Title and body together have at most `limit` characters. The alert's id is always kept.

    The body's last line, which says where the report is, is kept unless it would take half of the room.
    """
    signature = f"Alert id: {alert.id[:ID_CHARACTERS]}"
    title = shortened(alert.title, min(title_limit, limit - JOINING - len(signature) - len(SHORTENED) - 2))
    room = limit - JOINING - len(title) - len(signature) - 1
    if len(alert.body) <= room:
        return Message(title, f"{alert.body}\n{signature}")
    start, _, last_line = alert.body.rpartition("\n")
    ending = f"{SHORTENED}\n{last_line}"
    if not start or len(ending) > room // 2:
        start, ending = alert.body, SHORTENED
    kept = shortened(start, room - len(ending) - 1)
    whole_lines = kept.rpartition("\n")[0].rstrip()
    return Message(title, "\n".join(filter(None, [whole_lines or kept, ending, signature])))
