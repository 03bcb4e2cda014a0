"""What-if: the levels, emissions and warming that assumed growth would bring. It stores nothing and alerts no one."""

from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from climops.core.csv_files import labelled
from climops.core.errors import ClimopsError, require_known
from climops.core.periods import decade_from
from climops.core.ssps import LAST_SCENARIO_YEAR, SSPS
from climops.jobs import provenance
from climops.jobs.homes import data_home
from climops.jobs.make import Workshop, last_published
from climops.models.emulator import MOST_CO2
from climops.products import PRODUCTS
from climops.products.product import LacksDataError
from climops.products.scenarios import what_if as climate
from climops.products.scenarios.projection import OTHERS, Projection
from climops.products.shared.saved import SavedForecast
from climops.products.warning.what_if import Assumption, Emissions, FuelGrowth, Rates
from climops.settings import Settings
from climops.sources.providers.fair.calibration import Calibration

NEEDED = ("warning", "global", "scenarios")
TOO_MUCH = f"There is no warming figure once the world has burnt {MOST_CO2:,} Gt, about all the fossil fuel there is."


def what_if(
    settings: Settings,
    growth: FuelGrowth | None = None,
    *,
    co2: Rates | None = None,
    net_zero: int | None = None,
    until: int | None = None,
    series: str = "World",
    others: str = OTHERS,
    page: Path | str | None = None,
    sample: bool = False,
    folder: Path | str | None = None,
) -> pd.DataFrame:
    """A row for each year, as in `warning_levels.csv`, with cumulative CO2 and warming beside the baseline's.

    Args:
        growth: For coal, oil or gas, yearly growth as a fraction: one figure, or one for each year, of which
            the last stands for the rest. The recent growth of a fuel that is left out fades over the decade.
        co2: In place of that, the growth of their CO2.
        net_zero: In place of either, the year in which their CO2 reaches zero.
        until: The last year. By default the decade's last or, with `net_zero`, 2100.
        others: The SSP that the world's other gases and land use follow.
        page: An HTML file to write as well.
    """
    decade = decade_from(date.today().year)
    if until is None:
        until = decade[-1] if net_zero is None else LAST_SCENARIO_YEAR
    if not decade.start <= until <= LAST_SCENARIO_YEAR:
        raise ClimopsError(f"Give a last year from {decade.start} to {LAST_SCENARIO_YEAR}.")
    require_known([others], SSPS, "scenario")
    if others != OTHERS and series.casefold() != "world":
        raise ClimopsError("Other gases can change only for the whole world, and not for a country or group.")
    assumption = Assumption(range(decade.start, max(until, decade[-1]) + 1), growth or {}, co2, net_zero)

    sources = list(dict.fromkeys(source for name in NEEDED for source in PRODUCTS[name].sources))
    with data_home(settings, sources, sample, folder) as home, TemporaryDirectory() as scratch:
        published = [files for name in NEEDED if (files := last_published(home, name))]
        workshop = Workshop(home, settings, date.today(), Path(scratch), published)
        made_from = provenance.for_today(home, settings, "warning")
        warning = workshop.files(made_from).folder
        forecasts = SavedForecast.load(warning, "warning")
        history = provenance.load_history(home, settings, made_from)
        emissions = Emissions.under(assumption, forecasts.of(_spelt(series, forecasts)), history, decade)
        try:
            projection, note = _projection(workshop, warning), TOO_MUCH
        except LacksDataError as error:
            projection, note = None, f"There is no warming figure, because {error}."

    if projection:
        warming = climate.warming(projection, emissions.world(forecasts.of("World")), others)
    else:
        warming = pd.DataFrame(columns=climate.COLUMNS, dtype=float)
    rows = emissions.rows.join(warming).assign(assumption=str(assumption), others=others)
    rows = rows.assign(note=rows.warming_q50.isna().map({True: note, False: ""}))
    rows = labelled(rows[rows.year <= until], simulated=home.simulated)
    if page:
        Path(page).write_text(climate.page(rows, emissions.assumed, projection, decade, others), encoding="utf-8")
    return rows


def _spelt(series: str, forecasts: SavedForecast) -> str:
    names = {name.casefold(): name for name in forecasts.series}
    if series.casefold() not in names:
        raise ClimopsError(f"There is no forecast for {series!r}. Give World, a country's ISO-3 code, or a group.")
    return names[series.casefold()]


def _projection(workshop: Workshop, warning: Path) -> Projection:
    home, settings = workshop.home, workshop.settings
    global_mean, scenarios = (provenance.for_date(home, settings, name, workshop.as_of) for name in NEEDED[1:])
    calibration = Calibration.from_table(provenance.load_history(home, settings, scenarios).tables["fair"])
    parents = {"warning": warning, "global": workshop.files(global_mean).folder}
    return Projection.of(calibration, scenarios.decade, parents)
