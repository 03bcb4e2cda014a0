"""Every model's past errors, and the widths and weights that they earn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from climops.core.forecast import EVEN_LEVELS, Forecast
from climops.core.periods import MONTHS_A_YEAR, Month
from climops.models.request import Request
from climops.skill import scores, tails
from climops.skill.blend import PUBLISHED, Calibration, lead_band

# Chosen by eye.
OWN_SPREAD_WORTH = 10  # a model's own spread counts for this many origins of errors
WILDEST = 8  # errors count as at most this many spreads, so that one tiny series cannot decide for all

# One origin's errors for one period and band of leads. The last three are means over the series, times `evidence`.
ENTRY = np.dtype(
    [
        ("band", int),
        ("known_at", int),  # the month in which the period ended
        ("evidence", float),  # a whole band of leads is worth 1, however many series and periods it has
        ("miss", float),  # the error over the size that the model's own spread led one to expect
        ("loss", float),  # the CRPS, in units of the series' noise
        ("blend_loss", float),  # the published forecast's, on the same cases
    ]
)


class Totals(NamedTuple):
    """The sums of a model's entries, each by band of leads."""

    evidence: np.ndarray
    miss: np.ndarray
    loss: np.ndarray
    blend_loss: np.ndarray


@dataclass
class Ledger:
    """An error counts from the month in which it became known, so no origin learns from its own future.

    Attributes:
        bands: The longest lead, in months, of each band of leads but the last.
        lead_years: The longest lead that is entered.
        overlap: By band, how many origins in a row share their outcomes, and so make only one trial of the models.
        tail_evidence: If it `learns_tails`: by month, the log likelihoods of the blend's errors that became known then.
    """

    bands: tuple[int, ...]
    lead_years: int
    overlap: tuple[float, ...] | float = 1
    learns_tails: bool = False
    entries: dict[str, np.ndarray] = field(default_factory=dict)
    tail_evidence: dict[int, np.ndarray] = field(default_factory=dict)

    def enter(
        self, request: Request, raw: Mapping[str, Forecast], issued: Mapping[str, Forecast], observed: np.ndarray
    ) -> None:
        """Record one origin. `raw` forecasts have their models' own spreads, and `issued` ones the widened."""
        period_count = len(request.periods)
        known_at = request.step.last_month(np.array(request.periods))
        periods_in_band = np.diff(np.array([0, *self.bands, MONTHS_A_YEAR * self.lead_years]) // request.step.months)
        slot = lead_band(self.bands, request.months_ahead) * period_count + np.arange(period_count)
        losses = {
            name: np.minimum(scores.crps(each, observed) / request.noise, WILDEST) for name, each in issued.items()
        }
        if self.learns_tails:
            sharing = (periods_in_band * self.overlap)[slot // period_count]
            self._enter_tails(issued[PUBLISHED], np.where(request.judged[:, None], observed, np.nan), sharing, known_at)
        for name, forecast in raw.items():
            errors = {"miss": _miss(forecast, observed), "loss": losses[name], "blend_loss": losses[PUBLISHED]}
            scored = request.judged[:, None] & np.isfinite(errors["miss"]) & np.isfinite(errors["blend_loss"])
            slots = slot[scored]
            count = np.bincount(slots)
            filled = np.flatnonzero(count)
            band, period = np.divmod(filled, period_count)

            new = np.empty(len(filled), ENTRY)
            new["band"] = band
            new["known_at"] = known_at[period]
            new["evidence"] = 1 / periods_in_band[band]
            for column, values in errors.items():
                new[column] = new["evidence"] * np.bincount(slots, values[scored])[filled] / count[filled]
            self.entries[name] = np.concatenate([self._entries(name), new])

    def _enter_tails(self, blend: Forecast, observed: np.ndarray, sharing: np.ndarray, known_at: np.ndarray) -> None:
        """`sharing` cases of one series make one trial. Series share their weather, so `n` of them are worth `√n`."""
        errors = (observed - blend.centre) / blend.scale
        for period, month in enumerate(known_at):
            if len(rows := np.flatnonzero(np.isfinite(errors[:, period]))):
                worth = 1 / sharing[rows, period] / np.sqrt(len(rows))
                found = tails.log_likelihoods(errors[rows, period]) @ worth
                self.tail_evidence[month] = self.tail_evidence.get(month, 0) + found

    def calibration(self, priors: Mapping[str, float], origin: Month) -> Calibration:
        """From the errors known at `origin`. A model with a prior of 0 is widened, but gets no weight.

        With `n` origins of evidence, in each band of leads:

            widening = (n * mean miss + 10) / (n + 10)
            weight   ∝ prior * (loss / blend_loss)^(-n / overlap)
        """
        widening, log_weights = {}, {}
        for name, prior in priors.items():
            known = self.totals(name, origin)
            widening[name] = (known.miss + OWN_SPREAD_WORTH) / (known.evidence + OWN_SPREAD_WORTH)
            if prior:
                loss_ratio = (known.loss + 1e-9) / (known.blend_loss + 1e-9)
                log_weights[name] = np.log(prior) - known.evidence / self.overlap * np.log(loss_ratio)
        # The floor leaves every model a trace of weight, for the series that it alone can forecast.
        best = np.max(list(log_weights.values()), axis=0)
        relative = {name: np.exp(np.maximum(log_weight - best, -50)) for name, log_weight in log_weights.items()}
        total = sum(relative.values())
        weights = {name: weight / total for name, weight in relative.items()}
        return Calibration(self.bands, widening, weights, self._tails(origin) if self.learns_tails else None)

    def _tails(self, origin: Month) -> np.ndarray:
        known = (evidence for month, evidence in self.tail_evidence.items() if month <= origin)
        return tails.shape(sum(known, np.zeros(len(tails.FREEDOM))))

    def totals(self, name: str, origin: Month) -> Totals:
        entries = self._entries(name)
        known = entries[entries["known_at"] <= origin]
        return Totals(*(np.bincount(known["band"], known[column], len(self.bands) + 1) for column in Totals._fields))

    def _entries(self, name: str) -> np.ndarray:
        return self.entries.get(name, np.empty(0, ENTRY))


def _miss(forecast: Forecast, observed: np.ndarray) -> np.ndarray:
    """`|y - centre| / scale` over its own expectation, so it averages 1 for a spread that is right."""
    expected = np.minimum(np.abs(forecast.standard_quantiles(EVEN_LEVELS)), WILDEST).mean(axis=2)
    miss = np.minimum(np.abs(observed - forecast.centre) / forecast.scale, WILDEST)
    return miss / np.where(expected > 0, expected, np.nan)
