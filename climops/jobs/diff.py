"""What changed between two outlooks, in words."""

from climops.core.outlook import Outlook
from climops.core.wording import TextTable, listed, marked
from climops.jobs import history
from climops.products import PRODUCTS
from climops.report.explorer import Measure
from climops.settings import Settings
from climops.store.home import Home

MOVES_SHOWN = 5


def diff(
    settings: Settings, old: str = "previous", new: str = "latest", *, sample: bool = False
) -> list[str | TextTable]:
    """As they were published, so a change of method shows too."""
    home = Home(settings.home_for(sample=sample))
    before, after = history.find(home, old), history.find(home, new)
    was, now = before.record, after.record
    lines: list[str | TextTable] = [marked(f"From {was.id} to {now.id}", simulated=now.simulated)]
    if was.code_version != now.code_version:
        lines.append(f"The code changed from {was.code_version} to {now.code_version}.")
    for name, source in now.sources.items():
        then = was.sources.get(name)
        if then is None or (then.release, then.newest, then.state) != (source.release, source.newest, source.state):
            earlier = f"to {then.newest}, {then.state}" if then and then.newest else "absent"
            lines.append(f"{source.title}: to {source.newest or 'nothing'}, {source.state}; it was {earlier}.")
    for name in [name for name in PRODUCTS if name in was.products.keys() | now.products.keys()]:
        lines += _of_product(before, after, name)
    return lines


def _of_product(before: Outlook, after: Outlook, name: str) -> list[str | TextTable]:
    product, was, now = PRODUCTS[name], before.record.products.get(name), after.record.products.get(name)
    if was is None or now is None:
        return [f"\n{product.title}: {'added' if now else 'left out'}."]
    if was.key == now.key or product.yearly(after.folder) is None:
        return [f"\n{product.title}: {'unchanged' if was.key == now.key else 'made again'}."]
    old_series, new_series = (set(history.figures(outlook, name).series) for outlook in (before, after))
    lines: list[str | TextTable] = [f"\n{product.title}:"]
    for verb, series in (("Added", new_series - old_series), ("Dropped", old_series - new_series)):
        if series:
            lines.append(f"{verb}: {listed(sorted(series))}.")
    moves, measures = history.moves(before, after, name), product.measures(after.folder, now)
    if "level" in moves and len(changed := moves[moves.level != moves.level_before].sort_index()):
        steps = [f"{row.series} {row.year} from {row.level_before} to {row.level}" for row in changed.itertuples()]
        lines.append(f"Levels: {listed(steps, 12)}.")
    rows = [
        [row.series, measures[row.variable].title, row.year, *_amounts(measures[row.variable], row.q50_before, row.q50)]
        for row in moves[moves["size"] > 0].head(MOVES_SHOWN).itertuples()
    ]
    table = TextTable(["Largest moves", "Variable", "Year", "Before", "Now", "Unit"], rows)
    return [*lines, table if rows else "No forecast moved."]


def _amounts(measure: Measure, *values: float) -> list[str]:
    return [*(f"{value * measure.factor:,.{measure.digits}f}" for value in values), measure.unit]
