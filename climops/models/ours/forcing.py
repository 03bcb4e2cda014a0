"""What pushes the global temperature from outside: CO2 and volcanic aerosol, observed and then continued."""

from typing import NamedTuple

import numpy as np

from climops.core.history import Eruption, History
from climops.core.periods import Month, Step
from climops.models.ours.enso import lagged
from climops.models.request import RECENT_YEARS

# The large eruptions since the CO2 record began, in round figures.
ERUPTIONS = (
    Eruption(Month.of(1963, 3), 0.09),  # Agung
    Eruption(Month.of(1974, 10), 0.03),  # Fuego
    Eruption(Month.of(1982, 4), 0.09),  # El Chichón
    Eruption(Month.of(1991, 6), 0.15),  # Pinatubo
)
MIN_YEARS = 15
CURVING_YEARS = 10
# Chosen by eye, in months: an eruption's size is known, its aerosol builds and decays, the climate responds.
SIZE_KNOWN, AEROSOL_BUILDS, AEROSOL_DECAYS, COOLING_LAG = 6, 3, 12, 8
PULSE_PEAK = 0.47  # of the pulse that those times give


class SlowCause(NamedTuple):
    """By year: what warming is taken to follow, and the standard error of that. A year with NaN is not fitted."""

    path: np.ndarray
    error: np.ndarray


def co2(history: History, years: range, pace_years: int | None = None) -> SlowCause:
    (ppm,) = history.panels["co2"].annual_of("ppm", ["Mauna Loa"], years)
    return log_co2(ppm, pace_years)


def recent_time(history: History, years: range) -> SlowCause:
    """Centuries from now, for the last 30 years and those to come."""
    since = np.array(years) - Step.YEAR.first_open(history.origin)
    return SlowCause(np.where(since >= -RECENT_YEARS, since / 100, np.nan), np.zeros(len(years)))


def log_co2(ppm: np.ndarray, pace_years: int | None = None) -> SlowCause:
    """Log CO2 less its last known value. It goes on along the parabola of its last 30 years, and later straight.

    With `pace_years`, it goes straight on at the mean pace of that many years. `h` years ahead, `error²` is
    `(curve h²)² + noise h`: the growth may or may not go on speeding up, and each year's rise has its own noise.
    """
    values = np.log(ppm)
    known = np.flatnonzero(np.isfinite(values))
    if len(known) < MIN_YEARS:
        return SlowCause(np.full(len(ppm), np.nan), values)
    last, recent = known[-1], known[-RECENT_YEARS:]
    curve, slope, _ = np.polyfit(recent - last, values[recent], 2)
    years = np.arange(len(values))
    ahead = (years - last).clip(0)
    curving = ahead.clip(max=CURVING_YEARS)
    rise = slope * ahead + curve * curving * (2 * ahead - curving)
    if pace_years:
        first = known[-pace_years - 1 :][0]
        rise = (values[last] - values[first]) / (last - first) * ahead
    path = np.interp(years, known, values[known], left=np.nan) + rise
    noise = np.diff(np.diff(values[recent]) / np.diff(recent)).var() / 2
    return SlowCause(path - values[last], np.sqrt((curve * ahead**2) ** 2 + noise * ahead))


def volcanic_cooling(history: History, months: range) -> np.ndarray:
    """The lagged optical depth, where each eruption adds `peak * (exp(-age / 12) - exp(-age / 3)) / 0.47`."""
    depth = np.zeros(len(months))
    for eruption in (*ERUPTIONS, *history.eruptions):
        if eruption.month + SIZE_KNOWN <= history.origin:
            age = (np.array(months) - eruption.month).clip(0)
            pulse = np.exp(-age / AEROSOL_DECAYS) - np.exp(-age / AEROSOL_BUILDS)
            depth += eruption.optical_depth * pulse / PULSE_PEAK
    return lagged(depth, COOLING_LAG)
