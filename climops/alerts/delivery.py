"""Apprise channels. A URL is a secret: a channel is stored as a salted hash and shown by scheme and position."""

import hmac
import logging
import re
from dataclasses import dataclass, field

import apprise

from climops.core.errors import ClimopsError
from climops.settings import Settings
from climops.store import outbox
from climops.store.home import Home

logging.getLogger("apprise").propagate = False  # its messages quote parts of URLs


@dataclass(frozen=True)
class Channel:
    label: str
    url: str = field(repr=False)

    def key(self, home: Home) -> str:
        return hmac.digest(str(home.fact("salt")).encode(), self.url.encode(), "sha256").hex()[:16]

    def send(self, title: str, body: str) -> bool:
        return bool(apprise.Apprise(self.url).notify(body, title, body_format=apprise.NotifyFormat.TEXT))


def channels(settings: Settings) -> list[Channel]:
    """The configured channels. A URL that Apprise cannot use is an error now, not when an alert is due."""
    found = []
    for position, url in enumerate(dict.fromkeys(secret.get_secret_value() for secret in settings.alert_urls), 1):
        scheme = re.match(r"(\w{1,20})://", url)
        found.append(Channel(f"channel {position} ({scheme[1] if scheme else 'no scheme'})", url))
        if not apprise.Apprise().add(url):
            raise ClimopsError(f"Alert {found[-1].label} is not a URL that Apprise can use.")
    return found


def keyed(home: Home, settings: Settings) -> dict[str, Channel]:
    """The channels that a home may use. Simulated data has none."""
    return {} if home.simulated else {channel.key(home): channel for channel in channels(settings)}


def deliver(home: Home, settings: Settings) -> tuple[int, list[str]]:
    """Send what is unsent, oldest first. Returns how many messages went, and the channels that failed."""
    known = keyed(home, settings)
    outbox.readdress(home, list(known))
    sent, down = 0, []
    for owed in outbox.unsent(home):
        channel = known.get(owed.channel)
        if channel is None or channel.label in down:
            continue
        arrived = channel.send(owed.alert.title, f"{owed.alert.body}\nAlert id: {owed.alert.id}")
        outbox.note_attempt(home, owed, sent=arrived)
        if arrived:
            sent += 1
        else:
            down.append(channel.label)
    return sent, down


def test(settings: Settings) -> dict[str, bool]:
    """Send a test message to each channel."""
    if not (found := channels(settings)):
        raise ClimopsError("No alert channel is set. Put Apprise URLs in CLIMOPS_ALERT_URLS.")
    return {
        channel.label: channel.send("climops: test", "This channel works. Nothing has changed.") for channel in found
    }
