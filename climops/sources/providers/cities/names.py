"""One name for each place, and one place for each name."""

import pandas as pd

from climops.core import tidy


def in_one_case(cities: pd.Series) -> pd.Series:
    """Names that differ only in case get the commonest spelling. `cities` is categorical."""
    spellings = cities.cat.categories
    folded = spellings.map(tidy.folded)
    if folded.is_unique:
        return cities
    counts = cities.value_counts(sort=False)[spellings]
    usual = counts.groupby(folded).transform("idxmax")
    return cities.map(usual).astype("category")


def told_apart(cities: pd.Series, times: pd.Series, details: list[pd.Series]) -> pd.Series:
    """Where a name has the same time twice, the first of the `details` that differs between those rows joins it."""
    for detail in details:
        rows = pd.DataFrame({"city": cities.array, "time": times.array, "detail": detail.array}).drop_duplicates()
        shared = cities.isin(rows.city[rows.duplicated(["city", "time"])]).to_numpy()
        if shared.any():
            longer = cities.astype(str).to_numpy(copy=True)
            longer[shared] += " (" + detail[shared].astype(str).to_numpy() + ")"
            cities = pd.Series(longer, cities.index, "category")
    return cities


def has_repeats(cities: pd.Series, times: pd.Series) -> bool:
    return bool(pd.DataFrame({"city": cities.array, "time": times.array}).duplicated().any())
