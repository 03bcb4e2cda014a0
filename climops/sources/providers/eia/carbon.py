"""What fuel use says about CO2 growth."""

import numpy as np

FOSSIL = ("coal", "oil", "gas")
# Roughly the world's split of emissions, for a file that does not give it.
USUAL_SHARES = np.array([0.42, 0.38, 0.20])


def shares(emissions: np.ndarray) -> np.ndarray:
    """Each fuel's last known share of emissions before each year. Both are `[..., fuel, year]`."""
    with np.errstate(invalid="ignore", divide="ignore"):
        known = emissions / emissions.sum(axis=-2, keepdims=True)
    result = np.empty(known.shape)
    latest = np.broadcast_to(USUAL_SHARES, known.shape[:-1])
    for year in range(known.shape[-1]):
        result[..., year] = latest
        latest = np.where(np.isfinite(known[..., year]), known[..., year], latest)
    return result


def implied_growth(use: np.ndarray, emissions: np.ndarray) -> np.ndarray:
    """Each fuel's part in CO2 growth: the growth of its use, times its share of emissions.

    Both arguments and the result are `[..., fuel, year]`, in the order of `FOSSIL`.
    """
    weights, change = shares(emissions), np.diff(use, prepend=np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        parts = weights * change / np.roll(use, 1, axis=-1)
    plays_no_part = (change == 0) | ((weights == 0) & np.isfinite(change))  # as with a fuel that is not used
    parts = np.where(plays_no_part, 0, parts)
    return np.where(np.isfinite(parts), parts, np.nan)
