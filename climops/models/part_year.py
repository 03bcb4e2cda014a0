"""Telling an annual forecast what the first months of its year have already shown."""

from dataclasses import replace

import numpy as np

from climops.core.arrays import nanmean
from climops.core.forecast import Forecast
from climops.models.request import RECENT_YEARS, AnnualRequest

MIN_YEARS = 10


def from_centre(request: AnnualRequest, centre: np.ndarray, drift: float = 0.1) -> Forecast:
    """A forecast for a model that gives only a central value, with `variance = noise² (1 + drift * lead)`.

    That spread is a first guess. The hindcast rescales it by the model's own past errors.
    """
    variance = request.noise**2
    forecast = Forecast.normal(request.periods, centre, variance, variance * drift * request.leads.clip(1))
    return with_part_year(request, forecast)


def with_part_year(request: AnnualRequest, forecast: Forecast) -> Forecast:
    """Move the running year toward its observed months, as far as the same months have been a guide before.

    `centre += trust * (so_far - centre)`. `so_far` is the mean of those months plus their usual difference from
    the whole year. `trust` is the slope of whole years on those months, both taken as changes from year to year so
    that the trend does not pass for skill.
    """
    has_months = np.isfinite(request.part_year).any(axis=1)
    rows = np.flatnonzero(has_months & request.active & (request.leads == 1).any(axis=1))
    if request.target.monthly is None or not len(rows):
        return forecast
    seen = np.isfinite(request.part_year[rows])  # [series, calendar month]
    years = (request.last[rows, None] - request.start + np.arange(1 - RECENT_YEARS, 1)).clip(-1)
    past = np.where(years[..., None] >= 0, request.target.monthly[rows[:, None], years], np.nan)
    whole = past.mean(axis=2)
    part = (past * seen[:, None]).sum(axis=2) / seen.sum(axis=1)[:, None]

    whole_change, part_change = np.diff(whole), np.diff(part)
    trust = nanmean(whole_change * part_change, axis=1) / (nanmean(part_change**2, axis=1) + 1e-12)
    unexplained = nanmean((whole_change - trust[:, None] * part_change) ** 2, axis=1) / 2
    so_far = nanmean(request.part_year[rows], axis=1) + nanmean(whole - part, axis=1)

    enough = np.isfinite(whole_change).sum(axis=1) >= MIN_YEARS
    rows, trust, unexplained, so_far = rows[enough], trust[enough], unexplained[enough], so_far[enough]
    running = rows, request.last[rows] + 1 - request.periods.start
    centre, scale, lasting = forecast.centre.copy(), forecast.scale.copy(), forecast.lasting.copy()
    lasting_variance = (1 - trust) ** 2 * lasting[running] * scale[running] ** 2
    centre[running] += trust * (so_far - centre[running])
    scale[running] = np.sqrt(unexplained + lasting_variance + 1e-12)
    lasting[running] = lasting_variance / scale[running] ** 2
    return replace(forecast, centre=centre, scale=scale, lasting=lasting)
