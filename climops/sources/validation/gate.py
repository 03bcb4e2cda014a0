"""The Great Expectations suite that judges a release as a whole."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from climops.core import tidy
from climops.sources.source import Source
from climops.sources.validation.rules import Rule, Scope
from climops.sources.validation.screen import Screening, extremes

WHOLE_SHARE = 0.9  # a release is wrong as a whole when this share of its series are


@dataclass(frozen=True)
class Refusal:
    """`waivable` says whether an operator may overrule it."""

    cause: str
    waivable: bool = False


def judge(
    source: Source, rows: pd.DataFrame, screening: Screening, folder: Path, every: Iterable[Source]
) -> Refusal | None:
    """Run the source's suite on a release. What `screening` holds back shows in Data Docs, but refuses nothing.

    Args:
        rows: From `screen.beside`.
        folder: The Great Expectations project.
        every: All sources, because Data Docs drop the page of any suite that they are not given.
    """
    series = rows.groupby(tidy.SERIES, observed=True, sort=False).ngroup()
    of_release = [rule for rule in source.rules if rule.scope is Scope.RELEASE]
    # The suite sees each series' extremes, so its cost does not grow with the rows.
    measures = screening.extremes | {rule.name: extremes(series, rule.apply(rows).measure) for rule in of_release}
    batch = pd.DataFrame({rule.name: pd.Series(measures.get(rule.name), dtype=float) for rule in source.rules})
    failed = [rule for rule in _failed_rules(source, batch, folder, every) if rule in of_release]
    return refusal(rows, screening, failed)


def refusal(rows: pd.DataFrame, screening: Screening, failed: Iterable[Rule]) -> Refusal | None:
    """For the rules on a whole release that have `failed`, or because nearly all its series are held back."""
    faults = [(fault(rule, rows), rule.waivable) for rule in failed]
    if len(screening.whole_series) >= WHOLE_SHARE * rows.groupby(tidy.SERIES, observed=True).ngroups:
        faults.append((screening.whole_series[0][0], all(waivable for _, waivable in screening.whole_series)))
    if not faults:
        return None
    return Refusal("; ".join(cause for cause, _ in faults), all(waivable for _, waivable in faults))


def fault(rule: Rule, rows: pd.DataFrame) -> str:
    found = rule.apply(rows)
    failing = rows.join(found)[rule.fails(found)]
    return rule.describe(next(failing.itertuples()), 1 if len(failing) == len(rows) else len(failing))


def load_library() -> None:
    """Import Great Expectations, which takes seconds, with its telemetry off."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    with warnings.catch_warnings(action="ignore"):
        import great_expectations  # noqa: F401


def _failed_rules(source: Source, batch: pd.DataFrame, folder: Path, every: Iterable[Source]) -> list[Rule]:
    """The batch is all numbers: Data Docs show values unescaped, so no user's text may reach them."""
    load_library()
    with warnings.catch_warnings(action="ignore"):
        import great_expectations as gx
        from great_expectations.data_context.types.base import ProgressBarsConfig

        folder.mkdir(exist_ok=True)
        context = gx.get_context(project_config=_project(folder), mode="ephemeral")
        context.variables.progress_bars = ProgressBarsConfig(globally=False)
        between = gx.expectations.ExpectColumnValuesToBeBetween
        for each in every:
            expectations = [between(column=rule.name, min_value=rule.low, max_value=rule.high) for rule in each.rules]
            context.suites.add(gx.ExpectationSuite(each.name, expectations))
        suite = context.suites.get(source.name)
        asset = context.data_sources.add_pandas("climops").add_dataframe_asset(source.name)
        definition = context.validation_definitions.add(
            gx.ValidationDefinition(
                name=source.name, data=asset.add_batch_definition_whole_dataframe("release"), suite=suite
            )
        )
        checkpoint = gx.Checkpoint(
            name=source.name,
            validation_definitions=[definition],
            actions=[gx.checkpoint.UpdateDataDocsAction(name="docs")],
            result_format={"result_format": "SUMMARY", "partial_unexpected_count": 5},
        )
        outcome = context.checkpoints.add(checkpoint).run(
            {"dataframe": batch.reset_index(drop=True)}, run_id=gx.RunIdentifier(run_name=source.name)
        )
    (validation,) = outcome.run_results.values()
    passed = {
        each.expectation_config.kwargs["column"]
        for each in validation.results
        if each.success and each.expectation_config
    }
    return [rule for rule in source.rules if rule.name not in passed]


def _project(folder: Path) -> Any:
    """Only results and pages are kept on disk. Suites come from the code, so they cannot go stale."""
    from great_expectations.data_context.types.base import DataContextConfig, InMemoryStoreBackendDefaults

    def on_disk(name: str) -> dict[str, str]:
        return {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(folder / name)}

    config = DataContextConfig(store_backend_defaults=InMemoryStoreBackendDefaults(), analytics_enabled=False)
    config.stores[str(config.validation_results_store_name)]["store_backend"] = on_disk("results")
    config.data_docs_sites = {
        "site": {
            "class_name": "SiteBuilder",
            "show_how_to_buttons": False,
            "store_backend": on_disk("docs"),
            "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
        }
    }
    return config
