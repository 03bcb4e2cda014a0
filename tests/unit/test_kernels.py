"""The models' numerical cores, against answers worked out another way."""

import numpy as np
import pytest

from climops.core.history import Eruption, History
from climops.core.periods import Month
from climops.models.baselines import plain
from climops.models.ours import enso, forced, forcing, scaled
from climops.models.ours.pooled.habit import robust_filter
from climops.models.ours.pooled.regression import ridge, student_regression
from climops.models.ours.regression import Drift, regress
from climops.models.papers.tier_clusters import cluster
from tests.unit.builders import annual_request


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_plain_baselines():
    request = annual_request([1, 2, np.nan, 4, 8], 2006)
    centres = {model.name: model.predict(request).centre[0] for model in (plain.PERSISTENCE, plain.DRIFT, plain.NORMAL)}
    np.testing.assert_equal(centres, {"persistence": [8, 8], "drift": [9.75, 11.5], "normal": [3.75, 3.75]})
    np.testing.assert_allclose(
        plain.trend(request).centre[0], np.polyval(np.polyfit([0, 1, 3, 4], [1, 2, 4, 8], 1), [5, 6])
    )
    np.testing.assert_allclose(plain.climatology(request).quantiles([0.375, 0.5, 0.625])[0, 0], [2, 3, 4], atol=0.04)


@pytest.mark.parametrize("kind", [0, 1])
def test_the_kalman_filter_equals_the_regression_that_it_solves_year_by_year(kind, rng):
    globe, enso, noise = np.linspace(0, 1, 30) ** 2, rng.normal(size=30), scaled.USUAL_NOISE**2
    values = 10 + 2 * globe + 0.3 * enso + 0.2 * rng.normal(size=30)
    values[7] = np.nan
    state = scaled.kalman_filter(values[None], np.array([np.ones(30), globe, enso, np.ones(30)]), np.array([noise]))

    year = np.flatnonzero(np.isfinite(values))
    of_level = 1e4 + scaled.WANDERS[kind] * noise * (np.minimum.outer(year, year) + 1)
    of_swing = scaled.SWING_SHARE * noise * scaled.SWING_MEMORY ** np.abs(np.subtract.outer(year, year))
    with_slope, with_response = scaled.SLOPE_SPREAD**2 * globe[year], scaled.RESPONSE_SPREAD**2 * enso[year]
    covariance = of_level + of_swing + np.outer(with_slope, globe[year]) + np.outer(with_response, enso[year])
    covariance += noise * (1 - scaled.SWING_SHARE / 2) * np.eye(len(year))
    surprise = (values - scaled.USUAL_SLOPE * globe)[year]
    with_state, solved = np.array([of_level[-1], with_slope, with_response, of_swing[-1]]), np.linalg.inv(covariance)
    log_likelihood = -(np.linalg.slogdet(covariance).logabsdet + surprise @ solved @ surprise) / 2
    assert state.mean[:, kind, 0] == pytest.approx(with_state @ solved @ surprise + [0, scaled.USUAL_SLOPE, 0, 0])
    assert state.covariance[1, 1, kind, 0] == pytest.approx(scaled.SLOPE_SPREAD**2 - with_slope @ solved @ with_slope)
    assert state.log_likelihood[kind, 0] == pytest.approx(log_likelihood)


def test_the_kalman_filter_takes_a_jump_for_a_move_and_keeps_its_slope():
    globe = np.linspace(0, 1, 40)
    values = 1.5 * globe + 5 * (np.arange(40) >= 30)
    drivers = np.array([np.ones(40), globe, np.zeros(40), np.ones(40)])
    state = scaled.kalman_filter(values[None], drivers, np.array([scaled.USUAL_NOISE**2]))
    assert state.mean[:2, 0, 0] == pytest.approx([5, 1.5], abs=0.15)


def test_the_robust_filter_step_by_step():
    habit = robust_filter(np.array([[0.02, np.nan, 0.04, 1.0]]))
    first_volatility = (0.04 + 1.25 * 0.02 + 0.002) / 2
    second_volatility = first_volatility + (1.25 * 0.02 + 0.002 - first_volatility) / 3
    capped = 0.03 + 2 * second_volatility / 3  # growth of 100% counts as two volatilities
    last_volatility = second_volatility + (1.25 * 4 * second_volatility + 0.002 - second_volatility) / 4
    assert habit.mean[0] == pytest.approx([0.02, 0.02, 0.03, capped])
    assert habit.volatility[0] == pytest.approx(
        [first_volatility, first_volatility, second_volatility, last_volatility]
    )


def test_the_robust_filters_recent_mean_forgets_faster_than_its_long_run_mean():
    habit = robust_filter(np.r_[np.zeros(20), np.full(5, 0.005)][None])
    assert (habit.mean[0, -1], habit.recent[0, -1]) == pytest.approx((0.005 * (1 - 0.95**5), 0.005 * (1 - 0.8**5)))


def test_the_pools_prior_is_worth_thirty_cases_and_its_regression_ignores_outliers(rng):
    assert ridge(np.ones((10, 1)), np.full(10, 4.0), np.ones(10), np.zeros(1)) == pytest.approx([1])
    x = rng.normal(size=(5000, 3))
    y = x @ [0.5, 0.2, -0.3] + 0.1 * rng.normal(size=5000)
    y[:100] = 50 * x[:100, 0]
    assert student_regression(x, y, np.full(5000, 0.1), np.zeros(3)) == pytest.approx([0.5, 0.2, -0.3], abs=0.01)


@pytest.mark.parametrize("drift_variance", [0, 2])
def test_the_regression_is_statsmodels_generalised_least_squares(drift_variance, rng):
    from statsmodels.regression.linear_model import GLS

    x = np.column_stack([np.ones(45), rng.normal(size=45)])
    y = np.r_[x[:40] @ [1, 2] + rng.normal(size=40), np.full(5, np.nan)]
    apart = np.abs(np.subtract.outer(np.arange(40), np.arange(40)))
    expected = GLS(y[:40], x[:40], drift_variance * np.exp(-apart / 30) + 0.2**apart).fit()
    found = regress(x, y, Drift([drift_variance]))
    assert found.effects == pytest.approx(expected.params, rel=1e-4)
    assert found.weather_variance == pytest.approx(expected.scale)
    if not drift_variance:
        assert found.level == pytest.approx(x @ expected.params, abs=1e-4)
        assert found.level_variance == pytest.approx((x @ expected.cov_params() * x).sum(axis=1), rel=1e-4)


def test_the_regression_follows_a_level_that_drifts():
    y = np.r_[np.sin(np.arange(60) / 12), np.nan]
    found = regress(np.ones((61, 1)), y, Drift([0, 400]))
    assert found.level[-2] == pytest.approx(y[-2], abs=0.02) and found.level_variance[-1] > found.level_variance[-2]


def test_enso_continues_a_regular_cycle_and_knows_its_errors():
    cycle = 5 * np.sin(2 * np.pi * np.arange(1260) / 41)
    path = enso.continued(np.r_[cycle[:1200], np.full(60, np.nan)])
    np.testing.assert_allclose(path.values[:1230], cycle[:1230], atol=0.02)
    assert not path.values[1230:].any() and not path.errors[:, :1200].any()
    assert np.abs(path.errors[3:, 1200:1230]).max() < 0.02  # the three newest years have not run their course
    assert path.errors[:, 1230:].std() == pytest.approx(cycle.std(), rel=0.02)


def test_too_short_an_enso_record_is_not_used():
    assert not enso.continued(np.r_[np.ones(120), np.full(30, np.nan)]).values.any()


def test_a_lagged_step_approaches_exponentially():
    assert enso.lagged(np.ones(8), 4)[[3, 7]] == pytest.approx([1 - np.exp(-1), 1 - np.exp(-2)])


def test_co2_keeps_to_its_parabola_for_a_decade_and_then_to_its_tangent():
    ahead = np.arange(-39, 16)
    truth = 0.005 * ahead + 1e-4 * ahead**2
    found = forcing.log_co2(np.where(ahead <= 0, 400 * np.exp(truth), np.nan))
    np.testing.assert_allclose(found.path[ahead <= 10], truth[ahead <= 10], atol=1e-9)
    assert found.path[-1] == pytest.approx(0.06 + 5 * 0.007) and found.error[-1] == pytest.approx(1e-4 * 15**2)


def test_co2_at_a_steady_pace_keeps_its_mean_rise():
    ahead = np.arange(-39, 16)
    found = forcing.log_co2(np.where(ahead <= 0, 400 * np.exp(0.005 * ahead + 1e-4 * ahead**2), np.nan), pace_years=20)
    assert found.path[-1] == pytest.approx(15 * 0.003)


def test_an_eruption_counts_once_its_size_is_known():
    eruption, months = Eruption(Month.of(2030, 1), 0.2), range(Month.of(2030, 1), Month.of(2050, 1))
    unknown, known = (
        forcing.volcanic_cooling(History(Month.of(2030, n), {}, eruptions=(eruption,)), months) for n in (6, 7)
    )
    assert unknown.sum() == pytest.approx(0) and known.sum() == pytest.approx(0.2 * (12 - 3) / 0.47, rel=0.01)


def test_residuals_persist_and_settle_part_of_the_running_year(rng):
    from scipy.signal import lfilter

    past = lfilter([1], [1, -0.6], rng.normal(size=12 * 2000 + 6))
    past[-3:] = [0, 0, 4]
    path, open_share = forced.persist(np.r_[past, np.full(6 + 36, np.nan)], 0)
    assert path[len(past) : len(past) + 2] == pytest.approx([2.4, 1.44], abs=0.08)
    echoes = (1 - 0.6 ** np.arange(1, 13)) / 0.4
    whole_year = (echoes**2).sum() + (0.6 * echoes[-1]) ** 2 / (1 - 0.36)
    assert open_share[[-5, -4, -1]] == pytest.approx([0, (echoes[:6] ** 2).sum() / whole_year, 1], abs=0.01)


def test_k_means_finds_the_best_split():
    found = cluster(np.array([0.0, 0.001, 0.02, 0.021, 0.022, 0.05, 0.051, np.nan]))
    assert (found.scale.low, found.scale.high) == (0.0105, 0.036) and found.silhouette > 0.9
