"""CSV files whose names stay text, in a spreadsheet and when read back."""

from pathlib import Path
from typing import IO

import pandas as pd

FORMULA = r"^(?='*[=+\-@\t\r])"


def write_csv(table: pd.DataFrame, target: Path | IO[str], *, header: bool = True) -> None:
    """A name that a spreadsheet would run as a formula gets a leading apostrophe."""
    if "series" in table:
        names = table.series.astype("category")
        inert = names.cat.categories.astype(str).str.replace(FORMULA, "'", regex=True)
        table = table.assign(series=names.cat.rename_categories(inert))
    table.round(5).to_csv(target, index=False, header=header, lineterminator="\n")


def labelled(table: pd.DataFrame, *, simulated: bool) -> pd.DataFrame:
    """A simulated table says so in every row."""
    return table.assign(data="simulated") if simulated else table


def read_csv(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, dtype={"series": str, "note": str, "members": str}, keep_default_na=False, na_values=[""])
    if "series" not in table:
        return table
    return table.assign(series=table.series.str.replace("^'" + FORMULA[1:], "", regex=True))
