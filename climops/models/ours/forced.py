"""Global temperature as a response to CO2, El Niño and eruptions, plus what the latest months leave over.

Annual means are regressed on the three drivers by generalised least squares. Each driver is then forecast:
CO2 along its recent curve, El Niño from its state at the same time of year, and aerosol by its decay.
"""

import functools

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.signal import lfilter

from climops.core.forecast import PASSING_MEMORY, Forecast
from climops.core.history import History, last_index
from climops.models.base import RECENT_YEARS, Fit, Task

# The month and peak global optical depth of the large eruptions since the CO2 record began, in round figures:
# Agung, Fuego, El Chichón and Pinatubo.
ERUPTIONS = ((12 * 1963 + 2, 0.09), (12 * 1974 + 9, 0.03), (12 * 1982 + 3, 0.09), (12 * 1991 + 5, 0.15))
MIN_YEARS = 15
# Chosen by eye, in months: an eruption's size is known, its aerosol builds and decays, the climate responds.
SIZE_KNOWN, AEROSOL_BUILDS, AEROSOL_DECAYS, COOLING_LAG = 6, 3, 12, 8
ENSO_HORIZON = 30
DRIFT_YEARS = 30
# The data up to each origin chooses among these.
ENSO_LAGS = (2, 3, 4.5, 7)
DRIFT_VARIANCES = (0.25, 0.5, 1, 2, 4)


def forced(task: Task, fit: Fit) -> Forecast | None:
    """With a fixed response."""
    return _forecast(task, (0,))


def forced_drift(task: Task, fit: Fit) -> Forecast | None:
    """With a slowly wandering level on top, for whatever CO2 does not stand for."""
    return _forecast(task, DRIFT_VARIANCES)


@functools.lru_cache(maxsize=1)  # both models ask, one after the other
def _drivers(task: Task, years: range) -> tuple[np.ndarray, ...]:
    """Log CO2 and its error by year; El Niño, its past errors and volcanic cooling by month."""
    history, months = task.history, range(12 * years.start, 12 * years.stop)
    return *_log_co2(history, years), *enso_path(history, months), lagged(_aerosol(history, months), COOLING_LAG)


def _forecast(task: Task, drift_variances: tuple[float, ...]) -> Forecast | None:
    history = task.history
    years = range(history.panels["co2"].start - 3, max(task.periods.stop + 1, history.cut // 12 + 4))
    months, observed = range(12 * years.start, 12 * years.stop), task.observed(years)[0]
    forcing, forcing_error, enso, enso_errors, cooling = _drivers(task, years)
    known = np.flatnonzero(np.isfinite(observed + forcing))
    if len(known) < MIN_YEARS:
        return None

    def design(lag: float) -> np.ndarray:
        return np.column_stack([np.ones(len(years)), forcing, _annual(lagged(enso, lag)), _annual(cooling)])

    def misfit(lag: float) -> float:
        x = design(lag)[known]
        return float(np.sum((observed[known] - x @ np.linalg.lstsq(x, observed[known])[0]) ** 2))

    lag = min(ENSO_LAGS, key=misfit)
    x = design(lag)
    effects, level, level_variance, weather_variance = _regress(x, observed, known, drift_variances)

    # Month by month, the same response leaves a residual that persists for a season or two.
    first = known[0]
    slow = np.interp(
        np.arange(len(months)), 12 * np.arange(first, len(years)) + 5.5, (level - x[:, 2:] @ effects[2:])[first:]
    )
    expected = slow + effects[2] * lagged(enso, lag) + effects[3] * cooling
    monthly = task.target.months(months)
    residual, weather_share = _persist(monthly - expected, 12 * first)
    unseen = np.isnan(monthly)
    centre = _annual(np.where(unseen, expected + residual, monthly))
    open_share = _annual(unseen)
    enso_variance = np.mean(_annual(effects[2] * lagged(enso_errors, lag) * unseen) ** 2, axis=0)
    lasting = (level_variance + (effects[1] * forcing_error) ** 2) * open_share**2
    return Forecast.normal(years, centre, weather_variance * weather_share + enso_variance, lasting).over(task.periods)


def _annual(monthly: np.ndarray) -> np.ndarray:
    return monthly.reshape(*monthly.shape[:-1], -1, 12).mean(axis=-1)


def lagged(values: np.ndarray, months: float) -> np.ndarray:
    kept = np.exp(-1 / months)
    return lfilter([1 - kept], [1, -kept], values)


def _regress(
    x: np.ndarray, observed: np.ndarray, known: np.ndarray, drift_variances: tuple[float, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Effects, the fitted level of every year, its variance, and the variance of the weather around it.

    This is a state-space smoother in Gaussian-process form, averaged over drifts by their likelihood.
    """
    apart = np.abs(np.arange(len(x))[:, None] - known)
    past, y = x[known], observed[known]
    results, likelihoods = [], []
    for variance in drift_variances:
        drift = variance * np.exp(-apart / DRIFT_YEARS)
        factor = cho_factor(drift[known] + PASSING_MEMORY ** apart[known])
        weighted = cho_solve(factor, past)
        uncertainty = np.linalg.inv(past.T @ weighted + 1e-6 * np.eye(4))  # an absent driver is all zeros
        effects = uncertainty @ weighted.T @ y
        residual = y - past @ effects
        weather = residual @ cho_solve(factor, residual) / (len(y) - 4) + 1e-12
        gain = cho_solve(factor, drift.T).T
        lever = x - gain @ past
        spread = variance - (gain * drift).sum(axis=1) + (lever @ uncertainty * lever).sum(axis=1)
        results.append((effects, x @ effects + gain @ residual, weather * spread, weather))
        likelihoods.append(
            -(len(y) - 4) / 2 * np.log(weather)
            - np.log(np.diag(factor[0])).sum()
            + np.linalg.slogdet(uncertainty)[1] / 2
        )
    weights = np.exp(np.array(likelihoods) - max(likelihoods))
    effects, level, spread, weather = (np.average(part, axis=0, weights=weights) for part in zip(*results, strict=True))
    return effects, level, spread, float(weather)


def _log_co2(history: History, years: range) -> tuple[np.ndarray, np.ndarray]:
    """Log CO2, continued along the parabola of its last 30 years for a decade and straight after that."""
    values = np.log(history.panels["co2"].of("ppm", ["Mauna Loa"], years)[0])
    known = np.flatnonzero(np.isfinite(values))
    if len(known) < MIN_YEARS:
        return values, values
    last, recent = known[-1], known[-RECENT_YEARS:]
    curve, slope, _ = np.polyfit(recent - last, values[recent], 2)
    ahead = (np.arange(len(years)) - last).clip(0)
    bend = curve * ahead.clip(max=10) * (2 * ahead - ahead.clip(max=10))
    path = np.interp(np.arange(len(years)), known, values[known], left=np.nan) + slope * ahead + bend
    # The growth may or may not go on speeding up, and each year's rise has its own noise.
    noise = np.diff(np.diff(values[recent]) / np.diff(recent)).var() / 2
    return path - values[last], np.sqrt((curve * ahead**2) ** 2 + noise * ahead)


def _aerosol(history: History, months: range) -> np.ndarray:
    depth = np.zeros(len(months))
    for month, peak in (*ERUPTIONS, *history.eruptions):
        if month + SIZE_KNOWN <= history.cut:
            age = (np.array(months) - month).clip(0)
            pulse = np.exp(-age / AEROSOL_DECAYS) - np.exp(-age / AEROSOL_BUILDS)
            depth += peak * pulse / 0.47  # the pulse's own peak
    return depth


def enso_path(history: History, months: range) -> tuple[np.ndarray, np.ndarray]:
    """The index, observed and then forecast, and the error that the same forecast made in each past year."""
    index = history.panels["enso"].months(months) if history.has("enso") else np.full(len(months), np.nan)
    now = last_index(np.isfinite(index)[None])[0]
    starts = np.arange(now - 12, 12, -12)
    starts = starts[np.isfinite(index[starts - 12])]
    path = np.nan_to_num(index)
    if len(starts) < MIN_YEARS - 3:
        return np.zeros(len(months)), np.zeros((1, len(months)))

    def state(at: np.ndarray) -> np.ndarray:
        return np.column_stack([path[at], path[at] - path[at - 3], path[at - 12]])

    # Beyond the horizon the forecast is zero, and its error is the index itself.
    ahead = np.arange(1, len(months) - now)
    errors = path[(starts[:, None] + ahead - starts[-1]) % (now + 1 - starts[-1]) + starts[-1]]
    for lead in ahead[:ENSO_HORIZON]:
        usable = starts + lead <= now
        x, y = state(starts[usable]), path[starts[usable] + lead]
        effects = np.linalg.solve(x.T @ x + np.eye(3), x.T @ y)
        errors[usable, lead - 1] = y - x @ effects
        path[now + lead] = (state(np.array([now])) @ effects)[0]
    return path, np.pad(errors, ((0, 0), (now + 1, 0)))


def _persist(residual: np.ndarray, first: int) -> tuple[np.ndarray, np.ndarray]:
    """The residual continued by an AR(3), and the share of each year's weather variance that is still open."""
    now = last_index(np.isfinite(residual)[None])[0]
    past = np.nan_to_num(residual[first : now + 1])
    memory = np.linalg.lstsq(np.column_stack([past[2:-1], past[1:-2], past[:-3]]), past[3:])[0]
    recursion, count = np.r_[1, -memory], len(residual) - now - 1
    shocks = lfilter(recursion, [1], past)
    continued = np.r_[np.zeros(first), lfilter([1], recursion, np.r_[shocks, np.zeros(count)])]
    response = lfilter([1], recursion, np.eye(count))
    variance = (_annual(np.pad(response, ((0, 0), (now + 1, 0)))) ** 2).sum(axis=0)
    return continued, variance / variance[-1]
