"""Telling the operator how a job ended, and telling a heartbeat service that all is well."""

from contextlib import suppress

import httpx

from climops.alerts import delivery, health
from climops.core.errors import ClimopsError
from climops.core.progress import log
from climops.settings import Settings
from climops.store.home import Home
from climops.store.outbox import Alert

LOCK_WAIT_S = 30


def report(settings: Settings, job: str, failure: str | None) -> None:
    try:
        home = Home(settings.home_for(sample=False), simulated=False)
        delivery.register(home, settings)
        health.note_job(home, settings, job, failure)
    except Exception:  # the home itself is the trouble, such as a full disk, so go round the outbox
        for channel in delivery.channels(settings) if failure else ():
            channel.send(Alert(job, f"climops: {job} failed", settings.redact(failure)))
        return
    with suppress(ClimopsError), home.writing(LOCK_WAIT_S):  # a run that holds the lock sends it instead
        delivery.deliver(home, settings)
    if not settings.heartbeat_url or failure:
        return
    if delivery.is_behind(home, settings):  # its silence is the one warning that a dead channel cannot swallow
        log.warning("The heartbeat is withheld, because an alert has not been delivered.")
    else:
        _ping(settings.heartbeat_url.get_secret_value())


def _ping(url: str) -> None:
    # A bare transport, because a client would log the address.
    try:
        with httpx.HTTPTransport(retries=2) as transport:
            response = transport.handle_request(
                httpx.Request("GET", url, extensions={"timeout": httpx.Timeout(10).as_dict()})
            )
            response.close()
        problem = None if response.status_code < 400 else f"HTTP {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        problem = type(error).__name__
    if problem:
        log.warning("The heartbeat was not delivered: %s", problem)
