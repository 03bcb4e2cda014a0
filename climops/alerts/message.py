"""The one message of an outlook, from the differences between its products and their baselines."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from climops.alerts import rules
from climops.core.csv_files import read_csv
from climops.core.wording import percent, year_spans
from climops.products import PRODUCTS
from climops.settings import Settings
from climops.store.outbox import Alert

MAX_LINES = 25  # of each kind; the report has them all
LEVELS = "warning_levels.csv"


@dataclass
class Findings:
    """What changed. `headlines` and `causes` warrant a message; `digest` goes out only on request."""

    headlines: list[str] = field(default_factory=list)
    causes: dict[str, list[str]] = field(default_factory=dict)
    digest: list[str] = field(default_factory=list)
    fired: list[str] = field(default_factory=list)

    def add(self, heading: str, headline: str, lines: list[str]) -> None:
        if lines:
            self.causes.setdefault(heading, []).extend(lines)
            self.headlines.append(headline)


def can_alert(product: str, folder: Path) -> bool:
    return product == "warning" or (folder / f"{product}_odds.csv").exists()


def compare(
    product: str, old: Path, new: Path, settings: Settings, year: int, fired: Collection[str], into: Findings
) -> None:
    """Add what one product's files say against its baseline. `year` is the as-of year."""
    if product == "warning":
        _levels(read_csv(old / LEVELS), read_csv(new / LEVELS), settings, year, into)
    elif can_alert(product, new):
        _temperatures(product, old, new, settings, year, fired, into)


def _levels(old: pd.DataFrame, new: pd.DataFrame, settings: Settings, year: int, into: Findings) -> None:
    changes = rules.level_changes(old, new, ["World", *settings.countries])
    changes = changes.assign(past=changes.year < year, country=changes.series != "World").sort_values(
        ["past", "country", "series", "year"]
    )
    for (past, name), rows in rules.rises(changes).groupby(["past", "series"], sort=False):
        size = "marginally " if rows.marginal.all() else ""
        headline = f"{name} warning level {size}up for {'past ' if past else ''}{year_spans(rows.year)}"
        lines = [
            f"{_year(row)}: level {row.old_level} -> {row.level}; odds of level "
            f"{row.level}{' or more' * (row.level < 3)} "
            f"{percent(row.old_odds)} -> {percent(row.odds)}{'; a marginal rise' * row.marginal}"
            for row in rows.itertuples()
        ]
        into.add("Warning levels, past years" if past else "Warning levels, years ahead", headline, lines)
    sharp = rules.jumps(changes, settings.all_watches)
    lines = [
        f"{_year(row)}: still level {row.level}, but odds of level 3 {percent(row.old_p_high)} -> {percent(row.p_high)}"
        for row in sharp.itertuples()
    ]
    into.add("Odds of level 3", f"odds of level 3 up sharply for {year_spans(sharp.year)}", lines)
    moved = changes[changes.level != changes.old_level]
    into.digest += [f"{_year(row)}: level {row.old_level} -> {row.level}" for row in moved.itertuples()] or [
        "No warning level changed."
    ]


def _year(row: Any) -> str:
    remarks = [f"past, {row.kind}"] * row.past + [f"new to the decade, against {row.was}"] * (row.was != row.year)
    return f"{row.series} {row.year}" + (f" ({'; '.join(remarks)})" if remarks else "")


def _temperatures(
    product: str, old: Path, new: Path, settings: Settings, year: int, fired: Collection[str], into: Findings
) -> None:
    watches = settings.all_watches
    before, after = (read_csv(folder / f"{product}_odds.csv") for folder in (old, new))
    crossed, marks = rules.crossings(before, after, watches, fired)
    into.fired += marks
    lines = [
        f"{_place(row)} {row.first_year}{' (past, not fully observed)' * (row.first_year < year)}: odds of "
        f"{'a record year' if row.event == 'record_year' else f'a year above {row.above:g} °C'} "
        f"{percent(row.old_odds)} -> {percent(row.odds)}"
        for row in crossed.itertuples()
    ]
    into.add("Watches", f"{PRODUCTS[product].title.lower()} watch crossed for {year_spans(crossed.first_year)}", lines)

    before, after = (read_csv(folder / f"{product}.csv") for folder in (old, new))
    records = rules.new_records(before, after, watches)
    lines = [
        f"{_place(row)} {row.year}: {row.mean:.2f} °C, above the old record of {row.beaten:.2f}"
        for row in records.itertuples()
    ]
    into.add("New records", f"record year {year_spans(records.year)}", lines)

    both = after[(after.year == year) & (after.variable != "anomaly")].merge(before, on=["series", "variable", "year"])
    if len(both):
        row = next(both.loc[[(both.mean_x - both.mean_y).abs().idxmax()]].itertuples())
        most = " (the city that moved most)" * (len(both) > 1)
        into.digest.append(f"{_place(row)} {year}: {row.mean_y:.2f} -> {row.mean_x:.2f} °C{most}")


def _place(row: Any) -> str:
    return "Global warming since 1850-1900," if row.variable == "warming" else f"{row.series} {row.variable},"


def moved_by_method(published: Path, recomputed: Path, settings: Settings) -> list[str]:
    """Notes on levels that a change of models, scale or code moved by itself."""
    if not (recomputed / LEVELS).exists():
        return []
    changes = rules.level_changes(
        read_csv(published / LEVELS), read_csv(recomputed / LEVELS), ["World", *settings.countries]
    )
    return [
        f"A change of method alone moved {name} from level {old} to {new} for {year_spans(rows.year)}. No alert is "
        "sent for that."
        for (name, old, new), rows in changes[changes.level != changes.old_level].groupby(
            ["series", "old_level", "level"]
        )
    ]


def compose(findings: Findings, record: Mapping[str, Any], report: Path, *, digest: bool) -> Alert | None:
    if not findings.causes and not (digest and findings.digest):
        return None
    sections = dict(findings.causes)
    if digest:
        sections["What changed"] = findings.digest
    sections["Behind it"] = record["changes"]["behind"]
    paragraphs = [
        "\n".join([f"{heading}:", *(f"- {line}" for line in lines[:MAX_LINES])])
        + (f"\n- and {len(lines) - MAX_LINES} more, in the report" if len(lines) > MAX_LINES else "")
        for heading, lines in sections.items()
    ]
    title = "; ".join(findings.headlines[:2]) + (" and more" if len(findings.headlines) > 2 else "")
    footer = f"Outlook of {record['as_of']}. Report: {report}"
    prefix = "climops (simulated)" if record["simulated"] else "climops"
    return Alert(record["id"], f"{prefix}: {title or 'new outlook'}", "\n\n".join([*paragraphs, footer]))
