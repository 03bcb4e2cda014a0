"""A real Prefect server and workers on loopback. Set TEST_DATABASE_URL to run the first on PostgreSQL."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, timedelta

import httpx
import psutil

from tests.helpers import ROOT, boom, environment

# These tests are about the server, so its runs do as little as they can.
SERVING = environment(
    CLIMOPS_WITHOUT_SOURCES='["gcb", "weo", "carbon_monitor", "co2", "enso", "prodes", "berkeley", "fair", "grid"]',
    CLIMOPS_SAMPLE_CITIES="1",
    CLIMOPS_WITHOUT_MODELS='["bilstm-svm-rf", "adjusted-trend", "drift", "persistence"]',
    CLIMOPS_SAMPLE_COUNTRIES="0",
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, variables, log):
    with log.open("a") as stream:
        process = psutil.Popen(command, env=variables, cwd=log.parent, stdout=stream, stderr=subprocess.STDOUT)
    try:
        yield process
    finally:
        print(log.read_text()[-5000:])
        for each in [*process.children(recursive=True), process] if process.poll() is None else []:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()


def until(found, seconds=240):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.HTTPError):
            if result := found():
                return result
        time.sleep(0.5)
    raise TimeoutError


def post(api, path, body=None):
    """Prefect's server answers 503 while its database is busy, and expects the client to ask again."""
    return until(lambda: api.post(path, json=body).raise_for_status(), 60)


def ended(api):
    """The states of the runs that have ended."""
    runs = post(api, "flow_runs/filter", {"sort": "START_TIME_ASC"}).json()
    return [run["state_type"] for run in runs if run["state_type"] in ("COMPLETED", "FAILED", "CRASHED")]


def test_a_work_pool_publishes_on_schedule_and_on_demand_and_reports_a_crash(tmp_path, providers, receiver):
    port, home, log = free_port(), tmp_path / "home", tmp_path / "log"
    (no_cities := tmp_path / "no cities").mkdir()
    variables = environment(
        PREFECT_HOME=str(tmp_path / "prefect"),
        PREFECT_API_URL=f"http://127.0.0.1:{port}/api",
        PREFECT_SERVER_ANALYTICS_ENABLED="false",
        PREFECT_WORKER_QUERY_SECONDS="1",
        CLIMOPS_HOME=str(home),
        CLIMOPS_URLS=json.dumps(providers.urls),
        CLIMOPS_WITHOUT_SOURCES=SERVING["CLIMOPS_WITHOUT_SOURCES"],
        CLIMOPS_CITIES="[]",
        CLIMOPS_OWN_CITIES=str(no_cities),
        CLIMOPS_ALERT_URLS=receiver.channel,
    )
    if database := os.environ.get("TEST_DATABASE_URL"):
        variables["PREFECT_SERVER_DATABASE_CONNECTION_URL"] = database
    api = httpx.Client(base_url=variables["PREFECT_API_URL"], timeout=30)

    def deployment(name):
        return until(lambda: api.get(f"deployments/name/climops-run/{name}").raise_for_status()).json()["id"]

    def trigger():
        post(api, f"deployments/{deployment('manual')}/create_flow_run", {"parameters": {"only": ["warning"]}})

    with running(["prefect", "server", "start", "--port", str(port), "--no-ui"], variables, log):
        until(lambda: api.get("health").is_success)
        with running(["sh", ROOT / "deployments/worker.sh"], variables, log) as worker:
            deployment("manual")  # the last to be deployed
            soon = {"interval": 86400, "anchor_date": (datetime.now(UTC) + timedelta(seconds=15)).isoformat()}
            post(api, f"deployments/{deployment('daily')}/schedules", [{"schedule": soon}])
            post(api, f"deployments/{deployment('daily')}/schedule", {})
            assert until(lambda: ended(api)) == ["COMPLETED"] and receiver.messages == []

            (path := tmp_path / "INTL.zip").write_bytes(providers.files["/eia/INTL.zip"])
            boom(path, date.today().year - 10)
            providers.files["/eia/INTL.zip"], providers.eia.updated = path.read_bytes(), "later"
            trigger()
            assert until(lambda: ended(api)[1:]) == ["COMPLETED"]
            assert len(list(home.glob("outlooks/0*"))) == 2
            assert len(receiver.titles) == 1 and "up for" in receiver.titles[0]
            assert {each["key"] for each in post(api, "artifacts/filter").json()} == {
                "climops-outlook",
                "climops-validation",
            }

            providers.faults["/eia"] = "hang"
            providers.log.clear()
            trigger()
            until(lambda: providers.log)
            worker.children(recursive=True)[-1].kill()
            assert until(lambda: receiver.titles[1:]) == ["climops: climops-run failed"]


def test_serve_runs_at_once_restarts_its_server_and_leaves_nothing_behind(tmp_path):
    port, log = free_port(), tmp_path / "log"
    api = httpx.Client(base_url=f"http://127.0.0.1:{port}/api", timeout=30)
    with running(["climops", "serve", "--sample", "--home", "home", "--port", str(port)], SERVING, log) as serve:
        assert until(lambda: ended(api)) == ["COMPLETED"] and (tmp_path / "home/outlooks/latest/report.html").exists()
        assert httpx.get(f"http://127.0.0.1:{port}/", follow_redirects=True).is_success
        assert (tmp_path / "home/prefect/ui").is_dir() and (tmp_path / "home/prefect/runner_storage").is_dir()
        schedules = {
            each["name"]: each["schedules"][0]["schedule"]["cron"] for each in post(api, "deployments/filter").json()
        }
        assert (
            all(f'"{cron}"' in (ROOT / "deployments/prefect.yaml").read_text() for cron in schedules.values())
            and len(schedules) == 2
        )
        next(child for child in serve.children() if "flows.server" in child.cmdline()).kill()
        until(lambda: api.get("health").is_success)
        children = serve.children(recursive=True)
        serve.send_signal(signal.SIGTERM)
        until(lambda: serve.poll() is not None, 60)
        assert psutil.wait_procs(children, 10)[1] == []


def test_serve_outlives_its_folder_and_a_copy_of_its_home_never_writes_to_the_original(tmp_path):
    port, log = free_port(), tmp_path / "log"
    api = httpx.Client(base_url=f"http://127.0.0.1:{port}/api", timeout=30)

    def serving(home):
        return running(["climops", "serve", "--sample", "--home", home, "--port", str(port)], SERVING, log)

    def runs(**state):
        return post(api, "flow_runs/filter", {"flow_runs": {"state": {"type": state}}}).json()

    with serving("original"):
        (first,) = until(lambda: runs(any_=["COMPLETED"]))
        (tmp_path / "original/prefect").rename(tmp_path / "deleted")
        until(lambda: [run for run in runs(any_=["COMPLETED"]) if run["id"] != first["id"]])
        (deployment,) = {run["deployment_id"] for run in runs(any_=["COMPLETED"])}
        until(lambda: [run for run in runs(any_=["SCHEDULED"]) if run["deployment_id"] == deployment])
        later = {"scheduled_time": (datetime.now(UTC) + timedelta(seconds=20)).isoformat()}
        missed = post(
            api, f"deployments/{deployment}/create_flow_run", {"state": {"type": "SCHEDULED", "state_details": later}}
        ).json()

    (tmp_path / "original").rename(tmp_path / "copy")
    with serving("copy"):
        until(lambda: missed["id"] in {run["id"] for run in runs(any_=["COMPLETED"])})
    assert not (tmp_path / "original").exists()
