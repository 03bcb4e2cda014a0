"""Apprise channels. A URL is a secret: a channel is stored as a salted hash and shown by scheme and position."""

import hmac
import logging
import re
from dataclasses import dataclass, field
from pathlib import Path

import apprise

from climops.alerts.fitting import fitted
from climops.core.errors import ClimopsError
from climops.core.outlook import REPORT_FILE
from climops.settings import Settings
from climops.store import channels as known_channels
from climops.store import outbox
from climops.store.home import Home
from climops.store.outbox import Alert, Delivery

FAILURES_IN_A_ROW = 3  # after these, a channel counts as down until the next run
LARGEST_ATTACHMENT = 7 * 10**6  # bytes: what mail and chat services take
SHORT_CHARACTERS = 900  # what any service takes, short of a text message

logging.getLogger("apprise").propagate = False  # its messages quote parts of URLs


@dataclass(frozen=True)
class Channel:
    label: str
    url: str = field(repr=False)

    def key(self, home: Home) -> str:
        return hmac.digest(str(home.fact("salt")).encode(), self.url.encode(), "sha256").hex()[:16]

    def send(self, alert: Alert, report: Path | None = None) -> bool:
        """Fitted to the service's limit. A gateway may take less, so the second try is short and has no report."""
        services = apprise.Apprise(self.url)
        limit = min(service.body_maxlen for service in services)
        title_limit = min(service.title_maxlen or limit for service in services)
        attached = str(report) if report and all(service.attachment_support for service in services) else None
        tries = (
            (fitted(alert, limit, title_limit), attached),
            (fitted(alert, min(limit, SHORT_CHARACTERS), title_limit), None),
        )
        return any(
            services.notify(body, title, body_format=apprise.NotifyFormat.TEXT, attach=file)
            for (title, body), file in dict.fromkeys(tries)
        )


def channels(settings: Settings) -> list[Channel]:
    """The configured channels. A URL that Apprise cannot use is an error now, not when an alert is due."""
    found = []
    for position, url in enumerate(dict.fromkeys(secret.get_secret_value() for secret in settings.alert_urls), 1):
        scheme = re.match(r"(\w{1,20})://", url)
        found.append(Channel(f"channel {position} ({scheme[1] if scheme else 'no scheme'})", url))
        if not apprise.Apprise().add(url):
            raise ClimopsError(f"Alert {found[-1].label} is not a URL that Apprise can use.")
    return found


def register(home: Home, settings: Settings) -> dict[str, Channel]:
    """Tell the home this run's channels, and return them by key. Simulated data has none."""
    by_key = {} if home.simulated else {channel.key(home): channel for channel in channels(settings)}
    known_channels.register(home, by_key)
    return by_key


def deliver(home: Home, settings: Settings) -> tuple[int, list[str]]:
    """Send what is unsent. Returns how many messages went, and the channels that are still owed one."""
    sent, down = 0, []
    by_key = register(home, settings)
    unsent = outbox.unsent(home)
    for key, channel in by_key.items():
        owed = [delivery for delivery in unsent if delivery.channel == key]
        arrived = _send_all(home, settings, channel, owed)
        sent += arrived
        if arrived < len(owed):
            down.append(channel.label)
    return sent, down


def _report_of(home: Home, alert: Alert) -> Path | None:
    report = home.outlooks / alert.id / REPORT_FILE
    return report if report.is_file() and report.stat().st_size <= LARGEST_ATTACHMENT else None


def _send_all(home: Home, settings: Settings, channel: Channel, owed: list[Delivery]) -> int:
    """Oldest first. After a failure comes the least tried, so that no message can keep the others waiting."""
    queue, arrived, failures = list(owed), 0, 0
    while queue and failures < FAILURES_IN_A_ROW:
        delivery = min(queue, key=lambda each: each.attempts) if failures else queue[0]
        queue.remove(delivery)
        sent = channel.send(delivery.alert, _report_of(home, delivery.alert) if settings.attach_report else None)
        outbox.note_attempt(home, delivery, sent=sent)
        arrived += sent
        failures = 0 if sent else failures + 1
    return arrived


def is_behind(home: Home, settings: Settings) -> bool:
    """Whether one of these settings' channels is owed an alert or, if they have none, whether any channel is."""
    keys = {channel.key(home) for channel in channels(settings)}
    return any(not keys or owed.channel in keys for owed in outbox.unsent(home))


def test(settings: Settings) -> dict[str, bool]:
    """Send a test message to each channel."""
    if not (found := channels(settings)):
        raise ClimopsError("No alert channel is set. Put Apprise URLs in CLIMOPS_ALERT_URLS.")
    message = Alert("test", "climops: test", "This channel works. Nothing has changed.")
    return {channel.label: channel.send(message) for channel in found}
