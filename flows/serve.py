"""A schedule on one machine: a supervised Prefect server, and a runner for the two deployments."""

import asyncio
import os
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import UUID

import httpx

from climops.core.errors import ClimopsError
from climops.core.progress import log
from flows.server import Server

if TYPE_CHECKING:
    from prefect.runner import Runner

CHECK_S = 5
MISSES_BEFORE_RESTART = 3  # a busy database can miss one or two


def serve(home: Path, parameters: dict[str, Any], *, port: int, cron: str, retrain_cron: str) -> None:
    """Run now, then on the schedules, until stopped."""
    os.environ.setdefault("PREFECT_LOGGING_EXTRA_LOGGERS", "climops")
    os.environ.setdefault("PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW", "ignore")
    os.environ.setdefault("PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED", "true")  # old runs' records go
    server = Server(home, port=port, scheduling=True)  # before Prefect is imported, which is when it reads its address

    from prefect.client.schemas.schedules import CronSchedule
    from prefect.runner import Runner

    for given in (cron, retrain_cron):
        try:
            CronSchedule(cron=given)
        except ValueError:
            raise ClimopsError(f"{given!r} is not a cron schedule, such as '17 6 * * *'.") from None

    tempfile.tempdir = str(server.folder)  # the runner's folder in /tmp would belong to whichever user came first
    runner = Runner("climops", limit=1, pause_on_shutdown=False)
    schedule, stopping = _Schedule(server, runner, parameters, cron, retrain_cron), threading.Event()
    server.start()
    try:
        server.wait_until_ready()
        schedule.register()
        threading.Thread(target=schedule.supervise, args=[stopping], daemon=True).start()
        log.info("Serving. Runs: %s; retraining: %s (UTC). Prefect's pages: %s", cron, retrain_cron, server.address)
        asyncio.run(runner.start())
    finally:
        stopping.set()
        server.stop()


@dataclass
class _Schedule:
    server: Server
    runner: Runner
    parameters: dict[str, Any]
    cron: str
    retrain_cron: str
    deployments: list[UUID] = field(default_factory=list)

    def register(self) -> None:
        """Tell the server the two deployments, and start a run."""
        from prefect.deployments import run_deployment
        from prefect.types.entrypoint import EntrypointType

        from flows import cycle

        common: dict[str, Any] = {"parameters": self.parameters, "entrypoint_type": EntrypointType.MODULE_PATH}
        daily = self.runner.add_flow(cycle.run, "daily", cron=self.cron, **common)
        monthly = self.runner.add_flow(cycle.retrain, "monthly", cron=self.retrain_cron, **common)
        self.deployments = [UUID(str(daily)), UUID(str(monthly))]
        self._redirect_missed_runs()
        run_deployment(str(daily), timeout=0)

    def _redirect_missed_runs(self) -> None:
        """A run keeps the parameters that it was scheduled with. In a copy of a home, those name the original."""
        from prefect import get_client
        from prefect.client.schemas.filters import FlowRunFilter

        wanted = FlowRunFilter.model_validate(
            {"deployment_id": {"any_": self.deployments}, "state": {"type": {"any_": ["SCHEDULED"]}}}
        )
        with get_client(sync_client=True) as client:
            offset = 0
            while missed := client.read_flow_runs(flow_run_filter=wanted, offset=offset):
                for run in missed:
                    client.update_flow_run(run.id, parameters=run.parameters | self.parameters)
                offset += len(missed)

    def supervise(self, stopping: threading.Event) -> None:
        """Start the server again if it dies or loses its files. If that cannot be done, end the process, loudly."""
        misses = 0
        try:
            while not stopping.wait(CHECK_S):
                misses = 0 if self._is_registered() else misses + 1
                is_broken = self.server.process.poll() is not None or not self.server.folder.exists()
                if (is_broken or misses >= MISSES_BEFORE_RESTART) and not stopping.is_set():
                    log.warning("Prefect's server has stopped or lost its files; starting it again")
                    self.server.restart()
                    if not self._is_registered():
                        self.register()
                    misses = 0
        except Exception as error:
            if not stopping.is_set():
                log.error("Error: the schedule cannot be kept: %s", error)
                os._exit(1)

    def _is_registered(self) -> bool:
        try:
            return all(
                httpx.get(f"{self.server.address}/api/deployments/{each}").is_success for each in self.deployments
            )
        except httpx.HTTPError:
            return False
