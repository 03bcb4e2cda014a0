"""What fuel use says about CO2 growth, and the reported years that contradict it."""

import numpy as np
import pandas as pd

from climops.sources.validation.suspects import Suspect

FOSSIL = ("coal", "oil", "gas")
# Roughly the world's split of emissions, for a file that does not give it.
USUAL_SHARES = np.array([0.42, 0.38, 0.20])
# In 1981-2021 world growth was never more than 2.2 points from what fuel use implied, nor over 6.3% in size.
MAX_DISAGREEMENT = 0.035
MAX_UNCHECKED_GROWTH = 0.07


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


def suspects(table: pd.DataFrame) -> list[Suspect]:
    """Years whose world CO2 is not credible. The countries add up to the world, so they go too."""
    world = table[table.series == "World"].pivot(index="period", columns="variable", values="value")
    if "co2" not in world:
        return []
    world = world.reindex(range(world.index.min(), world.index.max() + 1))
    world.columns = world.columns.astype(str)
    reported = world.co2 / world.co2.shift() - 1
    use, emissions = (world.reindex(columns=[p + f for f in FOSSIL]).to_numpy().T for p in ("", "co2_"))
    found = []
    for year, growth, implied in zip(world.index, reported, implied_growth(use, emissions).sum(axis=0), strict=True):
        if abs(growth - implied) > MAX_DISAGREEMENT:
            cause = f"while coal, oil and gas use imply {implied:+.1%}"
        elif np.isnan(implied) and abs(growth) > MAX_UNCHECKED_GROWTH:
            cause = "beyond any year on record, with no fuel figures to confirm it"
        else:
            continue
        rows = table.index[(table.period == year) & table.variable.str.startswith("co2")]
        reason = f"CO2 for {year} was held back, for the world and all countries: world CO2 moved {growth:+.1%}"
        found.append(Suspect(str(year), rows, f"{reason} {cause}."))
    return found
