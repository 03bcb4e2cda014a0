"""Properties of the alert rules, on tables alone."""

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from climops.alerts import rules
from climops.core.wording import percent, year_spans
from climops.settings import DEFAULT_WATCHES, Watch

decades = st.lists(st.integers(1, 3), min_size=10, max_size=10)


def levels(values, first=2030, high=0.1):
    rows = [
        ("World", first + i, "forecast", level, 0.6 * (level == 1), 0.3, high + 0.6 * (level == 3))
        for i, level in enumerate(values)
    ]
    return pd.DataFrame(rows, columns=["series", "year", "kind", "level", "p_low", "p_medium", "p_high"])


def risen(old, new):
    return list(rules.rises(rules.level_changes(old, new, ["World"])).year)


@given(decades, decades)
def test_exactly_the_years_that_rose(old, new):
    assert risen(levels(old), levels(new)) == [2030 + i for i in range(10) if new[i] > old[i]]
    assert risen(levels(old), levels(old)) == risen(levels(old), levels(map(min, old, new))) == []


@given(decades, st.integers(1, 3))
def test_a_year_new_to_the_decade_meets_the_old_last_year(old, newest):
    assert risen(levels(old), levels([*old[1:], newest], first=2031)) == [2040] * (newest > old[-1])


def test_marginal_rises_sharp_jumps_and_other_series():
    old, new = levels([1, 1]).assign(p_low=0.52), levels([2, 2]).assign(p_low=[0.45, 0.42])
    assert list(rules.level_changes(old, new, ["World"]).marginal) == [True, False]
    assert rules.level_changes(old, new, ["CHN"]).empty
    for high, count in ((0.24, 0), (0.25, 1)):
        assert (
            len(rules.jumps(rules.level_changes(levels([1]), levels([1], high=high), ["World"]), DEFAULT_WATCHES))
            == count
        )


def odds(value):
    return pd.DataFrame(
        [("World", "warming", "record_year", None, 2030, value)],
        columns=["series", "variable", "event", "above", "first_year", "odds"],
    ).astype({"above": float})


@given(st.lists(st.sampled_from([0.1, 0.39, 0.45, 0.5, 0.51, 0.9]), min_size=2, max_size=8))
def test_a_watch_fires_once_until_its_odds_have_clearly_fallen(path):
    fired, armed = [], path[0] <= 0.5
    for old, new in zip(path, path[1:], strict=False):  # noqa: RUF007
        crossed, fired = rules.crossings(odds(old), odds(new), [Watch(event="record_year")], fired)
        assert len(crossed) == (armed and new > 0.5)
        armed = new < 0.4 or (armed and new <= 0.5)


def test_only_a_newly_observed_record_counts():
    def years(*values):
        return pd.DataFrame(
            {
                "series": "World",
                "variable": "warming",
                "year": range(2000, 2000 + len(values)),
                "kind": "observed",
                "mean": values,
            }
        )

    assert list(rules.new_records(years(1, 2), years(1, 2.5, 2.2, 3), DEFAULT_WATCHES).year) == [2003]
    assert rules.new_records(years(1, 2), years(1, 2.5), DEFAULT_WATCHES).empty


def test_wording():
    assert [percent(each) for each in (0, 0.004, 0.5, 0.996, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert year_spans([2031, 2027, 2028, 2029]) == "2027-2029, 2031"
