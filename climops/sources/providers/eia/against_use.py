"""Reported CO2 against what the use of coal, oil and gas implies.

Each year is compared with the last one that was trusted, so the year after a wrong step cannot build on it.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from climops.core.wording import listed
from climops.sources.providers.eia.carbon import FOSSIL, USUAL_SHARES
from climops.sources.providers.eia.checks import CO2, Table, log
from climops.sources.validation.outliers import median
from climops.sources.validation.rules import Rule, Scope

# In 1981-2021 world growth was never more than 2.2 points from what fuel use implied, nor over 6.3% in size. No one
# fuel's CO2 was more than 5.1 points from its use.
WORLD_TOLERANCE, UNCHECKED_TOLERANCE, FUEL_TOLERANCE = 0.035, 0.07, 0.07
# Countries' accounts are looser. After ten years, one may miss by a multiple of its worst miss so far, and always by
# 10%. Real misses reach 16 times the worst before them.
MIN_YEARS, TIMES_THE_WORST, COUNTRY_TOLERANCE = 10, 25, 0.10
TIMES_THE_USUAL, OPINION_YEARS = 3, 20  # chosen by eye
NAMES_SHOWN = 5
SLACK_A_YEAR, MOST_SLACK = 0.005, 0.02  # added for each year in a row that is held back


class Verdicts(NamedTuple):
    """Each is `[series, year]`, but `wrong_use` is `[fuel, series, year]`. Changes are since the last trusted year."""

    reported: np.ndarray
    implied: np.ndarray
    wrong_co2: np.ndarray
    wrong_use: np.ndarray


def judge(table: Table) -> Verdicts:
    """A year with an accepted figure is not judged. It may be a step or a spike, so later years may fit either."""
    accepted = np.any([table.is_accepted(variable) for variable in (*CO2, *FOSSIL)], axis=0)
    as_step = _follow(table, accepted, are_steps=True)
    as_spike = _follow(table, accepted, are_steps=False) if accepted.any() else as_step
    is_wrong = ~accepted & (as_spike.wrong_co2 | as_spike.wrong_use.any(axis=0))
    return as_step._replace(wrong_co2=as_step.wrong_co2 & is_wrong, wrong_use=as_step.wrong_use & is_wrong)


def _follow(table: Table, accepted: np.ndarray, *, are_steps: bool) -> Verdicts:
    """`implied = Σ share * use / use in the last trusted year - 1`, with the shares of emissions of that year."""
    total, is_world = table.get("co2"), table.is_world
    use = np.array([table.get(fuel) for fuel in FOSSIL])
    emitted = np.array([table.get(part) for part in CO2[1:]])
    use_revised = np.array([table.is_revised(fuel) for fuel in FOSSIL])
    emitted_revised = np.array([table.is_revised(part) for part in CO2[1:]])
    detrended = _detrended(total), _detrended(use), _detrended(emitted)
    found = Verdicts(
        np.empty(total.shape), np.empty(total.shape), np.zeros(total.shape, bool), np.zeros(use.shape, bool)
    )

    series = np.arange(len(total))
    trusted = np.isfinite(total).argmax(axis=1)  # the position of each series' last trusted year
    agreed_years, worst_miss = np.zeros(len(total)), np.zeros(len(total))
    for year in range(total.shape[1]):
        now, then = np.s_[..., year], np.s_[..., series, trusted]
        use_factor = _ratio(use[now], use[then])
        shares = _ratio(emitted[then], emitted[then].sum(axis=0))
        shares = np.where(np.isfinite(shares).all(axis=0), shares, USUAL_SHARES[:, None])
        reported = _ratio(total[now], total[then])
        implied = np.where(shares == 0, 0, shares * use_factor).sum(axis=0)
        miss = np.abs(log(reported) - log(implied))
        slack = np.minimum(SLACK_A_YEAR * (year - trusted - 1).clip(0), MOST_SLACK)

        # Where one fuel's use and its CO2 disagree, the use is to blame only if it alone was revised or, when
        # revisions do not tell, if it is twice as far off its trend.
        odd_fuels = is_world & (
            np.abs(log(_ratio(emitted[now], emitted[then])) - log(use_factor)) > FUEL_TOLERANCE + slack
        )
        total_off, use_off, emitted_off = (np.abs(each[now] - each[then]) for each in detrended)
        use_strayed = np.where(use_revised[now] != emitted_revised[now], use_revised[now], use_off > 2 * emitted_off)
        wrong_use = odd_fuels & use_strayed & (odd_fuels.sum(axis=0) == 1)

        size = np.where(year == trusted + 1, np.abs(reported - 1), total_off)
        is_unconfirmed = np.isnan(implied) & (size > UNCHECKED_TOLERANCE)
        of_world = (miss > WORLD_TOLERANCE + slack) | odd_fuels.any(axis=0) | is_unconfirmed
        of_country = (agreed_years > MIN_YEARS) & (
            miss > np.maximum(TIMES_THE_WORST * worst_miss, COUNTRY_TOLERANCE) + slack
        )
        of_country &= np.abs(log(reported)) > np.abs(log(implied))  # otherwise its use is the likelier error
        is_wrong = np.where(is_world, of_world, of_country)

        found.reported[now] = reported - 1
        found.implied[now] = implied - 1
        found.wrong_co2[now] = is_wrong & ~wrong_use.any(axis=0)
        found.wrong_use[now] = wrong_use
        agrees = np.isfinite(miss) & ~is_wrong
        agreed_years += agrees
        worst_miss = np.where(agrees, np.fmax(worst_miss, miss), worst_miss)
        trusted = np.where(np.isfinite(total[now]) & np.where(accepted[now], are_steps, ~is_wrong), year, trusted)
    return found


def _detrended(values: np.ndarray) -> np.ndarray:
    """Logs, less their median yearly change."""
    logs = log(values)
    return logs - median(np.diff(logs, prepend=np.nan))[..., None] * np.arange(values.shape[-1])


def _ratio(values: np.ndarray, base: np.ndarray) -> np.ndarray:
    return values / np.where(base > 0, base, np.nan)


def _with_the_world(table: Table, found: Verdicts) -> np.ndarray:
    """`[series, year]`: the countries that add up to a world figure that is wrong, so that some of them are too.

    A country is spared if its own fuel use or the second opinion confirms it, or if the world's figure was revised and
    its own was not.
    """
    total, is_world = table.get("co2"), table.is_world
    if not is_world.any():
        return np.zeros(total.shape, bool)
    world = is_world.argmax()
    growth = _joint_growth(total[~is_world], is_sound=~found.wrong_co2[world] & np.isfinite(total[world]))
    sides_with_co2 = np.abs(growth - found.reported[world]) < np.abs(growth - np.nan_to_num(found.implied[world]))
    add_up = found.wrong_co2[world] & sides_with_co2
    is_confirmed = np.abs(found.reported - found.implied) < WORLD_TOLERANCE
    is_confirmed |= _opinion_agrees(table)
    revised = table.is_revised("co2")
    held = add_up & ~is_confirmed & ~(revised[world] & ~revised) & ~is_world[:, None]
    for year in np.flatnonzero(add_up[1:]) + 1:  # fuel use confirms only the growth, not the step that it builds on
        held[:, year] |= held[:, year - 1]
    return held


def _opinion_agrees(table: Table) -> np.ndarray:
    """`[series, year]`: where growth misses the second opinion by under thrice the usual, or 3.5 points."""
    if "opinion" not in table.rows:
        return np.zeros((len(table.series), len(table.years)), bool)
    miss = np.abs(np.diff(log(table.get("co2")) - log(table.get("co2", "opinion")), prepend=np.nan))
    usual = pd.DataFrame(miss.T).rolling(OPINION_YEARS, min_periods=1).mean().shift().to_numpy().T
    return miss < np.fmax(TIMES_THE_USUAL * usual, WORLD_TOLERANCE)


def _joint_growth(countries: np.ndarray, is_sound: np.ndarray) -> np.ndarray:
    """`[year]`: the growth of their sum since the last sound year. A missing figure must not look like a fall."""
    base = pd.DataFrame(countries).ffill(axis=1).to_numpy()
    base = pd.DataFrame(np.where(is_sound, base, np.nan)).ffill(axis=1).to_numpy()
    in_both = np.isfinite(countries + base)
    return _ratio(countries.sum(axis=0, where=in_both), base.sum(axis=0, where=in_both)) - 1


def _measure(rows: pd.DataFrame) -> pd.DataFrame:
    table = Table.of(rows)
    found = judge(table)
    with_the_world = _with_the_world(table, found)
    wrong = dict.fromkeys(CO2, found.wrong_co2 | with_the_world) | dict(zip(FOSSIL, found.wrong_use, strict=True))
    reasons = np.array([_reason(table, found, with_the_world, year) for year in range(len(table.years))])
    return pd.DataFrame({"measure": table.by_row(wrong), "reason": reasons[table.column]}, rows.index)


def _reason(table: Table, found: Verdicts, with_the_world: np.ndarray, year: int) -> str:
    sentences = []
    for fuel, wrong in zip(FOSSIL, found.wrong_use[:, :, year], strict=True):
        if wrong.any():
            sentences.append(f"World {fuel} use for {table.years[year]} was held back: it does not fit that fuel's CO2")
    rows = sorted(np.flatnonzero(found.wrong_co2[:, year]), key=lambda row: table.series[row] != "World")
    if rows:
        names = [str(table.series[row]).replace("World", "the world") for row in rows]
        others = pd.Series(table.get("co2")[:, year], table.series)[with_the_world[:, year] & ~found.wrong_co2[:, year]]
        whose = ", ".join(names)
        if len(others):
            largest = listed(list(others.sort_values(ascending=False).index), NAMES_SHOWN)
            whose += f" and the countries in it that nothing else confirms ({largest})"
        reported, implied = found.reported[rows[0], year], found.implied[rows[0], year]
        against = f"while coal, oil and gas use imply {implied:+.1%}"
        if np.isnan(implied):
            against = "which is beyond any year on record, with no fuel figures to confirm it"
        sentences.append(
            f"CO2 for {table.years[year]} was held back, for {whose}: since the last sound year, CO2 of {names[0]} "
            f"moved {reported:+.1%}, {against}"
        )
    return ". ".join(sentences)


FITS_FUEL_USE = Rule(
    "CO2 that fuel use contradicts", _measure, None, 0, "{row.reason}", Scope.VALUE, waivable=True, by_period=True
)
