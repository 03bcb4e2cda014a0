"""Scores, the forecast type and the odds made from it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from climops.core.forecast import NORMAL_SCORES, Forecast, student_shape
from climops.core.tiers import Scale, median_level
from climops.products.odds import odds_and_means
from climops.skill import scores
from climops.skill.blend import blend

numbers, spreads = st.floats(-5, 5), st.floats(0.01, 3)


def one(centre, scale, shape=None):
    return Forecast(range(1), np.array([[centre]], float), np.array([[scale]], float), np.zeros((1, 1)), shape)


@given(numbers, spreads, numbers, st.sampled_from([None, NORMAL_SCORES[None], student_shape(4)]))
def test_crps_is_its_definition(centre, scale, observed, shape):
    x, step = np.linspace(-40, 40, 80001, retstep=True)
    heavy = shape is not None and shape[0, -1] > 5
    cdf = (stats.t(4, centre, scale) if heavy else stats.norm(centre, scale)).cdf(x)
    expected = np.sum((cdf - (x >= observed)) ** 2) * step
    assert scores.crps(one(centre, scale, shape), np.array([[observed]])).item() == pytest.approx(
        expected, rel=0.02, abs=2e-3
    )


@given(st.floats(-0.1, 0.1), st.floats(0.001, 0.1))
def test_tier_odds_add_up_and_the_level_is_the_medians(centre, scale):
    odds = Scale().odds(one(centre, scale, student_shape(4)))
    assert odds.sum() == pytest.approx(1) and (odds >= 0).all()
    assert median_level(odds) == Scale().level(centre)


def test_boundaries_and_rps():
    assert list(Scale().level([0.01155, 0.01156, 0.0368, 0.03681])) == [1, 2, 2, 3]
    odds = np.array([[1, 0, 0], [1, 0, 0], [0.2, 0.5, 0.3], [1, 0, 0]])
    np.testing.assert_allclose(
        scores.rps(odds, np.array([0, 0.05, 0.02, np.nan]), scale=Scale()), [0, 1, 0.065, np.nan]
    )


@given(numbers, spreads, numbers, spreads, st.floats(0.01, 0.99))
def test_a_blend_averages_quantiles(a, a_scale, b, b_scale, share):
    members, levels = (
        {"a": one(a, a_scale), "b": one(b, b_scale, student_shape(4)), "absent": one(np.nan, 1)},
        [0.05, 0.5, 0.9],
    )
    mixed = blend(
        members, {"a": np.array([share]), "b": np.array([1 - share]), "absent": np.array([9])}, np.zeros((1, 1), int)
    )
    expected = share * members["a"].quantiles(levels) + (1 - share) * members["b"].quantiles(levels)
    np.testing.assert_allclose(mixed.quantiles(levels), expected, atol=1e-6)


@pytest.mark.parametrize(("lasting", "any_of_five", "spread_of_mean"), [(1.0, 0.5, 1.0), (0.0, 0.94, 0.38)])
def test_multi_year_odds_follow_how_errors_hang_together(lasting, any_of_five, spread_of_mean):
    ahead = Forecast.normal(range(2030, 2040), np.zeros(10), 1 - lasting, lasting)
    record = ahead.over(range(2029, 2040)).given(np.r_[0.0, np.full(10, np.nan)][None])
    odds, mean = odds_and_means(pd.DataFrame({"series": ["x"], "variable": ["v"]}), record, ahead.periods, {0: [0.0]})
    found = odds.groupby("event").odds.first()
    assert found.year_above == 0.5 and found.record_year == pytest.approx(0.5, abs=0.01)
    assert found.any_year_above == found.any_record == pytest.approx(any_of_five, abs=0.015)
    assert mean.q95[0] / 1.645 == pytest.approx(spread_of_mean, abs=0.02)
