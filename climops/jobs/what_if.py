"""What-if: the levels and emissions that given fuel growth would bring. It stores nothing and alerts no one."""

from pathlib import Path

import pandas as pd

from climops.core.csv_files import labelled
from climops.core.errors import ClimopsError, require_known
from climops.jobs import provenance
from climops.jobs.homes import data_home
from climops.products.warning import WarningLevels
from climops.products.warning.what_if import FuelGrowth, scenario
from climops.settings import Settings
from climops.skill.hindcast import Hindcast
from climops.sources.providers.eia.carbon import FOSSIL


def what_if(
    settings: Settings,
    growth: FuelGrowth,
    *,
    series: str = "World",
    sample: bool = False,
    folder: Path | str | None = None,
) -> pd.DataFrame:
    """The decade's rows of `warning_levels.csv` if fuel use grew so, with the growth assumed for each fuel.

    Args:
        growth: For coal, oil or gas, yearly growth as a fraction: one figure, or one for each year, of which
            the last stands for the rest. A fuel that is left out grows as in its last ten years.
    """
    require_known(growth, FOSSIL, "fossil fuel")
    product = WarningLevels()
    with data_home(settings, product.sources, sample, folder) as home:
        made_from = provenance.for_today(home, settings, product.name)
        history, fits = provenance.load_history(home, settings, made_from), provenance.load_fits(home, made_from)
    members = product.spec.members(settings.without_models)
    ensemble = Hindcast(product.spec, history, members, fits, keeps_score=False).latest(made_from.decade[-1])
    names = (
        {name.casefold(): name for name in ensemble.request.keys.series[ensemble.request.active]} if ensemble else {}
    )
    if ensemble is None or series.casefold() not in names:
        raise ClimopsError(f"There is no forecast for {series!r}. Give World, a country's ISO-3 code, or a group.")
    return labelled(scenario(ensemble, names[series.casefold()], growth, made_from.decade), simulated=home.simulated)
