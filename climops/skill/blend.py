"""The published forecast: the members, widened and weighted as their past errors have earned."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from climops.core.forecast import Forecast, normal_scores

PUBLISHED = "published"

# Where a member may enter the blend, or a factor on its weight, as `[series, period]` or anything that broadcasts.
Plausible = np.ndarray | bool


def lead_band(bands: tuple[int, ...], months_ahead: np.ndarray) -> np.ndarray:
    """The position of each lead's band. `bands` are their longest leads, and a last one takes whatever is longer."""
    return np.searchsorted(bands, months_ahead)


@dataclass(frozen=True)
class Calibration:
    """Each model's factor on its spread, and each member's weight, by band of leads. It holds no data.

    `tails` is the blend's shape, if that is not its members'. `shift`, `[period]`, is added to its centre.
    """

    bands: tuple[int, ...]
    widening: dict[str, np.ndarray]
    weights: dict[str, np.ndarray]
    tails: np.ndarray | None = None
    shift: np.ndarray | float = 0

    def apply(
        self, raw: Mapping[str, Forecast], months_ahead: np.ndarray, plausible: Mapping[str, Plausible]
    ) -> dict[str, Forecast]:
        """Every model's widened forecast, and their blend under the name `published`."""
        band = lead_band(self.bands, months_ahead)
        widened = {name: replace(each, scale=each.scale * self.widening[name][band]) for name, each in raw.items()}
        members = {name: widened[name] for name in self.weights}
        weights = {name: weight[band] * plausible[name] for name, weight in self.weights.items()}
        # The blend is not widened by its own past errors: the members' widths already answer for those.
        published = self.shifted(blend(members, weights))
        return widened | {PUBLISHED: published if self.tails is None else replace(published, shape=self.tails)}

    def shifted(self, forecast: Forecast) -> Forecast:
        return replace(forecast, centre=forecast.centre + self.shift)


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

    Unless a member's shape changes with time, a series has one. That is taken from its first period, so that it does
    not depend on the horizon.
    """
    given = [each.shape for each in forecasts if each.shape is not None]
    if not given:
        return None
    pulls = np.nan_to_num(shares * scales) + 1e-30  # [member, series, period]
    if all(shape.shape[1] == 1 for shape in given):
        pulls = np.take_along_axis(pulls, has_forecast.argmax(axis=1)[None, :, None], axis=2)
    pulls = (pulls / pulls.sum(axis=0)).astype(given[0].dtype)
    normal = normal_scores(given[0].shape[2]).astype(given[0].dtype)
    shapes = [normal if each.shape is None else each.shape for each in forecasts]
    return reduce(np.add, (pull[..., None] * shape for pull, shape in zip(pulls, shapes, strict=True)))
