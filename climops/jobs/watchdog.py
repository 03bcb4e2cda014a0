"""Telling the operator how a job ended, and telling a heartbeat service that all is well."""

import logging
from contextlib import suppress

import httpx
import tenacity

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
    """Through the environment's proxy, and on to wherever the address redirects."""
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(httpx.TransportError), stop=tenacity.stop_after_attempt(3), reraise=True
    )
    requests_log = logging.getLogger("httpx")
    requests_log.addFilter(_nothing)  # it would log the address, which is a secret
    try:
        response = retrying(httpx.get, url, follow_redirects=True, timeout=10)
        problem = None if response.is_success else f"HTTP {response.status_code}"
    except httpx.HTTPError, httpx.InvalidURL:
        problem = "its address gave no answer"
    finally:
        requests_log.removeFilter(_nothing)
    if problem:
        log.warning("The heartbeat was not delivered: %s", problem)


def _nothing(record: logging.LogRecord) -> bool:
    return False
