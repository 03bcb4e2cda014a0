"""Scores, their summaries, and the real-time track record."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from climops.core.forecast import NORMAL_SHAPE, Forecast, student_shape
from climops.core.periods import Month, Step
from climops.core.tiers import Scale, median_level
from climops.skill import scores
from climops.skill.verification import verify
from tests.unit.builders import forecast

YEAR = range(2001, 2002)

numbers, spreads = st.floats(-5, 5), st.floats(0.01, 3)


@given(numbers, spreads, numbers, st.sampled_from([None, NORMAL_SHAPE, student_shape(4)]))
def test_crps_is_its_definition(centre, scale, observed, shape):
    x, step = np.linspace(-40, 40, 80001, retstep=True)
    is_heavy = shape is not None and shape.max() > 5
    cdf = (stats.t(4, centre, scale) if is_heavy else stats.norm(centre, scale)).cdf(x)
    expected = np.sum((cdf - (x >= observed)) ** 2) * step
    found = scores.crps(forecast(YEAR, centre, scale, shape=shape), np.array([[observed]])).item()
    assert found == pytest.approx(expected, rel=0.02, abs=2e-3)


@given(st.floats(-0.1, 0.1), st.floats(0.001, 0.1))
def test_tier_odds_add_up_and_the_level_is_the_medians(centre, scale):
    odds = Scale().odds(forecast(YEAR, centre, scale, shape=student_shape(4)))
    assert odds.sum() == pytest.approx(1) and (odds >= 0).all()
    assert median_level(odds) == Scale().level(centre)


def test_boundaries_and_rps():
    assert list(Scale().level([0.01155, 0.01156, 0.0368, 0.03681])) == [1, 2, 2, 3]
    odds, observed = np.array([[1, 0, 0], [1, 0, 0], [0.2, 0.5, 0.3], [1, 0, 0]]), np.array([0, 0.05, 0.02, np.nan])
    np.testing.assert_allclose(scores.rps(odds, observed, scale=Scale()), [0, 1, 0.065, np.nan])


def test_every_score_of_a_hit_a_miss_on_either_side_and_a_gap():
    cases = scores.cases(forecast(range(4), 1), np.array([[0, 3, -1, np.nan]]))
    expected = {
        "bias": [1, -2, 2, np.nan],
        "mae": [1, 2, 2, np.nan],
        "mse": [1, 4, 4, np.nan],
        "coverage": [1, 0, 0, np.nan],
        "width": [3.2897, 3.2897, 3.2897, np.nan],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(cases[name][0], values, atol=1e-4, err_msg=name)


def test_sums_are_weighted_by_group_and_months_fall_into_years_of_lead():
    months = range(Month.of(2000, 12), Month.of(2001, 3))
    two_cells = Forecast.normal(months, [[1, 1, 1], [3, 3, np.nan]], 1, 0)
    groups = {"by area": np.array([1, 0.5]), "first": np.array([1, 0])}
    sums = scores.weighted_sums(
        {"m": two_cells}, np.zeros((2, 3)), origin=Month.of(2000, 11), step=Step.MONTH, groups=groups
    )
    assert sums[["group", "lead", "n", "weight", "mse"]].round(6).values.tolist() == [
        ["by area", 0, 2, 1.5, 5.5],
        ["by area", 1, 3, 2.5, 6.5],
        ["first", 0, 1, 1, 1],
        ["first", 1, 2, 2, 2],
    ]


def sums_of(*rows, score="mse"):
    table = pd.DataFrame(rows, columns=["model", "origin", "weight", score])
    return table.assign(group="all", lead=1, n=table.weight, **{} if score == "mse" else {"mse": 1})


def test_skill_is_the_share_of_the_baselines_error_that_is_removed_on_the_same_origins():
    sums = sums_of(("base", 1, 2, 8), ("base", 2, 2, 64), ("ours", 1, 2, 2), ("ours", 2, 2, 16), ("late", 2, 2, 256))
    table = scores.summarise(sums, ["model"], baseline="base").set_index("model")
    assert table.skill.to_dict() == {"base": 0, "ours": 0.5, "late": -1}
    assert table.rmse.ours == pytest.approx(4.5**0.5) and table.n.ours == 4


def test_skill_on_tiers_is_by_rps_with_no_root():
    table = scores.summarise(sums_of(("base", 1, 2, 0.4), ("ours", 1, 2, 0.1), score="rps"), ["model"], baseline="base")
    assert list(table.skill) == [0, 0.75] and list(table.rps) == [0.2, 0.05]


def test_verification_is_forecast_less_outcome_for_years_that_were_forecast_and_are_now_observed():
    years = {"series": "World", "year": range(2019, 2024)}
    then = pd.DataFrame(years | {"kind": ["estimated", *["forecast"] * 4], "mean": 2.0, "q05": 1.5, "q95": 2.5})
    now = pd.DataFrame(years | {"kind": [*["observed"] * 4, "estimated"], "mean": [9, 1, 2, 2.4, 9]})
    outcome = verify(then, now)
    assert (outcome.years, outcome.n) == ([2020, 2021, 2022], 3)
    assert (outcome.bias, outcome.rmse, outcome.coverage) == pytest.approx((0.2, (1.16 / 3) ** 0.5, 2 / 3))
    assert verify(then, then) is None
