"""A schedule on one machine: a supervised Prefect server, and a runner for the two deployments."""

import asyncio
import os
import tempfile
import threading
from pathlib import Path
from typing import Any

from climops.core.errors import ClimopsError
from climops.core.progress import log
from flows.server import Server

CHECK_S = 5


def serve(home: Path, parameters: dict[str, Any], *, port: int, cron: str, retrain_cron: str) -> None:
    """Run now, then on the schedules, until stopped."""
    os.environ.setdefault("PREFECT_LOGGING_EXTRA_LOGGERS", "climops")
    os.environ.setdefault("PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW", "ignore")
    os.environ.setdefault("PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED", "true")  # old runs' records go
    server, stopping = Server(home, port=port, scheduling=True), threading.Event()

    def supervise() -> None:
        while not stopping.wait(CHECK_S):
            if server.process.poll() is not None:
                log.warning("Prefect's server stopped; starting it again")
                server.start()
                server.wait_until_ready()

    from prefect.client.schemas.schedules import CronSchedule
    from prefect.deployments import run_deployment
    from prefect.runner import Runner
    from prefect.types.entrypoint import EntrypointType

    from flows import cycle

    for schedule in (cron, retrain_cron):
        try:
            CronSchedule(cron=schedule)
        except ValueError:
            raise ClimopsError(f"{schedule!r} is not a cron schedule, such as '17 6 * * *'.") from None

    tempfile.tempdir = str(server.folder)  # the runner's folder in /tmp would belong to whichever user came first
    runner = Runner("climops", limit=1, pause_on_shutdown=False)
    server.start()
    try:
        server.wait_until_ready()
        threading.Thread(target=supervise, daemon=True).start()
        common: dict[str, Any] = {"parameters": parameters, "entrypoint_type": EntrypointType.MODULE_PATH}
        daily = runner.add_flow(cycle.run, "daily", cron=cron, **common)
        runner.add_flow(cycle.retrain, "monthly", cron=retrain_cron, **common)
        run_deployment(str(daily), timeout=0)
        log.info("Serving. Runs: %s; retraining: %s (UTC). Prefect's pages: %s", cron, retrain_cron, server.address)
        asyncio.run(runner.start())
    finally:
        stopping.set()
        server.stop()
