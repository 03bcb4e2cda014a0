"""Results as text, for the terminal and for Prefect's artifacts. It imports nothing slow."""

import io
import logging
import re
import shlex
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table

from climops.core import progress
from climops.core.wording import TextTable, marked, percent

if TYPE_CHECKING:
    import pandas as pd

    from climops.jobs.status import Status
    from climops.papers.study import Study

FILE_WIDTH = 200  # of a table that does not go to a terminal
LARGEST_TABLE_CELLS = 300

out = Console(markup=False, highlight=False, emoji=False)


def printable(text: object) -> str:
    """Names from users' files must not drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", str(text))


def inert(text: str) -> str:
    """Text that Markdown and HTML leave alone."""
    return re.sub(r"[<>\[\]`*|]", lambda match: f"&#{ord(match[0])};", text)


class ProgressLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        progress.console.print(printable(record.getMessage()))


def show(*parts: str | TextTable, console: Console = out) -> None:
    for part in parts:
        if isinstance(part, str):
            console.print(printable(part), soft_wrap=True)
            continue
        if not console.is_terminal:
            console.width = FILE_WIDTH
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for name in part.header:
            table.add_column(str(name), overflow="fold")
        for row in part.rows:
            table.add_row(*map(printable, row))
        console.print(table)


def as_markdown(parts: Iterable[str | TextTable]) -> str:
    """As a block of code."""
    text = io.StringIO()
    show(*parts, console=Console(file=text, markup=False, emoji=False))
    return "\n".join(f"    {line}" for line in text.getvalue().splitlines())


def frame(data: pd.DataFrame) -> TextTable:
    cells = data.map(lambda value: f"{value:.3f}" if isinstance(value, float) else value).mask(data.isna(), "-")
    return TextTable(list(cells), list(cells.itertuples(index=False)))


def status(state: Status) -> list[str | TextTable]:
    sources = [
        [source.name, source.newest or "-", source.state, (source.checked or "-")[:10], source.reason]
        for source in state.sources
    ]
    parts: list[str | TextTable] = [
        f"Home: {state.home} (SIMULATED data)" if state.simulated else f"Home: {state.home}",
        f"Latest outlook: as of {state.outlook.as_of}, {state.outlook.report}" if state.outlook else "No outlook yet.",
        TextTable(["Source", "Newest", "State", "Checked", "Reason"], sources),
    ]
    for source in state.sources:
        for held in source.held:
            words = ["climops", "accept", source.name, held.period, *(["--series", held.series] if held.series else [])]
            parts.append(
                f"{held.reason} To use it: {shlex.join(words)} --reason TEXT" if held.waivable else held.reason
            )
    for each in state.acceptances:
        revoked = f". Revoked on {each.revoked}" if each.revoked else ""
        parts.append(f"Accepted {each.source} {each.label} ({each.who}, {each.at[:10]}): {each.reason}{revoked}")
    parts += [*state.failures, f"Alerts not yet delivered: {state.unsent_alerts}"]
    if state.data_docs:
        parts.append(f"Validation pages (they need a network): {state.data_docs}")
    return parts


def what_if(rows: pd.DataFrame) -> list[str | TextTable]:
    from climops.products.scenarios.what_if import milestone_rows

    shown, first = milestone_rows(rows), rows.iloc[0]

    def cells(name: str, form: str) -> pd.Series:
        return shown[name].map(form.format).mask(shown[name].isna(), "-")

    def ranged(name: str, form: str) -> pd.Series:
        low, median, high = (cells(f"{name}_{level}", form) for level in ("q05", "q50", "q95"))
        return (median + " (" + low + " to " + high + ")").mask(median == "-", "-")

    emissions = {
        "Year": shown.year,
        **{fuel.title(): cells(fuel, "{:+z.1%}") for fuel in ("coal", "oil", "gas") if shown[fuel].notna().any()},
        "CO2": cells("q50", "{:+z.1%}"),
        "Level": shown.level,
        "Odds of 1/2/3": shown[["p_low", "p_medium", "p_high"]].map(percent).agg("/".join, axis=1),
        "Falling": shown.p_falling.map(percent),
        "Peaked": shown.p_peaked.map(percent),
        "Emissions, Mt (90%)": ranged("mt", "{:,.0f}"),
    }
    climate = {
        "Year": shown.year,
        "CO2 so far, Gt": cells("gt_q50", "{:,.1f}"),
        "Baseline": cells("baseline_gt_q50", "{:,.1f}"),
        "Warming, °C (90%)": ranged("warming", "{:.2f}"),
        "Baseline, °C": cells("baseline_warming_q50", "{:.2f}"),
        "Change": cells("change_q50", "{:+z.3f}"),
    }
    first_table, second_table = (
        TextTable(list(columns), list(zip(*columns.values(), strict=True))) for columns in (emissions, climate)
    )
    return [
        marked(f"What if, for {first.series}: from {first.year}, {first.assumption}.", simulated="data" in rows),
        first_table,
        "\nOn the baseline, CO2 follows the forecast for the decade and then stays level. "
        "A what-if has no track record.",
        second_table,
        *filter(None, rows.note.unique()),
    ]


def study(result: Study) -> list[str | TextTable]:
    """A reproduction's text and its smaller tables."""
    parts: list[str | TextTable] = [marked(result.title, simulated=result.home.simulated)]
    for block in result.blocks:
        if block.cells is not None and block.cells.size <= LARGEST_TABLE_CELLS:
            parts += [f"\n{block.text}", frame(block.cells)]
        elif block.cells is None and block.image is None:
            parts.append(block.text)
    return [*parts, f"\nAll tables and figures: {result.folder / 'index.html'}"]
