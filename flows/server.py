"""Prefect's own server as a quiet child process on loopback, which ends when its parent does."""

import gc
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
import httpx

from climops.core.errors import ClimopsError

START_LIMIT_S = 300
LOG_LIMIT_BYTES = 10**7


class Server:
    """With `scheduling` it also runs the scheduler and the web interface. Port 0 is any free port."""

    def __init__(self, home: Path, *, port: int = 0, scheduling: bool = False) -> None:
        self.folder, self.scheduling = home / "prefect", scheduling
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self.socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise ClimopsError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
        self.address = f"http://127.0.0.1:{self.socket.getsockname()[1]}"
        os.environ.setdefault("PREFECT_HOME", str(self.folder))
        os.environ.setdefault(
            "PREFECT_SERVER_UI_STATIC_DIRECTORY", str(self.folder / "ui")
        )  # not the installed package
        os.environ["PREFECT_API_URL"] = f"{self.address}/api"
        os.environ["no_proxy"] = ",".join(
            filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"])
        )
        self._starting = filelock.FileLock(self.folder / "starting.lock", thread_local=False)

    def start(self) -> None:
        self.folder.mkdir(exist_ok=True)  # it may be deleted at any time
        self._starting.acquire()  # two servers must not migrate one database at once
        log = self.folder / "server.log"
        with log.open("w" if log.exists() and log.stat().st_size > LOG_LIMIT_BYTES else "a") as stream:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "flows.server", str(self.socket.fileno()), str(int(self.scheduling))],
                stdin=subprocess.PIPE,
                stdout=stream,
                stderr=stream,
                pass_fds=[self.socket.fileno()],
                start_new_session=True,  # Ctrl-C is for the flow, which needs the server to record it
                env=os.environ | {"PREFECT_SERVER_UI_ENABLED": str(self.scheduling)},
            )

    def wait_until_ready(self, meanwhile: Callable[[], None] | None = None) -> None:
        """`meanwhile` is work that may be needed later. It is done only if it has a core to itself."""
        deadline = time.monotonic() + START_LIMIT_S
        try:
            if meanwhile and (os.cpu_count() or 1) > 1:
                meanwhile()
            while self.process.poll() is None and time.monotonic() < deadline:
                with suppress(httpx.HTTPError):
                    if httpx.get(f"{self.address}/api/health", timeout=1).is_success:
                        return
                time.sleep(0.05)
        finally:
            self._starting.release()
        raise ClimopsError(f"Prefect's server did not start. See {self.folder / 'server.log'}.")

    def restart(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.start()
        self.wait_until_ready()

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.socket.close()


@contextmanager
def embedded(home: Path) -> Iterator[Callable[..., None]]:
    """Start a server unless `PREFECT_API_URL` names one. Yields the call that waits for it to answer."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    if os.environ.get("PREFECT_API_URL"):
        yield lambda meanwhile=None: None
        return
    server = Server(home)
    server.start()
    try:
        yield server.wait_until_ready
        _drain()
    finally:
        server.stop()


def _drain() -> None:
    """Let Prefect's background threads deliver their logs and events while there is a server to take them."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (APILogWorker, EventsWorker):
        worker.drain_all(timeout=10)


def _serve(descriptor: int, scheduling: bool) -> None:
    def exit_with_parent() -> None:
        sys.stdin.read()
        os._exit(0)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    gc.set_threshold(100_000)  # as the command line does
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not scheduling, final=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]), sys.argv[2] == "1")
