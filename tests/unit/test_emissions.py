"""Growth, tonnes, spans, groups and fuel accounts."""

from dataclasses import replace

import numpy as np
import pytest

from climops.core.tiers import Scale
from climops.products.warning import fuels, series, tables, what_if
from climops.products.warning.drivers import drivers
from climops.products.warning.paths import Paths, compounded, quantiles
from climops.products.warning.spec import growth_request
from tests.unit.builders import emissions_history, panel

YEARS = np.arange(14)
nan = np.nan


def test_growth_skips_gaps_zeros_and_changed_borders():
    growth = series.growth(panel(2010, FRA_co2=[10, 0, 5, 6], SDN_co2=[10, 11, 5, 6], World_co2=[100, 110, nan, 99]))
    assert list(growth.keys.series) == ["World", "FRA", "SDN"]
    np.testing.assert_allclose(growth.annual, [[nan, 0.1, nan, nan], [nan, nan, nan, 0.2], [nan, 0.1, nan, 0.2]])


def test_a_group_is_the_sum_of_its_members_in_the_years_that_all_have():
    eia = panel(2000, World_co2=[90] * 4, AAA_co2=[10, 20, 30, 40], BBB_co2=[10, 10, 15, nan])
    asked = {"Pair": ("AAA", "BBB"), "Typo": ("AAA", "ZZZ"), "world": ("AAA",), "BBB": ("AAA",)}
    history = emissions_history(eia, groups=asked)
    growth = history.panels["growth"]
    np.testing.assert_allclose(growth.annual_of("growth", ["Pair"], growth.years), [[nan, 0.5, 0.5, nan]])
    assert series.groups_left_out(asked, history) == [
        "The group Typo is left out: EIA has no CO2 for ZZZ.",
        "The group world is left out: a country or the world has that name.",
        "The group BBB is left out: a country or the world has that name.",
    ]


def test_tonnes_compound_along_each_draw_from_the_last_observation():
    draws = np.linspace(-0.1, 0.3, 101)  # their 5%, 50% and 95% are -0.08, 0.1 and 0.28
    paths = compounded(np.array([100, 100]), np.array([[nan, nan], [10, nan]]), np.broadcast_to(draws, (2, 2, 101)))
    tonnes = quantiles(paths, [0.05, 0.5, 0.95])
    np.testing.assert_allclose(tonnes[0], [[92, 110, 128], [84.64, 121, 163.84]])
    np.testing.assert_allclose(tonnes[1], [[10] * 3, [9.2, 11, 12.8]])


def test_quantiles_are_numpys():
    draws = np.random.default_rng(0).normal(size=(3, 50))
    np.testing.assert_allclose(quantiles(draws, [0.05, 0.5]), np.quantile(draws, [0.05, 0.5], axis=1).T)


@pytest.fixture
def four_paths():
    """From 100 Mt in 2029: a steady fall, a rise and then a fall, a steady rise, and a fall that is made up for."""
    first, last = np.array([-0.02, 0.02, 0.04, -0.01]), np.array([-0.02, -0.06, 0.04, 0.05])
    growth = np.repeat([first, last], 5, axis=0)[None]
    tonnes = compounded(np.array([100]), np.full((1, 10), nan), growth)
    return Paths(["A"], range(2030, 2040), growth, tonnes, np.array([[90, 100]]))


def test_a_peak_is_the_highest_year_of_the_whole_path(four_paths):
    assert list(four_paths.odds_peaked()[0]) == pytest.approx([0, 0, *[0.25] * 5, *[0.5] * 5], abs=0.001)


def test_counted_odds_are_certain_only_where_the_record_settles_them(four_paths):
    falling = replace(four_paths, growth=four_paths.growth[..., :1], tonnes=four_paths.tonnes[..., :1])
    assert list(falling.odds_peaked()[0, :3]) == pytest.approx([0, 0, 0.9995])
    spans = tables.spans(falling, range(2030, 2040), Scale())
    np.testing.assert_allclose(
        spans[["p_low", "p_medium", "p_high", "p_falling"]], [[0.999, 0.0005, 0.0005, 0.9995]] * 3
    )


def test_a_span_has_the_level_and_odds_of_its_mean_growth(four_paths):
    spans = tables.spans(four_paths, range(2030, 2040), Scale())
    columns = ["first_year", "last_year", "level", "p_low", "p_medium", "p_high", "mean", "p_falling", "p_peaked"]
    expected = [
        [2030, 2034, 2, 0.5, 0.25, 0.25, 0.0075, 0.5, 0.25],
        [2035, 2039, 2, 0.5, 0, 0.5, 0.0025, 0.5, 0.5],
        [2030, 2039, 2, 0.5, 0.25, 0.25, 0.005, 0.5, 0.25],
    ]
    np.testing.assert_allclose(spans[columns], expected, atol=0.0006)


@pytest.fixture
def eia():
    """Coal grows 10% a year from half of all emissions. Fuel use runs a year further than emissions."""
    use = {"coal": 50 * 1.1**YEARS, "oil": np.full(14, 30.0), "gas": np.full(14, 20.0)}
    emitted = {fuel: np.r_[values[:-1], nan] for fuel, values in use.items()}
    by_name = {f"World_{fuel}": values for fuel, values in use.items()}
    by_name |= {f"World_co2_{fuel}": values for fuel, values in emitted.items()}
    return panel(2000, World_co2=sum(emitted.values()), **by_name)


COAL_SHARE = 1.1**12 / (1.1**12 + 1)


def test_fuel_use_implies_its_growth_times_its_shares_plus_the_usual_miss(eia):
    accounts = fuels.accounts(eia, ["World"], series.growth(eia).annual + 0.003, eia.years)
    assert accounts["World"].implied[-1] == pytest.approx(0.1 * COAL_SHARE + 0.003)


def test_the_driver_and_the_growth_that_would_lower_the_level(eia):
    request = growth_request(emissions_history(eia), 2020)
    request = replace(request, values=np.nan_to_num(request.target.annual, nan=0.1 * COAL_SHARE))
    found = drivers(request, Scale()).set_index("fuel")
    assert found.is_driver.to_dict() == {"coal": True, "oil": False, "gas": False}
    coal = found.loc["coal"]
    assert (coal.year, coal.level, coal.share, coal.fuel_growth) == pytest.approx((2013, 3, COAL_SHARE, 0.1))
    assert coal.growth_to_leave_tier == pytest.approx(0.0368 / COAL_SHARE) and coal.source == "fuel use"


def test_the_driver_comes_from_the_newest_year_of_any_source(eia):
    gas = np.r_[np.full(14, 20), 30]
    gcb = panel(2000, World_co2=80 + gas, World_co2_coal=np.full(15, 80), World_co2_gas=gas)
    found = drivers(growth_request(emissions_history(eia, gcb=gcb), 2020), Scale())
    (main,) = found[found.is_driver].itertuples()
    assert (main.year, main.source, main.fuel, main.part) == (2014, "gcb", "gas", pytest.approx(0.1))


def test_what_if_shifts_the_shares_as_fuels_grow():
    rates = np.array([[-0.5, -0.5], [0, 0]])
    assert what_if.co2_growth(np.array([0.8, 0.2]), rates) == pytest.approx([-0.4, -1 / 3])
