"""What-if: the levels and emissions that given fuel growth would bring. It stores nothing and alerts no one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from climops.core.errors import ClimopsError
from climops.core.forecast import Forecast, student_shape
from climops.jobs.hindcast import data_home, recipe_now
from climops.jobs.run import known_names
from climops.products import fuels, warning
from climops.settings import Settings
from climops.skill.blend import PUBLISHED
from climops.skill.hindcast import Hindcast
from climops.sources.providers.eia.carbon import FOSSIL

LARGEST_GROWTH = 0.5


def what_if(
    settings: Settings,
    growth: Mapping[str, float | Sequence[float]],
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
    known_names(list(growth), FOSSIL, "fossil fuel")
    with data_home(settings, ["eia"], sample, folder) as home:
        recipe = recipe_now(home, settings, "warning")
        history, decade, simulated = recipe.history(home, settings), recipe.decade, home.simulated
        models = warning.PRODUCT.problem.models(settings.without_models)
        loop = Hindcast(warning.PRODUCT.problem, history, models, fits=recipe.stored_fits(home))
    issue = next(loop.issues({recipe.cut: decade[-1]}), None)
    if issue is None or series not in set(issue.task.keys.series[issue.task.active]):
        raise ClimopsError(f"There is no forecast for {series!r}. Give World, or a country's ISO-3 code.")
    task, published = issue.task, issue.forecasts[PUBLISHED]
    row = list(task.keys.series).index(series)
    account = fuels.best_account(history.panels["eia"], series, task.target.annual[row])
    rates = np.array(
        [
            _yearly(fuel, growth.get(fuel, usual), len(decade))
            for fuel, usual in zip(FOSSIL, account.recent_growth, strict=True)
        ]
    )
    emitted = (account.shares[:, None] * np.cumprod(1 + rates, axis=1)).sum(axis=0)
    implied = emitted / np.r_[1, emitted[:-1]] - 1 + account.bias

    # Up to the decade the published estimates stand; within it, only the error of the accounts remains.
    chosen = (np.arange(len(task.keys)) == row)[:, None] & np.isin(published.periods, decade)
    centre = np.where(chosen, np.r_[np.zeros(len(published.periods) - len(decade)), implied], np.nan)
    scenario = published.overruled(
        Forecast(
            published.periods, centre, np.full(centre.shape, account.spread), 0 * centre, student_shape(fuels.TAIL)
        )
    )
    rows = warning.table(task, replace(scenario, centre=np.where(chosen, scenario.centre, np.nan))).astype(
        {"series": str}
    )
    rows = rows.join(warning.emissions(task, scenario, decade[-1]), on=["series", "year"]).assign(kind="what-if")
    rows = rows.assign(**dict(zip(FOSSIL, rates, strict=True)))
    return rows.assign(data="simulated") if simulated else rows


def _yearly(fuel: str, given: float | Sequence[float], years: int) -> np.ndarray:
    rates = np.atleast_1d(np.asarray(given, float))
    if not 1 <= len(rates) <= years or not (np.abs(rates) <= LARGEST_GROWTH).all():
        raise ClimopsError(f"Give 1 to {years} growth rates for {fuel}, each within ±{LARGEST_GROWTH:.0%} a year.")
    return np.pad(rates, (0, years - len(rates)), mode="edge")
