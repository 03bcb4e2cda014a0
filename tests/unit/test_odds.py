"""Odds, crossing years and ordering, from forecasts whose answers are known."""

import numpy as np
import pandas as pd
import pytest

from climops.core.forecast import Forecast
from climops.core.history import History
from climops.core.periods import Month
from climops.products.cities import variables
from climops.products.global_mean import warming
from climops.products.shared.annual import with_kinds
from climops.products.shared.odds import is_record, odds_and_means
from tests.unit.builders import forecast, panel

DECADE = range(2030, 2040)
KEYS = pd.DataFrame({"series": ["x"], "variable": ["v"]})


def odds_after(observed, ahead, above):
    """`observed` are the years before the decade."""
    record = ahead.over(range(DECADE.start - len(observed), DECADE.stop))
    record = record.given(np.r_[observed, np.full(len(DECADE), np.nan)][None])
    return odds_and_means(KEYS, record, DECADE, {0: [above]})


@pytest.mark.parametrize(("lasting", "any_of_five", "spread_of_mean"), [(1.0, 0.5, 1.0), (0.0, 0.94, 0.38)])
def test_multi_year_odds_follow_how_errors_hang_together(lasting, any_of_five, spread_of_mean):
    events, means = odds_after([0.0], forecast(DECADE, 0, lasting=lasting), above=0.0)
    first = events.groupby("event").odds.first()
    assert first.year_above == 0.5 and first.record_year == pytest.approx(0.5, abs=0.01)
    assert first.any_year_above == first.any_record == pytest.approx(any_of_five, abs=0.015)
    assert means.q95[0] / 1.645 == pytest.approx(spread_of_mean, abs=0.02)


def test_each_event_is_about_its_own_years():
    # One shared error, and years that rise by a tenth of it: 0, 0.1, ... 0.9.
    events, means = odds_after([1.0, 0.5], forecast(DECADE, np.arange(10) / 10, lasting=1), above=1.0)
    odds = events.set_index(["event", "first_year", "last_year"]).odds
    expected = {
        ("year_above", 2030, 2030): 0.159,
        ("year_above", 2039, 2039): 0.460,
        ("record_year", 2031, 2031): 0.184,
        ("any_year_above", 2030, 2034): 0.274,
        ("any_record", 2030, 2034): 0.274,
        ("mean_above", 2030, 2034): 0.212,
        ("any_year_above", 2030, 2039): 0.460,
        ("any_record", 2030, 2039): 0.460,
        ("mean_above", 2030, 2039): 0.291,
    }
    assert odds[list(expected)].to_dict() == pytest.approx(expected, abs=0.003)
    assert len(odds) == 26 and means["mean"][0] == pytest.approx(0.45, abs=0.003)


@pytest.mark.parametrize(("last_observed", "is_stale", "odds"), [(2027, True, 0.5), (2028, False, 0.001)])
def test_a_stale_series_has_only_its_known_record_to_beat(last_observed, is_stale, odds):
    years = range(2020, DECADE.stop)
    observed = np.where(np.array(years) == 2021, 1.0, 0.0)
    record = forecast(years, np.where(np.array(years) == 2029, 99, 1))  # 2029 is not observed, and is far warmer
    record = record.given(np.where(np.array(years) <= last_observed, observed, np.nan)[None])
    row = odds_and_means(KEYS, record, DECADE, {}).events.query("event == 'record_year' and first_year == 2030").iloc[0]
    assert (row.record, row.record_year, row.stale, row.odds) == (1, 2021, is_stale, pytest.approx(odds, abs=0.005))


def test_odds_are_never_certain():
    assert set(odds_after([99.0], forecast(DECADE, 0), above=-99.0).events.odds) == {0.001, 0.999}


def test_a_record_beats_earlier_forecast_years_too():
    paths = np.array([[[2.0], [3], [2.5], [3], [4]]])
    assert is_record(paths, np.array([2.0])).ravel().tolist() == [False, True, False, False, True]


def test_a_crossing_is_dated_by_the_tenth_year_of_its_twenty():
    years = range(2000, 2061)
    line = 1.5 + 0.02 * (np.array(years) - 2030.25)  # the mean of 2021-2040 is the first above 1.5
    means = warming.long_term(pd.DataFrame(np.tile(line[:, None], 1024), years))
    paris, never = (warming.crossing(means, limit) for limit in (1.5, 2.5))
    assert (paris.above, paris.q50, paris.known_to) == (1.5, 2030, 2050)
    assert (paris.q05, paris.q95) == (2024, 2036)  # the 1850-1900 level is known to 0.12 °C, which is six years
    assert (never.q05, never.q95) == (None, None)


def test_warming_is_tied_to_1981_2010_once_that_is_over():
    def offset(anomalies):
        return warming.offset(History(Month.december(2030), {"gistemp": panel(1971, World_anomaly=anomalies)}))

    assert offset(np.arange(50) / 100) == pytest.approx(0.69 - 0.245)
    assert offset(np.zeros(30)) == pytest.approx(0.69 - 0.42)


def test_a_rows_kind():
    rows = pd.DataFrame({"year": [2028, 2029, 2030], "q05": 0, "q95": [0, 1, 1]})
    assert list(with_kinds(rows, DECADE).kind) == ["observed", "estimated", "forecast"]


def test_a_city_without_a_mean_gets_the_midpoint():
    cities = variables.with_midpoints(panel(2000, A_tmax=[9], A_tmean=[4], A_tmin=[1], B_tmax=[20], B_tmin=[10]))
    assert cities.annual_of("tmean", ["A", "B"], cities.years).ravel().tolist() == [4, 15]


def test_a_citys_minimum_mean_and_maximum_never_cross():
    crossing = Forecast(range(1), np.array([[0.0], [1], [9]]), np.array([[1.0], [0.25], [1]]), np.zeros((3, 1)))
    ordered = variables.in_order(crossing, np.array([[0, 1, 2]]))
    assert ordered.centre.ravel().tolist() == [-1, 2, 9] and ordered.scale.ravel().tolist() == [0.75, 0.5, 1]
