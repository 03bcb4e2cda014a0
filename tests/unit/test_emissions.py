"""Growth, tonnes and fuel accounts."""

import numpy as np
import pytest

from climops.core.tiers import Scale
from climops.products.warning import fuels, spec, tables, what_if
from tests.unit.builders import panel

YEARS = np.arange(14)


def test_growth_skips_gaps_zeros_and_changed_borders():
    growth = spec.growth(panel(2010, FRA_co2=[10, 0, 5, 6], SDN_co2=[10, 11, 5, 6], World_co2=[100, 110, np.nan, 99]))
    assert list(growth.keys.series) == ["World", "FRA", "SDN"]
    nan = np.nan
    np.testing.assert_allclose(growth.annual, [[nan, 0.1, nan, nan], [nan, nan, nan, 0.2], [nan, 0.1, nan, 0.2]])


def test_tonnes_compound_along_each_draw_from_the_last_observation():
    observed = np.array([[50, 100, np.nan, np.nan], [50, 100, 10, np.nan]])
    draws = np.linspace(-0.1, 0.3, 101)  # their 5%, 50% and 95% are -0.08, 0.1 and 0.28
    tonnes = tables.compounded(observed, np.broadcast_to(draws, (2, 2, 101)))
    np.testing.assert_allclose(tonnes[0], [[50] * 3, [100] * 3, [92, 110, 128], [84.64, 121, 163.84]])
    np.testing.assert_allclose(tonnes[1, 2:], [[10] * 3, [9.2, 11, 12.8]])


@pytest.fixture
def eia():
    """Coal grows 10% a year from half of all emissions. Fuel use runs a year further than emissions."""
    use = {"coal": 50 * 1.1**YEARS, "oil": np.full(14, 30.0), "gas": np.full(14, 20.0)}
    emitted = {fuel: np.r_[values[:-1], np.nan] for fuel, values in use.items()}
    by_name = {f"World_{fuel}": values for fuel, values in use.items()}
    by_name |= {f"World_co2_{fuel}": values for fuel, values in emitted.items()}
    return panel(2000, World_co2=sum(emitted.values()), **by_name)


COAL_SHARE = 1.1**12 / (1.1**12 + 1)


def test_a_year_without_co2_is_estimated_from_fuel_growth_times_shares_plus_the_usual_miss(eia):
    estimate = fuels.estimates(eia, ["World"], spec.growth(eia).annual + 0.003)
    assert np.isnan(estimate.centre[0, :-1]).all()
    assert estimate.centre[0, -1] == pytest.approx(0.1 * COAL_SHARE + 0.003)


def test_the_driver_and_the_growth_that_would_lower_the_level(eia):
    drivers = fuels.drivers(eia, ["World"], spec.growth(eia).annual, Scale()).set_index("fuel")
    assert drivers.is_driver.to_dict() == {"coal": True, "oil": False, "gas": False}
    coal = drivers.loc["coal"]
    assert (coal.year, coal.level, coal.share, coal.fuel_growth) == pytest.approx((2013, 3, COAL_SHARE, 0.1))
    assert coal.growth_to_leave_tier == pytest.approx(0.0368 / COAL_SHARE)


def test_what_if_shifts_the_shares_as_fuels_grow():
    rates = np.array([[-0.5, -0.5], [0, 0]])
    assert what_if.co2_growth(np.array([0.8, 0.2]), rates) == pytest.approx([-0.4, -1 / 3])
