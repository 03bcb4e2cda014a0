"""How the Global Carbon Budget, GDP and Carbon Monitor bear on EIA's figure."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from climops.core.panel import Panel
from climops.core.periods import Month, Step
from climops.core.tidy import tidy
from climops.models.ours.pooled import POOLED, running_year
from climops.models.ours.pooled.economy import Economy
from climops.products.warning import estimates
from climops.products.warning.spec import SPEC, growth_request
from climops.skill.hindcast import Hindcast
from tests.unit.builders import editions, emissions_history, forecast, panel

FIRST, YEARS = 1980, 40
OCTOBER = Month.of(2020, 10)


def tonnes(growth):
    return 100 * np.cumprod(1 + np.asarray(growth))


@pytest.fixture
def noise():
    return np.random.default_rng(0).normal(size=(4, YEARS))


def test_sources_count_by_their_past_errors_and_the_scale_is_that_of_their_sum():
    errors = np.array([0.01, 0.02])[:, None, None] * np.r_[np.ones(50), np.nan]  # they always err the same way
    growth = np.where(np.isnan(errors), [[[0.05]], [[0.0]]], errors)
    sources = [estimates.Evidence(each, np.zeros((1, 51))) for each in growth]
    observed = np.r_[np.zeros(50), np.nan][None]
    centre, scale = estimates.combine(sources, np.array([[0.01], [0.02]]), observed, np.ones(1), 50)
    assert centre == pytest.approx([0.8 * 0.05])
    measured = (0.5 ** (np.arange(50) / 7)).sum()
    miss = (measured * 0.012 + 4 * 0.01 * 0.8**0.5) / (measured + 4)
    assert scale == pytest.approx([np.hypot(miss, 0.3 * 0.4 * 0.05)])


def test_a_countrys_estimate_follows_gcb_only_as_far_as_gcb_has_matched_it(noise):
    growth = 0.03 * noise[0]
    same = {f"{name}_co2": tonnes(growth) for name in ("World", "AAA", "BBB")}
    gcb = {"AAA_co2": tonnes([*growth, 0.1, 0]), "BBB_co2": tonnes([*(0.1 * noise[1]), 0.1, 0])}
    request = growth_request(emissions_history(panel(FIRST, **same), gcb=panel(FIRST, **gcb)), 2030)
    estimate = request.estimates.over(range(2020, 2021))
    world, faithful, unrelated = estimate.centre[:, 0]
    assert np.isnan(world) and 0.09 < faithful < 0.1 and abs(unrelated) < 0.03
    assert estimate.scale[1] < estimate.scale[2] / 2
    np.testing.assert_array_equal(request.values[:, :YEARS], request.target.annual[:, :YEARS])  # nothing is spliced in


def test_gcbs_newest_year_is_wider_than_it_is_once_another_has_followed(noise):
    growth = 0.03 * noise[0]

    def scale_of_2020(*later):
        gcb = panel(FIRST, World_co2=tonnes([*growth, *later]))
        request = growth_request(emissions_history(panel(FIRST, World_co2=tonnes(growth)), gcb=gcb), 2030)
        return request.estimates.over(range(2020, 2021)).scale.item()

    assert scale_of_2020(0.0) > 1.3 * scale_of_2020(0.0, 0.0)


def test_each_gdp_figure_is_the_newest_one_that_had_come_out():
    weo = editions(("A", Month.of(2020, 4), 2018, [1, 2, 3]), ("A", OCTOBER, 2019, [20, 30, 40]))
    np.testing.assert_array_equal(weo.newest(["B", "A"], range(2018, 2022)).value, [[np.nan] * 4, [1, 20, 30, 40]])
    np.testing.assert_array_equal(weo.until(OCTOBER - 1).newest(["A"], range(2018, 2022)).value, [[1, 2, 3, np.nan]])
    assert np.isnan(weo.until(Month.of(2020, 3)).newest(["A"], range(2018, 2022)).value).all()


def test_forecasts_of_gdp_are_marked_down_carried_on_and_dropped_once_abandoned():
    flat = np.full(YEARS, 100)
    eia = panel(FIRST, World_co2=4 * flat, AAA_co2=3 * flat, BBB_co2=flat, CCC_co2=flat)
    weo = editions(
        ("AAA", OCTOBER, 2019, [3] * 7), ("BBB", OCTOBER, 2019, [7] * 7), ("CCC", Month.of(2018, 10), 2018, [5] * 6)
    )
    request = growth_request(emissions_history(eia, OCTOBER, {"Pair": ("AAA", "BBB")}, weo), 2027)
    percent = pd.DataFrame(100 * Economy.of(request).growth, request.keys.series, range(FIRST, 2028))
    assert list(percent.loc["AAA", 2019:]) == pytest.approx([3, 3, 2.4, 2.2, 2, 1.8, 1.6, 1.6, 1.6])
    assert percent.loc["Pair", 2020] == pytest.approx(4)
    assert list(percent.loc["CCC"].dropna().index) == [2018]


def test_one_edition_teaches_the_response_to_gdp_and_a_recession_in_it_lowers_the_forecast():
    rng, names = np.random.default_rng(0), ["World", *(f"C{number}" for number in range(40))]
    gdp = 0.03 + 0.03 * rng.normal(size=(len(names), YEARS))
    co2 = 0.9 * gdp - 0.02 + 0.005 * rng.normal(size=gdp.shape)
    eia = panel(FIRST, **{f"{name}_co2": tonnes(row) for name, row in zip(names, co2, strict=True)})

    def growth_in_2020(percent):
        weo = editions(*((name, OCTOBER, FIRST, [*100 * row, percent]) for name, row in zip(names, gdp, strict=True)))
        return POOLED.predict(growth_request(emissions_history(eia, OCTOBER, weo=weo), 2020))

    usual, recession = growth_in_2020(3), growth_in_2020(-5)
    assert usual.centre.mean() == pytest.approx(0.9 * 0.03 - 0.02, abs=0.002)
    assert (recession.centre - usual.centre).mean() == pytest.approx(0.9 * -0.08, abs=0.002)
    assert usual.scale.mean() < 0.007


@pytest.mark.parametrize(("share", "miss", "weight"), [(0, 1, 0), (1, 0, 1), (0.5, 0, 0.5), (0.5, 2, 1 / 3)])
def test_months_count_for_their_share_of_the_year_less_their_error(share, miss, weight):
    seen = running_year.Signal(np.array([[10]]), np.array([[share]]), np.array([[miss]]))
    after = running_year.updated(forecast(range(1), 4, scale=2), seen)
    assert (after.centre.item(), after.scale.item()) == pytest.approx((4 + 6 * weight, 2 * (1 - weight) ** 0.5))


def test_carbon_monitor_is_judged_as_first_issued_and_left_out_where_it_failed(noise):
    growth = 0.02 * noise[0]
    eia = panel(FIRST, **{f"{name}_co2": tonnes(growth) for name in ("World", "AAA", "BBB")})
    december, june = Month.december(2019), Month.of(2020, 6)
    rows = [
        (name, "growth", month, value)
        for name in ("AAA", "BBB")
        for month, value in [(december, growth[-1]), (june, 0.1)]
    ]
    rows += [("AAA", "first_growth", december, growth[-1]), ("BBB", "first_growth", december, growth[-1] + 0.1)]
    names, variables, months, values = zip(*rows, strict=True)
    monitor = Panel.from_table(tidy(names, variables, Step.MONTH, months, values, "Carbon Monitor"))
    request = growth_request(emissions_history(eia, june, carbon_monitor=monitor), 2021)
    assert running_year.signal(request).share.tolist() == [[0, 0], [0.5, 0], [0, 0]]
    world, trusted, failed = POOLED.predict(request).centre
    assert trusted[0] > world[0] + 0.02 and trusted[1] == world[1] and list(failed) == list(world)


@pytest.mark.parametrize(("month", "eia_to", "gcb_to"), [(3, 2012, 2013), (9, 2012, 2013), (10, 2013, 2014)])
def test_a_past_origin_sees_only_what_had_come_out_and_learns_from_no_more(month, eia_to, gcb_to, noise):
    def issued(garbage):
        years = FIRST + np.arange(YEARS)
        eia, gcb = (tonnes(0.02 * noise[0] + garbage * (years > last)) for last in (eia_to, gcb_to))
        history = emissions_history(panel(FIRST, World_co2=eia), gcb=panel(FIRST, World_co2=gcb))
        loop = Hindcast(replace(SPEC, first_year=2008), history, SPEC.cheap_members(), keeps_score=False)
        return next(loop.ensembles({Month.of(2015, month): 2024}))

    clean, spoilt = issued(0), issued(0.2)
    assert (clean.request.periods.start - 1, clean.request.last.item()) == (eia_to, gcb_to)
    np.testing.assert_array_equal(clean.published.outer_band(), spoilt.published.outer_band())
