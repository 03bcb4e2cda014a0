"""One draw is one world."""

import numpy as np
import pytest

from climops.core.forecast import Forecast
from climops.core.joint import Worlds, globe_shocks

DECADE, DRAWS, YEARS = range(2030, 2040), 2048, 75


@pytest.fixture
def weather():
    """Six independent series."""
    return np.random.default_rng(0).normal(size=(6, YEARS))


def paths(values, globe, lasting=0.0, from_globe=0.0, places=()):
    shape = len(values), len(DECADE)
    forecast = Forecast(DECADE, np.zeros(shape), np.ones(shape), np.full(shape, lasting))
    names = np.array(places or [f"place {row}" for row in range(len(values))])
    worlds = Worlds.of(names, np.array(values), globe, np.full(len(values), from_globe))
    return forecast.paths(worlds.shocks(np.arange(len(values)), DECADE, DRAWS))


def test_draws_correlate_as_yearly_changes_did_with_each_other_and_with_the_globe(weather):
    globe, east, west, *_ = weather
    places = [east, east + 0.5 * west, globe - east, globe + west]
    drawn = np.corrcoef([globe_shocks(DECADE, DRAWS).passing[0, 3], *paths(places, globe)[:, 3]])
    np.testing.assert_allclose(drawn, np.corrcoef(np.diff([globe, *places])), atol=0.05)


@pytest.mark.parametrize(("lasting", "from_globe"), [(0, 0), (0.4, 0.6), (1, 0)])
def test_each_place_keeps_the_paths_that_it_has_alone(lasting, from_globe, weather):
    gappy = np.where(np.arange(YEARS) < 50, np.nan, weather[0] + weather[2])
    for place in paths([weather[0] + weather[1], gappy, np.zeros(YEARS)], weather[0], lasting, from_globe):
        lags = np.abs(np.subtract.outer(DECADE, DECADE))
        np.testing.assert_allclose(np.cov(place), lasting + (1 - lasting) * 0.2**lags, atol=0.1)


def test_places_with_no_year_in_common_are_tied_through_one_that_overlaps_both(weather):
    globe, region, *local = weather
    is_early = np.arange(YEARS) < YEARS // 2
    early, late = (
        np.where(is_early, region + 0.2 * local[0], np.nan),
        np.where(is_early, np.nan, region + 0.2 * local[1]),
    )
    alone, bridged = (np.corrcoef(paths(each, globe)[:2, 0])[0, 1] for each in ([early, late], [early, late, region]))
    assert abs(alone) < 0.15 and bridged > 0.5


def test_a_short_record_still_ties_its_own_variables(weather):
    globe, long, short, *_ = weather
    short = np.where(np.arange(YEARS) < 50, np.nan, short)
    drawn = np.corrcoef(paths([long, short, short + 5], globe, places=["A", "B", "B"])[:, 0])
    assert drawn[1, 2] > 0.99 and abs(drawn[0, 1]) < 0.3


def test_a_follower_goes_with_its_leader_as_it_has_or_else_by_its_sign(weather):
    globe, leader, other, noise, *_ = weather
    worlds, rows = Worlds.of(np.array(["A", "B"]), weather[1:3], globe, np.zeros(2)), np.arange(2)
    followers = worlds.followed_by(np.array([0, 1]), np.array([leader + noise, 0 * other]), np.array([1, -1]))
    drawn = np.corrcoef(
        [
            *worlds.shocks(rows, DECADE, DRAWS).passing[:, 4],
            *followers.shocks(rows, range(2028, 2040), DRAWS).passing[:, 6],
        ]
    )
    assert drawn[0, 2] == pytest.approx(np.corrcoef(np.diff([leader, leader + noise]))[0, 1], abs=0.04)
    assert drawn[1, 3] == pytest.approx(-1, abs=0.01)


def test_the_globes_lasting_error_is_shared(weather):
    lasting = paths(weather[1:3], weather[0], lasting=1, from_globe=0.8)[:, 0]
    assert np.corrcoef(lasting[0], globe_shocks(DECADE, DRAWS).common.ravel())[0, 1] == pytest.approx(0.8, abs=0.03)


def test_the_globes_shocks_are_the_same_in_every_file():
    longer, fewer = globe_shocks(range(2028, 2040), 1024), globe_shocks(DECADE, 32)
    np.testing.assert_array_equal(longer.passing[:, 2:, :32], fewer.passing)
    np.testing.assert_array_equal(longer.common[..., :32], fewer.common)
