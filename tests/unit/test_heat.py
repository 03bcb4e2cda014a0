"""Heat indices: their arithmetic, their forecast and its limits."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from climops.core.bounded import Bounded
from climops.core.days import DayRun
from climops.core.forecast import Forecast, Shocks
from climops.core.history import History
from climops.core.indices import days_above, with_standard
from climops.core.panel import Panel
from climops.core.periods import Month, Step, days_of
from climops.models.ours import rebased
from climops.products import PRODUCTS
from climops.products.heat import stations
from climops.products.heat.observed import observed_indices
from climops.products.heat.spec import SPEC
from climops.sources.providers.cities import dated
from tests.unit.builders import forecast

DATES = pd.date_range("1960", "2019-12-31")
SEASONS = -10 * np.cos(2 * np.pi * (DATES.day_of_year.to_numpy() - 15) / 365.25)
INDICES = with_standard([days_above(32.2)])


def history(**temperatures):
    rows = pd.DataFrame({"city": "Town", "lat": 0.0, "lon": 0.0, "date": DATES, **temperatures})
    read = dated.of(dated.Dated(rows), dated.TABLE)
    table = read.tidy_means()
    panel = Panel.from_table(table).with_days(read.days, table.iloc[:0])
    return PRODUCTS["heat"].prepare(History(Month.december(2019), {"cities": panel}))


def observed(**temperatures):
    panel = observed_indices(INDICES, history(**temperatures).panels["cities"])
    return pd.DataFrame(panel.annual.T, panel.years, panel.keys.variable), panel.keys.set_index("variable")


def test_each_index_against_its_definition():
    tmax = pd.Series((22 + SEASONS + np.random.default_rng(0).normal(0, 4, len(DATES))).round(1), DATES)
    tmin, tmean = tmax - 12, tmax - 6
    found, keys = observed(tmin=tmin.to_numpy(), tmax=tmax.to_numpy())
    hot = tmax["1961":"1990"].quantile(0.95)
    by_day = {
        "hot_days": tmax > hot,
        "days_above_30": tmax > 30,
        "days_above_32.2": tmax > 32.2,
        "days_above_35": tmax > 35,
        "tropical_nights": tmin.round(1) > 20,
        "frost_days": tmin.round(1) < 0,
        "cooling_degree_days": (tmean - 18).clip(0),
        "heating_degree_days": (18 - tmean).clip(0),
    }
    expected = pd.DataFrame(by_day).resample("YS").sum().assign(hottest_day=tmax.resample("YS").max())
    seasons = tmean.resample("QS-DEC").mean().to_numpy(copy=True)[:-1].reshape(-1, 4)
    seasons[0, 0] = np.nan  # the first winter lacks its December
    expected[["tmean_djf", "tmean_mam", "tmean_jja", "tmean_son"]] = seasons
    np.testing.assert_allclose(found[expected.columns], expected.to_numpy(float), atol=0.01)
    assert (keys.base_from.hot_days, keys.base_to.hot_days) == (1961, 1990)


@pytest.mark.parametrize(
    ("missing", "count"),
    [(DATES[:3], 363), (DATES[:4], np.nan), (DATES[:300:20], 351), (DATES[:320:20], np.nan)],
    ids=["3 in a month", "4 in a month", "15 in a year", "16 in a year"],
)
def test_a_year_may_lack_only_a_few_days(missing, count):
    found, _ = observed(tmax=np.where(DATES.isin(missing), np.nan, 31))
    np.testing.assert_equal(found.days_above_30[1960], count)


def test_an_impossible_day_is_no_record_and_a_late_record_has_its_own_base():
    found, keys = observed(tmax=np.select([DATES.year < 1980, DATES == "2000-06-01"], [np.nan, 99], 31))
    assert found.hottest_day[2000] == 31 and (keys.base_from.hot_days, keys.base_to.hot_days) == (1980, 1999)


def predicted(past, origin, annual_mean):
    """The model's forecast of days above 30 °C, if the annual mean is known for certain."""
    request = SPEC.request(past.until(origin), origin.year + 4)
    certain = np.ones((len(request.temperatures.keys), len(request.periods)))
    request = type(request)(
        **vars(request) | {"driver": Forecast(request.periods, annual_mean * certain, 0 * certain, certain)}
    )
    return request.as_issued(rebased.predict(request)).rows((request.keys.variable == "days_above_30").to_numpy())


@pytest.mark.parametrize("annual_mean", [15, 24, 28, 30, 45])
def test_a_forecast_counts_past_days_at_the_warmth_expected(annual_mean):
    warming = 0.05 * (DATES.year.to_numpy() - 1960)
    found = predicted(history(tmax=20 + SEASONS + warming), Month.december(2019), annual_mean).over(range(2020, 2022))
    share = np.arccos(np.clip((30 - annual_mean) / 10, -1, 1)) / np.pi
    tolerance = 1.5 if 0 < share < 1 else 0
    np.testing.assert_allclose(found.quantiles([0.05, 0.95])[0].T, [share * np.array([366, 365])] * 2, atol=tolerance)


def test_the_running_year_keeps_its_observed_days():
    tmax = 25 + SEASONS + np.random.default_rng(0).normal(0, 2, len(DATES))
    tmax[(DATES >= "2019-01-01") & (DATES < "2019-01-21")] = 31  # no past January had one such day
    tmax[(DATES >= "2019-06-01") & (DATES < "2019-09-01")] = 29  # and every past summer had many
    so_far = (tmax[(DATES.year == 2019) & (DATES.month <= 10)] > 30).sum()
    found = predicted(history(tmax=tmax), Month.of(2019, 10), tmax[DATES.year == 2019].mean())
    assert list(found.quantiles([0.01, 0.95])[0, 0]) == [so_far, so_far]
    assert np.ptp(found.quantiles([0.05, 0.95])[0, 1]) > 5


def test_a_season_that_warms_faster_gets_a_steeper_slope():
    levels, summer = np.linspace(0, 2, 40)[None], np.where(np.arange(12) < 6, 1.4, 0.6)
    noise = np.random.default_rng(0).normal(size=(1, 40, 12))
    clear, noisy = (rebased.seasonal_slopes(levels[..., None] * summer + size * noise, levels)[0] for size in (0.01, 5))
    assert clear[:6].mean() > 1.25 and np.abs(noisy - 1).max() < 0.15 and clear.mean() == pytest.approx(1)


@given(st.floats(-5, 20), st.floats(0.1, 9), st.integers(0, 6), st.integers(0, 9), st.floats(-1, 16))
def test_a_count_is_whole_and_bounded_and_its_odds_match_its_paths(centre, scale, low, room, value):
    limits = np.full((1, 1), float(low)), np.full((1, 1), float(low + room))
    count = Bounded.of(forecast(range(2030, 2031), centre, scale), *limits, np.array([1]))
    paths = count.paths(Shocks.quasi_random(1, 4096))
    assert set(np.unique(paths)) | set(count.quantiles([0.05, 0.5]).ravel()) <= set(range(low, low + room + 1))
    assert count.odds_up_to(value).item() == pytest.approx((paths.astype(float) <= value).mean(), abs=0.002)
    assert count.mean.item() == pytest.approx(paths.mean(), abs=0.06)


def run_of(values, dates=DATES):
    return DayRun("Town", "tmax", "any", days_of(dates)[0], values.astype("float32"))


def test_a_cell_is_brought_to_its_stations_scale():
    weather = np.random.default_rng(0).normal(0, 2, len(DATES))
    cell, station, has_station = 20 + SEASONS + weather, 22 + 1.1 * SEASONS + 1.2 * weather, DATES.year >= 2000
    calibrated = stations.to_station(run_of(cell), run_of(station[has_station], DATES[has_station]))
    assert calibrated.years == (2000, 2019)
    assert (calibrated.run.values[~has_station] > 33).sum() == pytest.approx(
        (station[~has_station] > 33).sum(), rel=0.1
    )
    assert (cell > 33).sum() < (station > 33).sum() / 5


@pytest.mark.parametrize(("years", "offset", "cause"), [(2, 0, "under three years"), (9, 40, "check its unit")])
def test_an_unfit_station_is_refused(years, offset, cause):
    days = Step.DAY.covering(range(1960, 1960 + years))
    with pytest.raises(stations.UnfitError, match=cause):
        stations.to_station(run_of(SEASONS), run_of(SEASONS + offset).within(days))
