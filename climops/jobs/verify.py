"""The real-time track record: earlier outlooks against the years observed since."""

from pathlib import Path
from typing import Any

import numpy as np

from climops.core.csv_files import read_csv
from climops.products import PRODUCTS
from climops.store import outlooks
from climops.store.home import Home


def verify(home: Home, folder: Path) -> list[dict[str, Any]]:
    """One row for each earlier issue of a product that has a forecast year now observed in `folder`."""
    earlier, found = list(outlooks.newest_first(home)), []
    for name, product in PRODUCTS.items():
        issues = {o.record["products"][name]["key"]: o for o in earlier if name in o.record["products"]}
        if not issues or not (folder / product.main_file).exists():
            continue
        now = read_csv(folder / product.main_file).query(f"kind == 'observed' and {product.verified}")
        keys = [key for key in ("series", "variable", "year") if key in now]
        truth = now.set_index(keys)["mean"].rename("observed")
        for outlook in issues.values():
            if outlook.record["decade"][0] > now.year.max():
                continue
            rows = (
                read_csv(outlook.folder / product.main_file)
                .query("kind == 'forecast'")
                .join(truth, on=keys, how="inner")
            )
            if len(rows):
                error = rows["mean"] - rows.observed
                found.append(
                    {
                        "product": name,
                        "outlook": outlook.record["id"],
                        "as_of": outlook.record["products"][name]["as_of"],
                        "years": sorted(set(rows.year)),
                        "n": len(rows),
                        "bias": error.mean(),
                        "rmse": np.sqrt((error**2).mean()),
                        "coverage": rows.observed.between(rows.q05, rows.q95).mean(),
                    }
                )
    return found
