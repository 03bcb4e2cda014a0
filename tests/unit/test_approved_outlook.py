"""A whole simulated outlook against the figures in `tests/approved`.

After a change that is meant to move them, run `make approve` and read the difference before committing it.
"""

import json
import os
from datetime import date

import pandas as pd
import pytest
import xarray as xr

from climops.jobs.run import run
from tests.helpers import ROOT, TODAY, settings_for

APPROVED = ROOT / "tests" / "approved"
YEARS_KEPT = [*range(2015, 2031), 2050, 2100]  # earlier rows only repeat the inputs
TOLERANCE = {"rtol": 1e-4, "atol": 2e-4}
ODDS_TOLERANCE = {"rtol": 0, "atol": 0.0021}  # odds are counts of draws, and one draw may tip on another processor
SCENARIO_TOLERANCE = {"rtol": 0.002, "atol": 0.003}  # there, a draw may tip to another member of FaIR


@pytest.fixture(scope="module")
def outlook(tmp_path_factory, whole_hindcasts):
    """The second outlook of a home, so that it has changes and a real-time track record."""
    settings = settings_for(tmp_path_factory.mktemp("approved"), sample_cities=2, sample_countries=2)
    run(settings, sample=True, only=["warning", "global"], as_of=date(2016, 6, 2))
    result = run(settings, sample=True, as_of=TODAY)
    assert result.failures == []
    return result.outlook.folder


def figures_of(path):
    """A file's figures as a table. Maps and trajectories are too large to keep, so their moments stand for them."""
    if path.suffix == ".csv":
        table = pd.read_csv(path)
        return table[table.year.isin(YEARS_KEPT)].reset_index(drop=True) if "year" in table else table
    with xr.open_dataset(path) as data:
        moments = [
            (name, str(values.shape), float(values.mean()), float(values.std()), "simulated")
            for name, values in data.data_vars.items()
            if values.dtype.kind == "f"
        ]
    return pd.DataFrame(moments, columns=["variable", "shape", "mean", "std", "data"]).round(5)


def leaves(value, path=""):
    """Nested JSON as pairs of a path and a plain value."""
    if isinstance(value, list):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        yield path, round(value, 5) if isinstance(value, float) else value
        return
    for key, item in value.items():
        yield from leaves(item, f"{path}/{key}")


def test_every_table_and_map(outlook):
    made = {f"{path.stem}.csv": figures_of(path) for path in outlook.iterdir() if path.suffix in (".csv", ".nc")}
    if os.environ.get("APPROVE"):
        for name, table in made.items():
            table.to_csv(APPROVED / name, index=False)
    assert set(made) == {path.name for path in APPROVED.glob("*.csv")}
    for name, table in made.items():
        tolerance = ODDS_TOLERANCE if name.endswith("_odds.csv") else TOLERANCE
        tolerance = SCENARIO_TOLERANCE if name.startswith("scenarios") else tolerance
        pd.testing.assert_frame_equal(table, pd.read_csv(APPROVED / name), obj=name, **tolerance)


def test_headlines_weights_causes_and_verification(outlook):
    record = json.loads((outlook / "outlook.json").read_text())
    pinned = {name: [product["headline"], product["weights"]] for name, product in record["products"].items()}
    pinned["causes"] = record["changes"]["causes"]
    pinned["digest"] = record["changes"]["digest"]
    pinned["verified"] = [row | {"outlook": None} for row in record["verified"]]  # an id follows the code's hash
    made = dict(leaves(pinned))
    if os.environ.get("APPROVE"):
        (APPROVED / "outlook.json").write_text(json.dumps(made, indent=0, ensure_ascii=False, sort_keys=True) + "\n")
    assert made == pytest.approx(json.loads((APPROVED / "outlook.json").read_text()), abs=ODDS_TOLERANCE["atol"])
