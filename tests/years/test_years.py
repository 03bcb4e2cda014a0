"""A stateful property test. TEST_STEPS and TEST_SEED choose a longer or another one."""

import os
from contextlib import closing
from datetime import date

import numpy as np

from tests.providers.web import Receiver
from tests.years.operation import Operation
from tests.years.providers import Eia

STEPS, SEED = int(os.environ.get("TEST_STEPS", 45)), int(os.environ.get("TEST_SEED", 0))


def test_years_of_operation(settings, receiver, tmp_path, monkeypatch):
    with closing(Receiver()) as other:
        operation = Operation(SEED, STEPS, settings, tmp_path / "inputs", [receiver, other], monkeypatch)
        for _ in range(STEPS):
            operation.step()
        operation.finish()
    print(f"Up to {operation.today}: {len(operation.alerts)} alerts, {dict(operation.counts)}")
    assert operation.alerts and operation.counts["spoilt values met"]


def test_its_countries_move_as_real_ones_do():
    co2 = {key: value for key, value in Eia(0).good(date(2026, 1, 1)).items() if key.variable == "co2"}
    growth = [
        value / co2[key._replace(period=key.period - 1)] - 1
        for key, value in co2.items()
        if key.series != "World" and key.period > 1980
    ]
    assert 0.15 < np.mean(np.abs(growth) > 0.1) < 0.3
