"""Making a product in a second process, while this one makes the others."""

from concurrent.futures import Future
from datetime import date
from pathlib import Path

from joblib.externals.loky import ProcessPoolExecutor

from climops.core.outlook import Provenance
from climops.jobs.make import ProductFiles, make
from climops.settings import Settings
from climops.store.home import Home

IDLE_S = 20  # so that the process does not outlive a parent that was killed


class Aside:
    """Products under way, by the key of their provenance. The process starts when it is first needed."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._started: dict[str, Future[ProductFiles]] = {}

    def warm_up(self) -> ProcessPoolExecutor:
        """Its imports take seconds."""
        if self._pool is None:
            self._pool = ProcessPoolExecutor(1, timeout=IDLE_S)
            self._pool.submit(_nothing)
        return self._pool

    def start(self, home: Home, settings: Settings, made_from: Provenance, as_of: date, folder: Path) -> None:
        own_home = Home(home.path)  # it is pickled later, when `home` may be in a transaction
        self._started[made_from.key] = self.warm_up().submit(make, own_home, settings, made_from, as_of, folder, {})

    def take(self, key: str) -> ProductFiles | None:
        """Wait for it, if it was started. It is given only once, so a retry makes it in this process."""
        started = self._started.pop(key, None)
        return started.result() if started else None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)


def _nothing() -> None:
    """To be called, it has to be imported, and `make` with it."""
