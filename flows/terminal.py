"""Results as text, for the terminal and for Prefect's artifacts. It imports nothing slow."""

import io
import logging
import re
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table

from climops.core import progress
from climops.core.wording import percent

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


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for name in header:
        result.add_column(str(name), overflow="fold")
    for row in rows:
        result.add_row(*map(printable, row))
    return result


def frame(data: Any, digits: int = 3) -> Table:
    cells = data.map(
        lambda value: ("-" if value != value else f"{value:.{digits}f}") if isinstance(value, float) else value
    )
    return table(list(cells), cells.itertuples(index=False))


def show(*parts: RenderableType, console: Console = out) -> None:
    for part in parts:
        is_text = isinstance(part, str)
        if not is_text and not console.is_terminal:
            console.width = 200
        console.print(printable(part) if is_text else part, soft_wrap=is_text)


def summary(result: Any) -> list[RenderableType]:
    """The end of a run: notes, the decade's levels, and where the report is."""
    parts: list[RenderableType] = []
    if result.sent:
        parts.append(f"Alert messages sent: {result.sent}.")
    parts += [
        f"Alert {channel} did not take its message; the next run tries again." for channel in result.channels_down
    ]
    if result.outlook is None:
        return parts
    record = result.outlook.record
    first, last = record["decade"]
    label = "SIMULATED outlook" if record["simulated"] else "Outlook"
    parts.append(
        f"\n{label} for {first}-{last}, as of "
        f"{record['as_of']}{'' if result.new else ' (nothing new, so nothing recomputed)'}"
    )
    parts += [held["reason"] for source in record["sources"].values() for held in source["held_back"][:5]]
    headlines = {name: product["headline"] for name, product in record["products"].items()}
    parts += [note for headline in headlines.values() for note in headline["notes"]] + record["changes"]["method"]
    if result.new:
        parts += [f"Alert: {line}" for lines in record["changes"]["causes"].values() for line in lines[:10]]
    if mean := headlines.get("global"):
        year = mean["first_year"]
        parts.append(
            f"Global warming in {first}: {year['q50']:.2f} °C above 1850-1900 (90%: {year['q05']:.2f} to "
            f"{year['q95']:.2f}); odds of the warmest year on record: {percent(mean['record_odds'][0])}, and in "
            f"{first + 1}: {percent(mean['record_odds'][1])}"
        )
    if cities := headlines.get("cities"):
        parts.append(f"Cities forecast: {cities['count']}")
    if warning := headlines.get("warning"):
        years = warning["levels"]
        rows = [["Level", *(year["level"] for year in years)]]
        rows += [
            [f"Odds of {i}", *(percent(year[p]) for year in years)]
            for i, p in enumerate(("p_low", "p_medium", "p_high"), 1)
        ]
        parts += ["World emissions-growth warning level:", table(["", *(year["year"] for year in years)], rows)]
    return [*parts, f"Report: {result.outlook.folder.parent / 'latest' / 'report.html'}"]


def as_markdown(result: Any) -> str:
    show(*summary(result), console=Console(file=(text := io.StringIO()), markup=False, emoji=False))
    return "\n".join(f"    {line}" for line in text.getvalue().splitlines())


def retrained(result: Any) -> list[RenderableType]:
    parts: list[RenderableType] = [
        f"{product}: {model} " + (f"trained at {count} origins" if count else "is up to date")
        for product, counts in result.trained.items()
        for model, count in counts.items()
    ]
    if scale := result.scale:
        parts.append(
            f"k-means would now put the level boundaries at {scale['low']:.2%} and {scale['high']:.2%}. In force: "
            f"{scale['in_force'][0]:.3%} and {scale['in_force'][1]:.2%}. `climops adopt-scale` changes them."
        )
    return parts


def status(state: dict[str, Any]) -> list[RenderableType]:
    outlook = state["outlook"]
    rows = [
        [s["name"], s["newest"] or "-", s["state"], (s["checked"] or "-")[:10], s["reason"]] for s in state["sources"]
    ]
    parts: list[RenderableType] = [
        f"Home: {state['home']}{' (SIMULATED data)' * state['simulated']}",
        f"Latest outlook: as of {outlook['as_of']}, {outlook['report']}" if outlook else "No outlook yet.",
        table(["Source", "Newest", "State", "Checked", "Reason"], rows),
    ]
    parts += [
        f"{held['reason']} To use it: climops accept {source['name']} {held['period']} --reason TEXT"
        for source in state["sources"]
        for held in source["held"]
    ]
    parts += [
        f"Accepted {a['source']} {a['what']} ({a['who']}, {a['at'][:10]}): {a['reason']}" for a in state["acceptances"]
    ]
    parts += [*state["failures"], f"Alerts not yet delivered: {state['unsent_alerts']}"]
    return parts + [f"Validation pages (they need a network): {state['data_docs']}"] * bool(state["data_docs"])


def what_if(rows: Any) -> list[RenderableType]:
    header = ["Year", "Coal", "Oil", "Gas", "CO2 growth", "Level", "Odds of 1/2/3", "Emissions, Mt (90%)"]
    body = [
        [
            row.year,
            *(f"{value:+.1%}" for value in (row.coal, row.oil, row.gas, row.q50)),
            row.level,
            "/".join(map(percent, (row.p_low, row.p_medium, row.p_high))),
            f"{row.mt_q50:,.0f} ({row.mt_q05:,.0f}-{row.mt_q95:,.0f})",
        ]
        for row in rows.itertuples()
    ]
    title = (
        f"{'SIMULATED data. ' * ('data' in rows)}What if, for {rows.series.iloc[0]}. A fuel not given grows as in "
        "its last ten years."
    )
    return [title, table(header, body)]


def study(result: Any) -> list[RenderableType]:
    """A reproduction's text and its smaller tables."""
    parts: list[RenderableType] = [f"{'SIMULATED data. ' * result.home.simulated}{result.title}"]
    for kind, caption, content in result.blocks:
        if kind == "text":
            parts.append(content)
        elif kind == "table" and content[1].size <= 300:
            parts += [f"\n{caption}", frame(content[1])]
    return [*parts, f"\nAll tables and figures: {result.folder / 'index.html'}"]
