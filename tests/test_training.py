"""Training within a time budget."""

import logging
import time
from dataclasses import replace

import pytest

from climops.jobs import train
from climops.jobs.retrain import retrain
from climops.models.baselines.classical import THETA
from climops.products.global_mean.spec import SPEC
from tests.helpers import TODAY, changed


@pytest.mark.parametrize("seconds", [0.05, 0.4], ids=["several checkpoints", "one step overruns the budget"])
def test_running_out_of_time_is_said_once(seconds, settings, folder, monkeypatch, caplog):
    def slow(requests, terms):
        time.sleep(seconds)
        return {}

    monkeypatch.setitem(SPEC.priors, replace(THETA, name="slow", train=slow), 1)
    monkeypatch.setattr(train, "CHECKPOINT_S", 0)
    caplog.set_level(logging.INFO, "climops")
    retrain(changed(settings, train_budget_s=0.3), folder=folder, only=["global"], models=["slow"], as_of=TODAY)
    assert caplog.messages.count("slow has not finished training") == 1
