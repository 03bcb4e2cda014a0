"""Regions, the spread of means over years, and the tie between a global grid and the global forecast."""

import numpy as np
import pandas as pd
import pytest

from climops.core.forecast import Forecast
from climops.core.grid import Grid
from climops.core.history import History
from climops.core.panel import Panel
from climops.core.periods import Month
from climops.models.request import GridRequest
from climops.products.grid import anchor, record
from climops.products.grid.means import Sums, Years
from climops.products.grid.regions import Regions

LATITUDES, YEARS = np.arange(-89.5, 90), range(1990, 2026)
PLACES = {
    (-1.3, 36.8): "East Africa",  # Nairobi
    (-6.2, 106.8): "Southeast Asia",  # Jakarta
    (13.8, 100.5): "Southeast Asia",  # Bangkok
    (23.1, -82.4): "The Caribbean",  # Havana
    (21.3, -157.9): "Remote islands",  # Honolulu
    (51.5, -0.1): "Northern Europe",  # London
}


@pytest.mark.parametrize("west", [-180, 0])
def test_places_lie_in_regions_that_people_know(west):
    regions = Regions.of(LATITUDES, np.arange(west + 0.5, west + 360), has_land=True)
    for (lat, lon), name in PLACES.items():
        assert regions.area_of(name).reshape(180, 360)[int(lat + 90), int((lon - west) % 360)] > 0, name
    assert not regions.area_of("Tropical oceans").reshape(180, 360)[90, (22 - west) % 360]  # the Congo


def test_a_small_grid_has_only_its_own_regions_and_a_grid_of_the_sea_no_land():
    around_lima = np.arange(-14.0, -10), np.arange(-80.0, -75)
    assert Regions.of(*around_lima, has_land=True).names == ["Whole grid", "Western South America", "Tropical oceans"]
    assert Regions.of(*around_lima, has_land=False).names == ["Whole grid", "Tropical oceans"]


def test_regional_means_are_by_area_and_need_half_of_it():
    regions = Regions.of(np.array([0.0, 60]), np.array([20.0]), has_land=True)
    means = Sums.of(regions.areas, np.array([[1, np.nan], [4, 4]])).means()
    np.testing.assert_allclose(means[0], [2, np.nan])


def test_a_means_variance_is_the_globes_and_the_weather_that_is_still_open():
    globe = Forecast.normal(YEARS, np.zeros(36), 0.03, 0.01).given(np.where(np.array(YEARS) < 2020, 0, np.nan)[None])
    years = Years(np.resize([0.5, -0.5], (1, 36)), globe, Month.of(2020, 7))  # its weather's variance is 0.5
    running, five = years.mean(range(2020, 2021)), years.mean(range(2021, 2026))
    assert (running.of_globe, running.local.item()) == pytest.approx((0.04, 0.5 * (0.5 + 0.15 * 0.5)))
    assert (five.of_globe, five.local.item()) == pytest.approx((0.01 + 0.03 / 5, 0.5 * (1 / 5 + 0.15 * 3.5)))
    assert five.centre == pytest.approx(-0.1)


def test_a_widening_recovers_the_true_spread_and_uses_no_later_year():
    years = np.repeat(np.arange(2001, 2101), 50)
    errors = np.random.default_rng(0).normal(size=len(years)) * np.sqrt(0.5 + 2**2 * 0.25)
    columns = {"kind": "region", "series": "A", "origin": years - 1, "year": years, "outcome": 2 * errors}
    cases = pd.DataFrame(columns | {"error": errors, "of_globe": 0.5, "local": 0.25})
    assert record.widening(cases, "region") == pytest.approx(2, abs=0.08) and record.widening(cases, "year_1") == 1
    (first,), (every,) = (record.regional_skill(rows).itertuples() for rows in (cases[:50], cases))
    assert first.coverage < 0.85 and (every.coverage, every.skill) == pytest.approx((0.89, 0.5), abs=0.015)


@pytest.mark.parametrize(("latitudes", "is_global"), [([-75.0, 0, 75], True), ([0.0, 10, 20], False)])
def test_a_global_grid_follows_gistemps_newer_months_and_then_its_forecast(latitudes, is_global):
    start, seasons = Month.january(1990), np.tile(np.arange(12.0), 36)
    grid = Grid.sampled(np.tile(seasons[:360, None, None], (1, 3, 4)), start, np.array(latitudes), np.arange(4) * 90.0)
    monthly = np.r_[np.full(360, 0.6), 0.9, 0.7, np.full(70, np.nan)].reshape(1, 36, 12)
    gistemp = Panel(pd.DataFrame({"series": ["World"]}), 1990, monthly.mean(axis=2), monthly.mean(axis=2), monthly)
    months = range(start + 360, start + 384)
    request = GridRequest(
        history=History(Month.of(2020, 2), {"gistemp": gistemp}),
        grid=grid,
        keys=grid.sample.keys,
        values=grid.sample.values,
        start=start,
        active=np.ones(12, bool),
        periods=months,
        driver=Forecast.normal(YEARS, np.r_[np.full(30, 0.6), 0.8, np.full(5, 1.1)], 0.01, 0),
    )
    shift = anchor.shift(request, Forecast.normal(months, np.tile(seasons[:24], (12, 1)), 1, 0))
    assert shift == pytest.approx([0.3, 0.1, *[0.2] * 10, *[0.5] * 12] if is_global else 0)
