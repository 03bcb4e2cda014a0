"""Days, months and years, and the panels that hold them."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from climops.core import tidy
from climops.core.arrays import by_calendar_month, window
from climops.core.days import DayRun
from climops.core.grid import Grid
from climops.core.panel import Panel
from climops.core.periods import Month, Step, days_of, mid_years
from climops.report.page import age


@given(st.dates(date(1700, 1, 1), date(2200, 1, 1)))
def test_a_day_its_month_and_its_year_agree(day):
    (period,) = days_of(pd.Series([day], dtype="datetime64[s]"))
    month = Month.containing(day)
    assert Step.DAY.label(int(period)) == day.isoformat()
    assert Step.DAY.last_month(period) == month == Month.ending(day.isoformat())
    assert Step.DAY.year(period) == Step.MONTH.year(month) == Step.YEAR.year(day.year) == day.year
    assert month.first_day <= day <= month.last_day
    assert Step.DAY.first_open(month - 1) <= period < Step.DAY.first_open(month)


def test_known_periods():
    assert Month.last_ended(date(2024, 1, 31)) == Month.ending("2023") == Month.december(2023)
    assert (Month.of(2024, 2).label, Month.of(2024, 2).last_day) == ("2024-02", date(2024, 2, 29))
    assert [len(step.covering(range(2023, 2025))) for step in Step] == [731, 24, 2]
    assert [Step.YEAR.first_open(Month.of(2024, number)) for number in (11, 12)] == [2024, 2025]
    assert mid_years(2024) == (Month.of(2024, 6) + Month.of(2024, 7)) / 2


@pytest.mark.parametrize(
    ("newest", "words"),
    [("2026-12", "under a month"), ("2026-11", "1 month"), ("2025", "12 months"), ("2021", "5 years")],
)
def test_the_age_of_data(newest, words):
    assert age(newest, date(2027, 1, 2)) == words


def test_windows_and_calendar_months():
    np.testing.assert_equal(window(np.array([1.0, 2]), 2000, range(1999, 2002)), [np.nan, 1, 2])
    years = by_calendar_month(np.array([1.0, 2, 3]), Month.of(2000, 11))
    assert years.shape == (2, 12) and (years[0, 10], years[0, 11], years[1, 0]) == (1, 2, 3)


def test_a_panel_holds_days_months_and_years_and_cuts_them_all():
    days, months = np.array(Step.DAY.covering(range(2020, 2022))), np.array(Step.MONTH.covering(range(2020, 2022)))
    table = tidy.concat(
        [
            tidy.tidy("A", "tmean", Step.MONTH, months, months - months[0], "table"),
            tidy.tidy("B", "tmean", Step.YEAR, [2020, 2021], [7, 8], "table"),
        ]
    )
    held = table[table.period == Month.of(2020, 3)]
    whole = Panel.from_table(table).with_days([DayRun("A", "tmean", "table", days[0], days - days[0] + 0.0)], held)
    assert list(np.flatnonzero(np.isnan(whole.daily["A", "tmean"].values))) == list(range(31 + 29, 31 + 29 + 31))
    np.testing.assert_equal(whole.annual, [[5.5, 17.5], [7, 8]])
    early = whole.until(Month.of(2021, 2))
    np.testing.assert_equal(early.annual, [[5.5, np.nan], [7, np.nan]])
    assert np.nanmax(early.months(Step.MONTH.covering(whole.years))) == 13
    assert np.nanmax(early.days(Step.DAY.covering(whole.years))) == 366 + 31 + 28 - 1


def test_a_year_that_lacks_a_month_is_filled_from_its_anomaly_but_not_observed():
    months = np.array(Step.MONTH.covering(range(2020, 2022)))
    values = np.r_[np.arange(12.0), np.arange(12.0) + 2]
    values[-1] = np.nan
    panel = Panel.from_table(tidy.tidy("A", "tmean", Step.MONTH, months, values, "table"))
    # Eleven months' usual values include this year's, so half of its 2 °C is in them and half is anomaly.
    assert np.isnan(panel.annual[0, 1]) and panel.filled[0, 1] == pytest.approx(5.5 + 11 / 12 + 1)


def test_a_grid_is_cut_whole():
    grid = Grid.sampled(np.arange(24.0).reshape(6, 2, 2), Month.january(2000), np.array([0.0, 60]), np.array([0.0, 90]))
    early = grid.until(Month.of(2000, 2))
    band = early.band(slice(1, 2), Step.MONTH.covering(range(1999, 2001)))
    assert early.sample.values.shape == (4, 2) and band.values.tolist() == [[2, 6], [3, 7]]
    assert band.keys.area.tolist() == pytest.approx([0.5, 0.5])
