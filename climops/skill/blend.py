"""The published forecast: the members, widened and weighted as their past errors have earned."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from climops.core.forecast import NORMAL_SCORES, Forecast

PUBLISHED = "published"

Plausible = np.ndarray | bool  # where a member may enter the blend, as `[series, period]` or anything that broadcasts


def lead_band(bands: tuple[int, ...], months_ahead: np.ndarray) -> np.ndarray:
    """The position of each lead's band. `bands` are their longest leads, and a last one takes whatever is longer."""
    return np.searchsorted(bands, months_ahead)


@dataclass(frozen=True)
class Calibration:
    """Each model's factor on its spread, and each member's weight, by band of leads. It holds no data."""

    bands: tuple[int, ...]
    widening: dict[str, np.ndarray]
    weights: dict[str, np.ndarray]

    def apply(
        self, raw: Mapping[str, Forecast], months_ahead: np.ndarray, plausible: Mapping[str, Plausible]
    ) -> dict[str, Forecast]:
        """Every model's widened forecast, and their blend under the name `published`."""
        band = lead_band(self.bands, months_ahead)
        widened = {name: replace(each, scale=each.scale * self.widening[name][band]) for name, each in raw.items()}
        members = {name: widened[name].only(plausible[name]) for name in self.weights}
        # The blend is not widened by its own past errors: the members' widths already answer for those.
        return widened | {PUBLISHED: blend(members, {name: weight[band] for name, weight in self.weights.items()})}


def blend(members: Mapping[str, Forecast], weights: Mapping[str, np.ndarray]) -> Forecast:
    """`quantile = Σ weight * the member's quantile / Σ weight`, over the members that have the series and period."""
    forecasts = list(members.values())
    centres = np.array([each.centre for each in forecasts])  # [member, series, period]
    scales = np.array([each.scale for each in forecasts])
    lastings = np.array([each.lasting for each in forecasts])
    shares = np.array([np.broadcast_to(weights[name], centres.shape[1:]) for name in members])
    shares = np.where(np.isfinite(centres) & np.isfinite(scales), shares, 0)
    total = shares.sum(axis=0)
    shares /= np.where(total > 0, total, np.nan)

    def mean(parts: np.ndarray) -> np.ndarray:
        return (shares * np.nan_to_num(parts, copy=False)).sum(axis=0)

    shape = _blended_shape(forecasts, shares, scales, total > 0)
    return Forecast(forecasts[0].periods, mean(centres), mean(scales), mean(lastings).clip(0, 1), shape)


def _blended_shape(
    forecasts: list[Forecast], shares: np.ndarray, scales: np.ndarray, has_forecast: np.ndarray
) -> np.ndarray | None:
    """`Σ share * scale * shape / Σ share * scale`.

    A series has one shape, taken from its first period so that it does not depend on the horizon.
    """
    if all(each.shape is None for each in forecasts):
        return None
    series, first_period = np.arange(len(has_forecast)), has_forecast.argmax(axis=1)
    pulls = np.nan_to_num((shares * scales)[:, series, first_period, None]) + 1e-30  # [member, series, 1]
    shapes = [NORMAL_SCORES if each.shape is None else each.shape for each in forecasts]
    return sum(pull * shape for pull, shape in zip(pulls, shapes, strict=True)) / pulls.sum(axis=0)
