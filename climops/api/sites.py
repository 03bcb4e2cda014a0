"""A forecast for a table of one's own sites. It borrows a home's global data, and stores nothing."""

import warnings
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from climops.core import tidy
from climops.core.csv_files import labelled
from climops.core.errors import ClimopsError
from climops.core.files import RawFile
from climops.core.panel import Panel
from climops.core.periods import Month
from climops.jobs import provenance
from climops.products.cities import Cities, overview
from climops.settings import load_settings
from climops.skill.hindcast import Hindcast
from climops.sources import SOURCES, reading
from climops.sources.validation import screen
from climops.store.home import Home


def forecast(
    table: pd.DataFrame | Path | str, *, home: Path | str | None = None, config: Path | str | None = None
) -> pd.DataFrame:
    """Rows as in `cities.csv`. A value that fails the checks, or a site that is too short, is left out with a warning.

    Args:
        table: A plain city table, or a file that the `cities` source can read.
        home: One that `climops run` has filled.
        config: A TOML file of settings.
    """
    settings = load_settings(config, home=home)
    store, product = Home(settings.home_for(sample=False)), Cities()
    made_from = provenance.for_today(store, settings, "global")
    rows = _checked(_read(table))
    origin = max(Month(made_from.origin), Month(tidy.end_months(rows).max()))
    history = provenance.load_history(store, settings, made_from.model_copy(update={"origin": origin}))
    history = product.prepare(history.with_panel("cities", Panel.from_table(rows)))

    without = settings.without_models
    hindcast = Hindcast(product.spec, history, product.spec.cheap_members(without), without=without, keeps_score=False)
    ensemble = hindcast.latest(made_from.decade[-1])
    if ensemble is None:
        raise product.without_forecast()
    for model, error in hindcast.crashed.items():
        warnings.warn(f"The model {model} failed, so the forecast is made without it: {error}", stacklevel=2)
    lacking = overview.table(
        ensemble.request, pd.DataFrame({"mean": ensemble.published.mean[ensemble.request.active, -1]})
    )
    for row in lacking[lacking["mean"].isna()].itertuples():
        warnings.warn(f"{row.series}, {row.variable}: {row.note}.", stacklevel=2)
    result = product.outlook_rows(ensemble, made_from.decade).astype({"series": str, "variable": str})
    return labelled(result, simulated=store.simulated)


def _read(table: pd.DataFrame | Path | str) -> pd.DataFrame:
    source = SOURCES["cities"]
    with TemporaryDirectory() as scratch:
        if isinstance(table, pd.DataFrame):
            path = Path(scratch) / "table.csv"
            table.to_csv(path, index=any(table.index.names))
        else:
            path = Path(table).expanduser()
        parsed = reading.parse(source.reader, RawFile(path.name, "", path))
    for day in parsed.dropped:
        warnings.warn(day.reason, stacklevel=3)
    return source.combine([parsed.table])


def _checked(rows: pd.DataFrame) -> pd.DataFrame:
    """By the source's own rules. A period that has not ended is hidden, as it is in a run."""
    rows = rows[tidy.end_months(rows) <= Month.last_ended(date.today())]
    screening = screen.screen(SOURCES["cities"].rules, screen.beside(rows, None, may_drop_series=True), None, [])
    reasons = [report.reason for report in screening.reports]
    sound = screening.holds.applied_to(rows)
    if sound.empty:
        raise ClimopsError(" ".join(["The table has nothing to forecast from.", *reasons]))
    for reason in reasons:
        warnings.warn(reason, stacklevel=3)
    return sound
