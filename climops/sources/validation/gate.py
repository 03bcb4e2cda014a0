"""The Great Expectations suite that a release must pass, and how it differs from the last good one."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from climops.core.tidy import KEY, SERIES, concat, newest_label, period_label, row_at, row_ids
from climops.sources.source import Source
from climops.sources.validation.rules import Rule


@dataclass(frozen=True)
class Outcome:
    """A release passes if it has no `faults`.

    Attributes:
        waivable: Whether an operator may overrule all the faults.
        changes: How it differs from the last good release, in words.
    """

    faults: list[str]
    waivable: bool = False
    changes: str = ""


def judge(
    source: Source, table: pd.DataFrame, last_good: pd.DataFrame | None, folder: Path, every: Iterable[Source]
) -> Outcome:
    """Run the source's suite on a release.

    Args:
        folder: The Great Expectations project.
        every: All sources, because Data Docs drop the page of any suite that they are not given.
    """
    rows = _beside(table, last_good, source.may_drop_series)
    series = rows.groupby(SERIES, observed=True, sort=False).ngroup()

    def measured(rule: Rule) -> pd.Series:
        return pd.Series(rule.measure(rows), rows.index, float)

    # The suite sees each series' extremes, so its cost does not grow with the rows.
    extremes = {rule.name: measured(rule).groupby(series).agg(["min", "max"]).stack() for rule in source.rules}
    failed = _failed_rules(source, pd.DataFrame(extremes), folder, every)
    faults = [_fault(rule, rows, measured(rule)) for rule in failed]
    waivable = all(rule.waivable for rule in failed)
    return Outcome(faults, waivable, "first release" if last_good is None else _changes(rows))


def _fault(rule: Rule, rows: pd.DataFrame, measured: pd.Series) -> str:
    wrong = measured[measured.notna() & (measured.clip(rule.low, rule.high) != measured)]
    row = row_at(rows, wrong.index[0])
    fault = rule.fault.format(row=row, period=period_label(row), measure=wrong.iloc[0])
    return f"{fault} (and {len(wrong) - 1:,} more)" if 1 < len(wrong) < len(rows) else fault


def _beside(table: pd.DataFrame, last_good: pd.DataFrame | None, may_drop_series: bool) -> pd.DataFrame:
    """The rows with their `previous` values. Only like is compared with like: one provider, one unit."""
    rows = table.assign(previous=np.nan)
    if last_good is not None:
        like = [name for name in ("series", "variable", "provider", "unit") if name in table]
        old_ids, new_ids = (pd.Index(row_ids(t, [*like, "step", "period"])) for t in (last_good, table))
        position = old_ids.get_indexer(new_ids)
        rows["previous"] = np.where(position >= 0, last_good.value.to_numpy()[position], np.nan)
        lost = last_good[~old_ids.isin(new_ids)]
        comparable = row_ids(lost, like).isin(row_ids(table, like))
        if not may_drop_series:
            comparable |= ~row_ids(lost, SERIES).isin(row_ids(table, SERIES))
        lost = lost[comparable]
        rows = concat([rows, lost.assign(previous=lost.value, value=np.nan)])
    return rows[[*KEY, "value", "previous"]].sort_values(KEY, ignore_index=True)


def _changes(rows: pd.DataFrame) -> str:
    new, moved = rows[rows.previous.isna()], (rows.value - rows.previous).abs()
    text = f"{len(new):,} new"
    if len(new):
        text += f" (to {newest_label(new)})"
    text += f", {(moved > 1e-9).sum():,} revised"
    if moved.max() > 1e-9:
        row = row_at(rows, moved.idxmax())
        text += f" (most: {row.series} {row.variable} {period_label(row)}, {row.previous:g} to {row.value:g})"
    if dropped := rows.value.isna().sum():
        text += f", {dropped:,} withdrawn"
    return text


def _failed_rules(source: Source, batch: pd.DataFrame, folder: Path, every: Iterable[Source]) -> list[Rule]:
    """The batch is all numbers: Data Docs show values unescaped, so no user's text may reach them."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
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
