"""A home's outlooks through time: which there were, how a figure moved, and what differs between two."""

from collections.abc import Iterator, Sequence
from itertools import islice

import pandas as pd

from climops.core.csv_files import labelled
from climops.core.errors import ClimopsError, require_known
from climops.core.outlook import Outlook
from climops.products import PRODUCTS
from climops.report.explorer import Measure
from climops.settings import Settings
from climops.store import outbox, outlooks
from climops.store.home import Home

KEY = ["series", "variable", "year"]
RANGE = ["q05", "q50", "q95"]


def find(home: Home, name: str) -> Outlook:
    """By its id, its number or its date, or as `latest` or `previous`. A date means the last outlook of that day."""
    for position, outlook in enumerate(outlooks.newest_first(home)):
        record = outlook.record
        places = {0: "latest", 1: "previous"}
        if name in (record.id, str(record.as_of), places.get(position), record.id[:5], record.id[:5].lstrip("0")):
            return outlook
    raise ClimopsError(f"There is no outlook {name!r} in {home.outlooks}. `climops history` lists them.")


def listing(settings: Settings, *, sample: bool = False) -> pd.DataFrame:
    """Every outlook that is kept and every alert, oldest first."""
    home = Home(settings.home_for(sample=sample))
    alerts = pd.DataFrame(outbox.every(home), columns=["outlook", "date", "alert", "unsent"])
    kept = [
        (each.record.id, str(each.record.as_of), ", ".join(each.record.products))
        for each in outlooks.newest_first(home)
    ]
    rows = pd.DataFrame(kept, columns=["outlook", "as_of", "products"]).merge(alerts, how="outer", on="outlook")
    rows = rows.assign(date=rows.as_of.fillna(rows.date.str[:10])).sort_values(["date", "outlook"], ignore_index=True)
    return labelled(rows[["date", "outlook", "products", "alert", "unsent"]], simulated=home.simulated)


def issues(home: Home, product: str) -> Iterator[Outlook]:
    """The outlooks with another forecast of a product than the next one's, newest first."""
    key = None
    for outlook in outlooks.newest_first(home):
        record = outlook.record.products.get(product)
        if record and record.key != key and (outlook.folder / PRODUCTS[product].main_file).exists():
            key = record.key
            yield outlook


def figures(outlook: Outlook, product: str) -> pd.DataFrame:
    rows = PRODUCTS[product].yearly(outlook.folder)
    if rows is None:
        raise ClimopsError(f"{product} has no figures by year.")
    return rows.assign(outlook=outlook.record.id, as_of=str(outlook.record.products[product].as_of))


def through_time(
    settings: Settings,
    product: str,
    *,
    series: str | None = None,
    variable: str | None = None,
    year: int | None = None,
    sample: bool = False,
) -> pd.DataFrame:
    """One figure in each outlook: by default the product's first series and variable, in the decade's first year."""
    require_known([product], PRODUCTS, "product")
    kept = list(issues(Home(settings.home_for(sample=sample)), product))
    if not kept:
        raise ClimopsError(f"No outlook has {product}.")
    newest, _ = one_series(kept[0], product, series, variable)
    wanted = (newest.series.iloc[0], newest.variable.iloc[0], year or kept[0].record.decade[0])
    tables = (figures(outlook, product) for outlook in reversed(kept))
    rows = pd.concat([table[(table[KEY] == pd.Series(wanted, KEY)).all(axis=1)] for table in tables], ignore_index=True)
    if rows.empty:
        raise ClimopsError(f"No outlook has a figure for {year}.")
    return rows.filter(["as_of", "outlook", *KEY, "kind", "level", *RANGE, "data"])


def one_series(
    outlook: Outlook, product: str, series: str | None, variable: str | None
) -> tuple[pd.DataFrame, Measure]:
    """Its rows, and how they are shown. What is not named is the product's first."""
    rows = figures(outlook, product)
    rows = rows[rows.series == _one_of(series, rows.series.unique(), "series")]
    measures = PRODUCTS[product].measures(outlook.folder, outlook.record.products[product])
    variable = _one_of(variable, [name for name in measures if name in set(rows.variable)], "variable")
    return rows[rows.variable == variable], measures[variable]


def _one_of(given: str | None, known: Sequence[str], what: str) -> str:
    by_case = {name.casefold(): name for name in known}
    if given is None:
        return known[0]
    if given.casefold() not in by_case:
        raise ClimopsError(f"There is no {what} {given!r}. Some that there are: {', '.join(islice(known, 12))}.")
    return by_case[given.casefold()]


def moves(old: Outlook, new: Outlook, product: str) -> pd.DataFrame:
    """Each figure that `old` forecast, beside `new`'s. `size` is its median's move, in widths of its old band."""
    before, after = (figures(outlook, product).filter([*KEY, "kind", "level", *RANGE]) for outlook in (old, new))
    both = after.merge(before[before.q05 < before.q95], on=KEY, suffixes=("", "_before"))
    size = (both.q50 - both.q50_before).abs() / (both.q95_before - both.q05_before)
    return both.assign(size=size).sort_values("size", ascending=False, kind="stable")
