"""Weights and widths from the errors known at an origin, and the blend that they make."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from climops.core.forecast import EVEN_LEVELS, NORMAL_SCORES, Forecast
from climops.models.base import Task
from climops.skill import scores

PUBLISHED = "published"
# Chosen by eye.
OWN_SPREAD_WORTH = 10  # a model's own spread counts for this many origins of errors
WILDEST = 8  # errors count as at most this many spreads, so that one tiny series cannot decide for all


@dataclass
class Ledger:
    """Every model's past errors, by range of leads, each entered under the month when it became known.

    `bands` are the longest leads of the ranges, in months; a last range takes whatever is longer.
    """

    bands: tuple[int, ...]
    leads: int
    entries: dict[str, np.ndarray] = field(default_factory=dict)

    def band(self, task: Task) -> np.ndarray:
        return np.searchsorted(self.bands, task.months_ahead)

    def enter(
        self, task: Task, raw: Mapping[str, Forecast], issued: Mapping[str, Forecast], observed: np.ndarray
    ) -> None:
        """Record one origin. `raw` forecasts have their models' own spreads, `issued` ones the widened."""
        band, known_at = self.band(task), (np.array(task.periods) + 1) * task.months - 1
        losses = {name: np.minimum(scores.crps(f, observed) / task.noise, WILDEST) for name, f in issued.items()}
        slot, slots = (band * len(known_at) + np.arange(len(known_at))), (len(self.bands) + 1) * len(known_at)
        # A range of leads is one piece of evidence, however many series and periods it has.
        length = np.diff(np.array([0, *self.bands, 12 * self.leads]) // task.months)
        for name, forecast in raw.items():
            usual = np.minimum(np.abs(forecast.standard_quantiles(EVEN_LEVELS)), WILDEST).mean(axis=1)[:, None]
            miss = np.minimum(np.abs(observed - forecast.centre) / forecast.scale, WILDEST) / usual
            cases = task.active[:, None] & np.isfinite(miss + losses[PUBLISHED])
            where = slot[cases]
            count = np.bincount(where, minlength=slots)
            filled = np.flatnonzero(count)
            number, period = np.divmod(filled, len(known_at))
            means = [
                np.bincount(where, each[cases], slots)[filled] / count[filled]
                for each in (miss, losses[name], losses[PUBLISHED])
            ]
            worth = 1 / length[number]
            self.entries[name] = np.r_[
                self._entries(name), np.column_stack([number, known_at[period], worth, *(worth * means)])
            ]

    def _entries(self, name: str) -> np.ndarray:
        return self.entries.get(name, np.empty((0, 6)))

    def _known(self, name: str, cut: int) -> np.ndarray:
        """`[4, band]`: evidence, and the sums of misses, of losses, and of the blend's losses on the same cases."""
        rows = self._entries(name)
        rows = rows[rows[:, 1] <= cut]
        return np.array([np.bincount(rows[:, 0].astype(int), column, len(self.bands) + 1) for column in rows.T[2:]])

    def widened(self, name: str, task: Task, forecast: Forecast) -> Forecast:
        evidence, misses, _, _ = self._known(name, task.history.cut)
        factor = (misses + OWN_SPREAD_WORTH) / (evidence + OWN_SPREAD_WORTH)
        return replace(forecast, scale=forecast.scale * factor[self.band(task)])

    def weights(self, priors: Mapping[str, float], cut: int) -> dict[str, np.ndarray]:
        """For each band: prior, times (own loss / the blend's loss) to the power of minus the evidence."""
        logs = {}
        for name, prior in priors.items():
            evidence, _, loss, blend_loss = self._known(name, cut)
            logs[name] = np.log(prior) - evidence * np.log((loss + 1e-9) / (blend_loss + 1e-9))
        best = np.max(list(logs.values()), axis=0)
        raised = {name: np.exp(np.maximum(log - best, -50)) for name, log in logs.items()}
        return {name: weight / sum(raised.values()) for name, weight in raised.items()}


def blend(members: Mapping[str, Forecast], weights: Mapping[str, np.ndarray], band: np.ndarray) -> Forecast:
    """The weighted mean of the members' quantiles. A series that a member lacks is left to the others."""
    shares = {
        name: np.where(np.isfinite(members[name].centre + members[name].scale), weight[band], 0)
        for name, weight in weights.items()
    }
    total = np.sum(list(shares.values()), axis=0)
    shares = {name: share / np.where(total > 0, total, np.nan) for name, share in shares.items()}

    def mean(part: str) -> np.ndarray:
        return np.sum([share * np.nan_to_num(getattr(members[name], part)) for name, share in shares.items()], axis=0)

    shape = None
    if any(members[name].shape is not None for name in shares):
        # A series has one shape, taken from its first period so that it does not depend on the horizon.
        first = np.arange(len(total)), (total > 0).argmax(axis=1)
        pull = {
            name: np.nan_to_num((share * members[name].scale)[first])[:, None] + 1e-30 for name, share in shares.items()
        }
        shapes = {name: NORMAL_SCORES if members[name].shape is None else members[name].shape for name in shares}
        shape = sum(pull[name] * shapes[name] for name in shares) / np.sum(list(pull.values()), axis=0)
    periods = next(iter(members.values())).periods
    return Forecast(periods, mean("centre"), mean("scale"), mean("lasting").clip(0, 1), shape)
