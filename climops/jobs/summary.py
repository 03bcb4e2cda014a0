"""What a run did, in a few lines for the terminal and for Prefect's pages."""

from collections.abc import Sequence

from climops.core.outlook import REPORT_FILE
from climops.core.wording import TextTable
from climops.jobs.retrain import Retrained
from climops.jobs.run import Result
from climops.products import PRODUCTS

MAX_HELD, MAX_CAUSES = 5, 10  # for each source, and under each heading


def of(result: Result | Retrained) -> Sequence[str | TextTable]:
    return of_run(result) if isinstance(result, Result) else of_retraining(result)


def of_run(result: Result) -> list[str | TextTable]:
    lines: list[str | TextTable] = []
    if result.sent:
        lines.append(f"Alert messages sent: {result.sent}.")
    lines += [
        f"Alert {channel} did not take its message; the next run tries again." for channel in result.channels_down
    ]
    if result.unsent and not result.channels_down:
        lines.append(f"Alerts waiting for a channel that this run does not have: {result.unsent}.")
    if result.outlook is None:
        return lines

    record = result.outlook.record
    first_year, last_year = record.decade
    title = (
        f"{'SIMULATED outlook' if record.simulated else 'Outlook'} for {first_year}-{last_year}, as of {record.as_of}"
    )
    lines.append(f"\n{title}" if result.new else f"\n{title} (nothing new, so nothing recomputed)")
    lines += [held.reason for source in record.sources.values() for held in source.held_back[:MAX_HELD]]
    lines += [note for product in record.products.values() for note in product.headline.notes]
    lines += record.changes.method
    if result.new:
        lines += [f"Alert: {cause}" for causes in record.changes.causes.values() for cause in causes[:MAX_CAUSES]]
    for name, made in record.products.items():
        product = PRODUCTS[name]
        lines += product.summary(product.headline_of(made), made.provenance.decade)
    return [*lines, f"Report: {result.outlook.folder.with_name('latest') / REPORT_FILE}"]


def of_retraining(result: Retrained) -> list[str]:
    lines = [
        f"{product}: {model} trained at {count} origins" if count else f"{product}: {model} is up to date"
        for product, counts in result.trained.items()
        for model, count in counts.items()
    ]
    if result.scale:
        low, high = result.scale["in_force"]
        lines.append(
            f"k-means would now put the level boundaries at {result.scale['low']:.2%} and {result.scale['high']:.2%}. "
            f"In force: {low:.3%} and {high:.2%}. `climops adopt-scale` changes them."
        )
    return lines
