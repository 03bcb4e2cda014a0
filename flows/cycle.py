"""The flows. Their parameters hold no secret: settings are read where the flow runs."""

from collections.abc import Callable
from datetime import date
from typing import Any

from prefect import Flow, flow, task
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import FlowRun, State

from climops.core.errors import ClimopsError
from climops.jobs import retrain as retrain_job
from climops.jobs import run as run_job
from climops.jobs import summary, watchdog
from climops.settings import Settings, load_settings
from flows import terminal

HOUR = 3600


class FailedRunError(ClimopsError):
    """Some of the work failed; `results` say what was done."""

    def __init__(self, failures: list[str], *results: Any) -> None:
        super().__init__(" ".join(failures))
        self.results = results


def _as_task(settings: Settings) -> run_job.WrapStep:
    def worth_retrying(task: Any, run: Any, state: State) -> bool:
        return not isinstance(state.data, ClimopsError)

    def step(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def start(*args: Any) -> Any:
            # The arguments stay in this closure, and errors are redacted: Prefect stores what it is shown.
            def work() -> Any:
                try:
                    return function(*args)
                except ClimopsError, TimeoutError:
                    raise
                except Exception as error:
                    if settings.redact(error) != str(error):
                        raise RuntimeError(settings.redact(repr(error))) from None
                    raise

            limit = 2 * HOUR + settings.source_deadline_s + settings.train_budget_s
            options: dict[str, Any] = {"retries": 1, "retry_delay_seconds": 2, "retry_condition_fn": worth_retrying}
            as_task = task(name=name, timeout_seconds=limit, cache_policy=NO_CACHE, persist_result=False, **options)
            return as_task(work)()

        return start

    return step


def _report(flow: Flow, flow_run: FlowRun, state: State) -> None:
    """Tell the operator how a real, present-day run ended. After a crash, the worker calls this."""
    given = flow_run.parameters
    if not given.get("sample") and not given.get("as_of"):
        failure = None if state.is_completed() else state.message or str(state.name)
        watchdog.report(load_settings(given.get("config"), home=given.get("home")), flow.name, failure)


WATCHED: dict[str, Any] = {
    "on_completion": [_report],
    "on_failure": [_report],
    "on_crashed": [_report],
    "persist_result": False,
}


def _cycle(settings: Settings, **options: Any) -> run_job.Result:
    result = run_job.run(settings, step=_as_task(settings), in_parallel=True, **options)
    if result.stored_something:
        rows = [{key: terminal.inert(str(value)) for key, value in source.items()} for source in result.sources]
        create_table_artifact(rows, "climops-validation", "Sources and their validation")
        create_markdown_artifact(terminal.as_markdown(summary.of_run(result)), "climops-outlook", "The latest outlook")
    return result


@flow(name="climops-run", timeout_seconds=12 * HOUR, **WATCHED)
def run(
    home: str | None = None,
    config: str | None = None,
    sample: bool = False,
    folder: str | None = None,
    only: list[str] | None = None,
    as_of: date | None = None,
    refresh: bool = False,
) -> Any:
    """Pull the sources, and publish an outlook and its alerts if anything is new."""
    result = _cycle(
        load_settings(config, home=home), sample=sample, folder=folder, only=only or (), as_of=as_of, refresh=refresh
    )
    if result.failures:
        raise FailedRunError(result.failures, result)
    return (result,)


@flow(name="climops-retrain", timeout_seconds=48 * HOUR, **WATCHED)
def retrain(
    home: str | None = None,
    config: str | None = None,
    sample: bool = False,
    folder: str | None = None,
    only: list[str] | None = None,
    as_of: date | None = None,
    models: list[str] | None = None,
) -> Any:
    """Refit the costly models whose inputs have changed, then publish with the new weights."""
    settings = load_settings(config, home=home)
    options: dict[str, Any] = {"sample": sample, "folder": folder, "only": only or (), "as_of": as_of}
    trained = retrain_job.retrain(settings, models=models or (), step=_as_task(settings), **options)
    result = _cycle(settings, pull=False, **options)
    if failures := trained.failures + result.failures:
        raise FailedRunError(failures, trained, result)
    return trained, result
