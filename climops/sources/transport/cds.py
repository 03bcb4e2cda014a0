"""Jobs at the Copernicus Climate Data Store, through cdsapi but with our own deadline and retries."""

import re
import time
import warnings
from collections.abc import Callable
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import httpx

from climops.core.errors import NotYetError, ProviderError
from climops.core.progress import log
from climops.settings.schema import FoundKey
from climops.sources.transport.pull import BrokenConnectionError, Pull, RefusedError

USUAL_DELAY = timedelta(days=6)


class OversizeError(ProviderError):
    """The request costs more than the CDS allows. Sending it again would change nothing."""


class TooRecentError(ProviderError):
    """The period has not been published yet."""


def or_keyless(pull: Pull, provider: str, with_key: Callable[[], None], keyless: Callable[[], None]) -> None:
    """Fetch with the key, if there is one. One that was only found is given up, unless it has served this source.

    `provider` is what the `meta` of files from the CDS says.
    """
    key = pull.settings.cds_key
    if not key:
        return keyless()
    try:
        return with_key()
    except ProviderError as error:
        if not isinstance(key, FoundKey) or isinstance(error, NotYetError):
            raise
        trouble = f"The CDS key in {key.origin} does not work ({str(error).rstrip('.')}). Correct or remove it"
    if any(file.meta.get("provider") == provider for file in pull.files.values()):
        raise ProviderError(trouble)
    pull.notice = f"{trouble}; until then climops runs without a key."
    return keyless()


class Dataset:
    """One CDS dataset, with at most one job in flight. The job's id outlives the run."""

    def __init__(self, pull: Pull, name: str) -> None:
        assert pull.settings.cds_key
        self.pull, self.name, self._key = pull, name, pull.settings.cds_key.get_secret_value()
        if ":" in self._key:
            raise ProviderError("the CDS key has the retired UID:key form; use the personal access token")

    def newest_day(self) -> date:
        """The last day that the catalogue claims, or that the calendar suggests when we doubt it."""
        expected = self.pull.today - USUAL_DELAY
        if self.pull.distrust_hints():
            self.pull.note_asked()
            return expected
        collection = self.pull.json(f"{self.pull.settings.urls.cds.rstrip('/')}/catalogue/v1/collections/{self.name}")
        if "extent" not in collection:
            raise ProviderError(f"the catalogue at {self.pull.settings.urls.cds} does not describe {self.name}")
        end = collection["extent"]["temporal"]["interval"][0][1]
        return date.fromisoformat(end[:10]) if end else expected

    def retrieve(self, request: dict[str, Any]) -> Path:
        job = self._resumed(request) or self._submitted(request)
        pause = 0.05
        while self._call(lambda: job.status) in ("accepted", "running"):
            if self.pull.seconds_left() < 2 * pause + 1:
                raise NotYetError(f"CDS job {job.request_id} is still queued; the next run resumes it")
            if pause > 20:
                log.info("Waiting for CDS job %s", job.request_id)
            time.sleep(pause)
            pause = min(1.5 * pause, 30, self.pull.seconds_left() / 3)
        try:
            results = self._call(job.get_results)
            if results.content_length > self.pull.max_bytes:
                raise OversizeError(f"the CDS result is {results.content_length / 1e6:,.0f} MB, over the limit")
        except ProviderError as error:
            if not isinstance(error, BrokenConnectionError | RefusedError):
                self._remember(None)
            raise
        try:
            path, _ = self.pull.download(results.location)
        except RefusedError:
            self._remember(None)
            raise
        self._remember(None)
        if (size := path.stat().st_size) != results.content_length:
            raise ProviderError(f"the CDS sent {size:,} bytes of {results.content_length:,}")
        return path

    def _resumed(self, request: dict[str, Any]) -> Any:
        if not (saved := self.pull.memo.get("job")):
            return None
        try:
            job = self._call(self._client.client.get_remote, saved["id"])
            if saved["request"] != request:
                self._call(job.delete)
            elif self._call(lambda: job.status) not in ("dismissed", "deleted"):
                return job
        except RefusedError as error:
            if error.status not in (403, 404):
                raise
        self._remember(None)
        return None

    def _submitted(self, request: dict[str, Any]) -> Any:
        cost = self._call(self._client.client.estimate_costs, self.name, request)
        if cost.get("cost", 0) > cost.get("limit", float("inf")):
            raise OversizeError(f"the CDS prices the request at {cost['cost']:g}, over its limit of {cost['limit']:g}")
        job = self._once(self._client.retrieve, self.name, request)  # a retry could start a second job
        self._remember({"id": job.request_id, "request": request})
        return job

    def _remember(self, job: dict[str, Any] | None) -> None:
        self.pull.memo["job"] = job
        self.pull.save()

    @cached_property
    def _client(self) -> Any:
        """Made only when something is missing: the constructor already calls the CDS."""
        import cdsapi
        import requests

        pull = self.pull

        class Session(requests.Session):
            def request(self, *args: Any, **kwargs: Any) -> requests.Response:
                kwargs["timeout"] = pull.timeout()
                return super().request(*args, **kwargs)

        quiet = {f"{level}_callback": lambda *args, **kwargs: None for level in ("debug", "info", "warning", "error")}
        options = {"wait_until_complete": False, "retry_max": 1, "sleep_max": 0, "progress": False, "delete": False}
        with warnings.catch_warnings(action="ignore"):
            return self._call(
                cdsapi.Client, pull.settings.urls.cds.rstrip("/"), self._key, session=Session(), **options, **quiet
            )

    def _call(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return self.pull.retrying()(self._once, function, *args, **kwargs)

    def _once(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        import requests
        from ecmwf.datastores.processing import ProcessingFailedError

        try:
            return function(*args, **kwargs)
        except requests.HTTPError as error:
            raise self._explained(str(error), error.response) from None
        except ProcessingFailedError as error:
            raise self._explained(str(error), None) from None
        except requests.RequestException as error:
            raise BrokenConnectionError(f"the CDS did not answer ({type(error).__name__})") from None

    def _explained(self, message: str, response: Any) -> ProviderError:
        message = " ".join(self.pull.settings.redact(message).split())
        status = 0 if response is None else response.status_code
        if status == 401:
            return ProviderError("the CDS refused the key. Copy the personal access token from your CDS profile")
        if "licences not accepted" in message:
            page = re.findall(r"https?://\S+", message)[-1].rstrip(".")
            return ProviderError(f"the licence of {self.name} has not been accepted. Accept it at {page}")
        if "cost limits exceeded" in message:
            return OversizeError("the CDS refuses even the smallest request as too large")
        if "latest date available" in message or "under embargo" in message:
            return TooRecentError(message)
        if "queued requests" in message:
            return NotYetError("the CDS queue is full for this account; the next run tries again")
        if "results expired" in message:
            return NotYetError("the CDS result expired before it was fetched; the next run asks again")
        if response is None or "job has" in message:
            return ProviderError(f"the CDS job failed: {message[:400]}")
        body, host = self.pull.settings.redact(response.text), httpx.URL(self.pull.settings.urls.cds).host
        return RefusedError(host, status, body, response.headers.get("Retry-After", ""))
