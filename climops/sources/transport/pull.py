"""One visit to a provider: its deadline, what we already hold, and HTTP with retries."""

import functools
import json
import logging
import re
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import httpx
import tenacity

from climops import __version__
from climops.core.errors import ProviderError
from climops.core.files import RawFile
from climops.core.hashing import short_hash
from climops.settings import Settings

TRIES = 4
SOCKET_TIMEOUT_S = 60
RECHECK_DAYS = 7


class RefusedError(ProviderError):
    """An HTTP error status."""

    def __init__(self, host: str, status: int, body: str, retry_after: str = "") -> None:
        detail = "" if body.lstrip().startswith("<") else " ".join(body.split())[:300]
        super().__init__(f"{host} answered HTTP {status}. {detail}".strip())
        self.status, self.body = status, body
        self.retry_after = float(retry_after) if retry_after.isdigit() else 0.0


class BrokenConnectionError(ProviderError):
    """No answer, or only part of one."""


@functools.cache
def _certificates() -> ssl.SSLContext:
    """Loading them takes longer than a small download."""
    return httpx.create_ssl_context()


def _hide_keys(record: logging.LogRecord) -> bool:
    record.msg, record.args = re.sub(r"api_key=[^&\s]+", "api_key=***", record.getMessage()), ()
    return True


logging.getLogger("httpx").addFilter(_hide_keys)  # it logs every address, and EIA's holds the key


@dataclass
class Pull:
    """A source's `fetch` edits `files`, which starts as the release in use and ends as the candidate.

    `memo` outlives the run; `save` writes it at once. `keep` moves a download into the store. `notice` is for what
    the operator should know of a visit that went well.
    """

    settings: Settings
    today: date
    files: dict[str, RawFile]
    memo: dict[str, Any]
    save: Callable[[], None]
    keep: Callable[[Path, str, dict[str, Any]], RawFile]
    scratch: Path
    max_bytes: int
    refresh: bool = False
    overdue: bool = False
    notice: str = ""
    started: float = field(default_factory=time.monotonic)

    def seconds_left(self) -> float:
        return self.started + self.settings.source_deadline_s - time.monotonic()

    def timeout(self) -> float:
        """How long the next socket operation may take."""
        if (left := self.seconds_left()) <= 0:
            raise ProviderError(f"no complete answer within {self.settings.source_deadline_s:g} s")
        return min(left, SOCKET_TIMEOUT_S)

    def distrust_hints(self) -> bool:
        """A provider's update marker can stall, so overdue data is asked for anyway, once a week."""
        return self.refresh or (self.overdue and self._days_since_asked() >= RECHECK_DAYS)

    def was_asked_lately(self) -> bool:
        """For a provider with no update marker, which is asked once a week. A refused answer does not count."""
        is_in_use = self.memo.get("answer") == self.files_hash()
        return is_in_use and not self.refresh and self._days_since_asked() < RECHECK_DAYS

    def note_asked(self) -> None:
        self.memo |= {"asked": self.today.isoformat(), "answer": self.files_hash()}

    def files_hash(self) -> str:
        return short_hash(sorted(file.sha256 for file in self.files.values()))

    def _days_since_asked(self) -> int:
        return (self.today - date.fromisoformat(self.memo.get("asked", "0001-01-01"))).days

    def retrying(self) -> tenacity.Retrying:
        """Retries for passing faults, honouring `Retry-After` and never sleeping past the deadline."""

        def passing(error: BaseException) -> bool:
            status = error.status if isinstance(error, RefusedError) else 0
            return isinstance(error, BrokenConnectionError) or status in (408, 429, 500, 502, 503, 504)

        def pause(state: tenacity.RetryCallState) -> float:
            asked = getattr(state.outcome and state.outcome.exception(), "retry_after", 0)
            return asked or self.settings.source_deadline_s / 1000 * 2**state.attempt_number

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception(passing),
            wait=pause,
            stop=tenacity.stop_after_attempt(TRIES) | tenacity.stop_before_delay(self.seconds_left()),
            reraise=True,
        )

    def download_once(self, url: str, **request: Any) -> tuple[Path, httpx.Response]:
        """Stream one answer into the scratch file, within the deadline and the size limit."""
        host, target = httpx.URL(url).host, self.scratch / "download"
        too_large = ProviderError(f"{host} sent more than the limit of {self.max_bytes / 1e6:,.0f} MB")
        headers = {"User-Agent": f"climops/{__version__}", **request.get("headers", {})}
        options: dict[str, Any] = request | {"headers": headers, "follow_redirects": True, "verify": _certificates()}
        try:
            with (
                httpx.stream("GET", url, timeout=self.timeout(), **options) as response,
                target.open("wb") as stream,
            ):
                if int(response.headers.get("Content-Length", 0)) > self.max_bytes:
                    raise too_large
                for chunk in response.iter_bytes():
                    self.timeout()
                    if stream.tell() + len(chunk) > self.max_bytes:
                        raise too_large
                    stream.write(chunk)
        except httpx.HTTPError as error:
            raise BrokenConnectionError(f"{host}: {self.settings.redact(error) or 'timed out'}") from None
        if response.is_error:
            body = self.settings.redact(target.read_text(errors="replace"))
            raise RefusedError(host, response.status_code, body, response.headers.get("Retry-After", ""))
        return target, response

    def download(self, url: str, **request: Any) -> tuple[Path, httpx.Response]:
        return self.retrying()(self.download_once, url, **request)

    def json(self, url: str, **request: Any) -> Any:
        try:
            return json.loads(self.download(url, **request)[0].read_bytes())
        except ValueError:
            raise ProviderError(f"{httpx.URL(url).host} answered with something other than JSON") from None

    def file(self, url: str, name: str | None = None) -> RawFile:
        """The file at `url`, downloaded only if it differs from the one that we hold."""
        name = name or httpx.URL(url).path.rsplit("/", 1)[-1]
        held, seen = self.files.get(name), self.memo.setdefault("seen", {}).get(name, {})
        same = held and not self.refresh and (seen.get("url"), seen.get("sha256")) == (url, held.sha256)
        path, response = self.download(url, headers=seen["conditions"] if same else {})
        if held and response.status_code == 304:
            return held
        validators = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
        conditions = {ask: response.headers[got] for ask, got in validators.items() if got in response.headers}
        file = self.keep(path, name, {})
        self.memo["seen"][name] = {"url": url, "sha256": file.sha256, "conditions": conditions}
        return file

    def archive(self, path: Path, name: str) -> None:
        """Add an edition to those that we hold. None can be fetched again, so a refresh drops a damaged one."""
        if self.refresh:
            self.replace(*(file for file in self.files.values() if file.is_intact()))
        self.files[name] = self.keep(path, name, {})

    def replace(self, *files: RawFile) -> None:
        self.files = {file.name: file for file in files}
