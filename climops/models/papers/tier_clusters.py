"""The warning paper's k-means: three ordered tiers of CO2 growth."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from climops.core.tiers import Scale


@dataclass(frozen=True)
class Clusters:
    scale: Scale
    silhouette: float


def cluster(growth: np.ndarray) -> Clusters:
    """The best three clusters, with boundaries midway between their facing edges.

    In one dimension clusters are runs of the sorted values, so every split is tried and no seed is needed.
    """
    from sklearn.metrics import silhouette_score

    values = np.sort(growth[np.isfinite(growth)])
    splits = min(
        combinations(range(1, len(values)), 2),
        key=lambda at: sum(part.var() * len(part) for part in np.split(values, at)),
    )
    scale = Scale(0, *(round(float(values[at - 1 : at + 1].mean()), 6) for at in splits))
    return Clusters(scale, float(silhouette_score(values[:, None], scale.level(values))))
