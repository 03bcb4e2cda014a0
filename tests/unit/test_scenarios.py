"""Projections and what follows from them, on the simulated calibration and a plain decade forecast."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from climops.core.forecast import Forecast
from climops.core.history import History
from climops.core.periods import Month
from climops.core.tiers import Scale
from climops.products.global_mean.warming import long_term
from climops.products.scenarios import cities, policy, tables, what_if
from climops.products.scenarios.projection import Projection
from climops.products.shared.saved import SavedForecast
from climops.products.warning.what_if import Assumption, Emissions
from climops.sources.providers.fair.calibration import FOSSIL, LAND

DECADE, YEARS, CENTURY = range(2020, 2030), range(1950, 2030), range(2020, 2101)


def emissions(megatonnes=30_000, growth=0.01):
    """The world, and a country that is a quarter of it."""
    years = range(2019, 2030)
    forecast = Forecast.normal(years, np.full((2, len(years)), growth), 0.01**2, 0.01**2)
    observed = np.r_[np.full(19, megatonnes), np.full(len(years), np.nan)] * np.array([[1], [0.25]])
    return SavedForecast(["World", "AAA"], forecast, {"megatonnes": observed})


def project(calibration, folder, pace=0.018, **world):
    """Warming is a line that reaches 1.1 °C in 2019, and is known up to then."""
    years = np.array(YEARS)
    line, lead = 1.1 + pace * (years - 2019), (years - 2019).clip(0)
    record = Forecast.normal(YEARS, line, 0.1**2, (0.006 * lead) ** 2).given(np.where(lead, np.nan, line)[None])
    SavedForecast(["World"], record, {}).save(folder, "global", simulated=True)
    emissions(**world).save(folder, "warning", simulated=True)
    return Projection.of(calibration, DECADE, {"global": folder, "warning": folder})


@pytest.fixture(scope="module")
def projection(calibration, tmp_path_factory):
    return project(calibration, tmp_path_factory.mktemp("parents"))


def test_the_current_path_is_the_forecast_and_then_goes_on_without_a_jump(projection):
    bands = tables.yearly_bands(projection.current).set_index("year")
    np.testing.assert_allclose(bands.q50.loc[DECADE], projection.forecast.centre[0], atol=0.015)
    around, width = bands.loc[2027:2032], bands.q95 - bands.q05
    assert around.q50.diff().dropna().between(0.005, 0.04).all()
    assert width.loc[2027:2032].diff().abs().max() < 0.04 and width[2100] > 2 * width[2029]


def test_every_scenario_starts_from_the_observed_years(projection):
    low, high = projection.warming("ssp119"), projection.warming("ssp585")
    assert low.loc[2019].to_numpy() == pytest.approx(1.1) and high.loc[2019].to_numpy() == pytest.approx(1.1)
    assert (high - low).loc[2020].abs().max() < 0.03 and (high - low).loc[2100].min() > 1


def test_growth_is_carried_across_and_not_tonnes(projection, calibration, tmp_path):
    pd.testing.assert_frame_equal(project(calibration, tmp_path, megatonnes=3).fossil, projection.fossil)
    fossil, last_past = projection.fossil.median(axis=1), calibration.last_past_year
    assert fossil[last_past] == pytest.approx(calibration.emissions["ssp245"][FOSSIL][last_past])
    assert fossil[2029] == fossil[2100] == pytest.approx(fossil[2018] * 1.01**11, rel=0.005)


def test_faster_observed_warming_favours_members_that_warm_more(calibration, tmp_path):
    slow, fast = (project(calibration, tmp_path, pace).forced.loc[2100].mean() for pace in (0.012, 0.022))
    assert fast > slow + 0.15


def test_the_bands_carry_the_uncertainty_of_emissions_too(projection):
    late = projection.current.loc[2081:2100].mean()
    certain = projection.warming(fossil=projection.fossil.median(axis=1).to_frame()).loc[2081:2100].mean()
    assert late.std() > certain.std() and np.corrcoef(late - certain, projection.fossil.loc[2100])[0, 1] > 0.9


def test_spending_a_budget_or_making_a_cut_just_reaches_the_limit(projection):
    row = policy.budgets(projection).set_index(["limit", "odds"]).loc[1.7, 0.67]
    years = np.arange(1, 92)[:, None]
    cutting = projection.warming("ssp126", projection.following((1 - row.yearly_cut) ** years))
    assert long_term(cutting).max().quantile(0.67) == pytest.approx(1.7, abs=0.02)

    land = projection.emulator.calibration.emissions["ssp126"][LAND]
    before = projection.fossil.loc[2019].median() + land[2019]
    years_left = 2 * row.gigatonnes / before + 1  # the area of a triangle
    fossil = projection.fossil.copy()
    fossil.loc[2020:] = np.tile(before * (1 - years / years_left).clip(0) - land.loc[2020:].to_numpy()[:, None], 1024)
    assert long_term(projection.warming("ssp126", fossil)).max().quantile(0.67) == pytest.approx(1.7, abs=0.02)

    current = projection.fossil.median(axis=1) + projection.emulator.calibration.emissions["ssp245"][LAND]
    spent = current.loc[2020:].cumsum()
    assert row.spent_q50 == pytest.approx(spent.index[spent > row.gigatonnes][0], abs=1)


def test_a_higher_or_longer_level_costs_more(projection):
    levels = policy.warning_levels(projection, Scale()).set_index(["year", "top_of_level", "lasts_to"]).q50[2100]
    assert levels[1, 2029] < levels[2, 2029] < levels[2, 2100] and levels[1, 2029] < levels[1, 2100]


def test_a_city_follows_the_globe_by_its_slope(projection):
    forecast = Forecast.normal(DECADE, np.full((2, 10), 12.0), 0.5**2, 0)
    slopes = {"slope": np.array([1.5, 1.5]), "slope_spread": np.array([0, 0.4])}
    rows = pd.concat(
        cities.tables(SavedForecast(["Sure", "Unsure"], forecast, slopes), {"current": projection.current})
    )
    late, further = rows[rows.year == 2100].set_index("series"), projection.current.loc[[2029, 2100]].mean(axis=1)
    assert list(late["mean"]) == pytest.approx([12 + 1.5 * (further[2100] - further[2029])] * 2, abs=0.02)
    assert (late.q95 - late.q05).is_monotonic_increasing


def assumed(series, history, **assumption):
    return Emissions.under(Assumption(CENTURY, **assumption), emissions().of(series), history, DECADE)


@pytest.fixture
def history():
    return History(Month.december(2019), {})


def test_net_zero_is_a_straight_line_and_its_total_a_triangle(history):
    world = assumed("World", history, net_zero=2049)
    rows, before = world.rows.set_index("year"), world.assumed.loc[2019].median()
    assert list(rows.mt_q50[[2034, 2049, 2100]]) == pytest.approx([before / 2, 0, 0], abs=0.01)
    assert rows.gt_q50[2100] == pytest.approx(before * 29 / 2 / 1000)
    assert rows.baseline_mt_q50[2029] == rows.baseline_mt_q50[2100] == pytest.approx(30_000 * 1.01**11, rel=0.005)


def test_a_country_changes_the_world_by_its_own_tonnes(history, projection):
    world = emissions().of("World")
    everyone, one = (assumed(series, history, co2=-0.04).world(world) for series in ("World", "AAA"))
    baseline = assumed("World", history, co2=0).baseline
    np.testing.assert_allclose((one - baseline).loc[2016:], (everyone - baseline).loc[2016:] / 4, atol=1e-2)
    all_cut, one_cuts = (what_if.warming(projection, each, "ssp245").change_q50.iloc[-1] for each in (everyone, one))
    assert all_cut < -0.5 and one_cuts / all_cut == pytest.approx(0.25, abs=0.04)


def test_the_baselines_own_emissions_change_nothing(history, projection):
    unchanged = assumed("AAA", history, co2=0)
    world = replace(unchanged, assumed=unchanged.baseline).world(emissions().of("World"))
    rows = what_if.warming(projection, world, "ssp245")
    assert np.abs(rows.filter(like="change")).max(axis=None) < 1e-6
    np.testing.assert_allclose(rows.warming_q95, rows.baseline_warming_q95)
