"""Properties of the alert rules, on tables alone, and the words that their events become."""

from itertools import pairwise
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from climops.alerts import message, watches
from climops.alerts.fitting import fitted
from climops.core.tiers import Scale
from climops.core.wording import percent, year_spans
from climops.products.warning import events
from climops.products.warning.changes import span_changes, year_changes
from climops.settings import Settings
from climops.settings.watches import NewRecordWatch, RecordYearWatch, SpanAboveWatch, YearAboveWatch
from climops.store.outbox import Alert

SETTINGS = Settings()

decades = st.lists(st.integers(1, 3), min_size=10, max_size=10)


def levels(values, first=2030, high=0.1, series="World"):
    rows = [
        (series, first + position, "forecast", level, 0.6 * (level == 1), high + 0.6 * (level == 3))
        for position, level in enumerate(values)
    ]
    return pd.DataFrame(rows, columns=["series", "year", "kind", "level", "p_low", "p_high"]).assign(q50=0.0)


def found(old, new, kind=events.LevelRise, settings=SETTINGS):
    return [
        event
        for event in events.compare(year_changes(old, new, settings, 2031), settings, Scale()).events
        if isinstance(event, kind)
    ]


def risen(old, new):
    return sorted(event.change.new.years[0] for event in found(old, new))


@given(decades, decades)
def test_exactly_the_years_that_rose(old, new):
    assert risen(levels(old), levels(new)) == [2030 + i for i in range(10) if new[i] > old[i]]
    assert risen(levels(old), levels(old)) == risen(levels(old), levels(map(min, old, new, strict=True))) == []


@given(decades, st.integers(1, 3))
def test_a_year_new_to_the_decade_meets_the_old_last_year(old, newest):
    expected = [2040] if newest > old[-1] else []
    assert risen(levels(old), levels([*old[1:], newest], first=2031)) == expected


def test_a_rise_gives_the_odds_of_its_new_level_and_says_if_it_is_marginal():
    old, new = levels([1, 1, 2]).assign(p_low=[0.52, 0.52, 0]), levels([2, 2, 3]).assign(p_low=[0.45, 0.42, 0])
    assert [event.line().partition(". CO2")[0] for event in found(old, new)] == [
        "World 2031: level 1 to 2; odds of level 2 or more went from 48% to 58%",
        "World 2032: level 2 to 3; odds of level 3 went from 10% to 70%",
        "World 2030 (past, forecast): level 1 to 2; odds of level 2 or more went from 48% to 55%; a marginal rise",
    ]


def test_a_rise_says_what_its_new_level_means():
    (rise,) = found(levels([1]), levels([2]).assign(p_low=0.3, q50=0.021, p_falling=0.15, p_peaked=0.02))
    assert rise.line().endswith(
        ". CO2 growth is +2.1% a year. The odds that emissions fall are 15%, and that they have peaked 2%"
    )


three = st.lists(st.integers(1, 3), min_size=3, max_size=3)


@given(three, three, st.integers(0, 1))
def test_a_span_meets_the_same_part_of_the_decade_before_and_alerts_once(old, new, years_on):
    def spans(values, first):
        years = {"first_year": [first, first + 5, first], "last_year": [first + 4, first + 9, first + 9]}
        return levels(values).drop(columns=["year", "kind"]).assign(**years)

    changes = span_changes(spans(old, 2030), spans(new, 2030 + years_on), SETTINGS)
    findings = events.compare(changes, SETTINGS, Scale())
    assert [event.change.slot for event in findings.events] == [f"span {i}" for i in range(3) if new[i] > old[i]]
    assert events.compare(changes, SETTINGS, Scale(), findings.fired).events == []


def test_only_the_world_and_listed_countries_alert():
    old, new = levels([1], series="CHN"), levels([2], series="CHN")
    assert found(old, new) == [] and len(found(old, new, settings=Settings(countries=["CHN"]))) == 1


def test_a_sharp_jump_in_the_odds_of_level_3():
    assert [len(found(levels([1]), levels([1], high=high), events.Level3Jump)) for high in (0.24, 0.25)] == [0, 1]


def odds(value, event="record_year", above=None, series="World", variable="warming"):
    columns = ["series", "variable", "event", "above", "first_year", "odds"]
    return (
        pd.DataFrame([(series, variable, event, above, 2030, value)], columns=columns)
        .astype({"above": float})
        .assign(stale=False, last_year=2030)
    )


@given(st.lists(st.sampled_from([0.1, 0.39, 0.45, 0.5, 0.51, 0.9]), min_size=2, max_size=8))
def test_a_watch_fires_once_until_its_odds_have_clearly_fallen(path):
    fired, is_armed = [], path[0] <= 0.5
    for old, new in pairwise(path):
        crossed, fired = watches.crossings(odds(old), odds(new), [RecordYearWatch()], fired)
        assert len(crossed) == (is_armed and new > 0.5)
        is_armed = new < 0.4 or (is_armed and new <= 0.5)


def test_only_a_users_own_watch_fires_on_a_stale_series():
    old, new = (odds(value).assign(stale=True) for value in (0.1, 0.9))
    watch = RecordYearWatch()
    assert [len(watches.crossings(old, new, [watch], [], own)[0]) for own in ([], [watch])] == [0, 1]


def test_a_watch_keeps_to_its_place_variable_and_threshold():
    old, new = (odds(value, "year_above", 22.5, "Lisbon", "tmax") for value in (0.1, 0.9))
    fires = {
        YearAboveWatch(city="Lisbon", variable="tmax", above=22.5): True,
        YearAboveWatch(city="*", variable="tmax", above=22.5): True,
        YearAboveWatch(city="Oslo", variable="tmax", above=22.5): False,
        YearAboveWatch(city="Lisbon", above=22.5): False,
        YearAboveWatch(city="Lisbon", variable="tmax", above=23): False,
        YearAboveWatch(above=22.5): False,
    }
    assert {watch: len(watches.crossings(old, new, [watch], [])[0]) == 1 for watch in fires} == fires


@pytest.mark.parametrize(("years", "crossed"), [(5, []), (10, [2039])])
def test_a_watch_over_a_span_keeps_to_its_length(years, crossed):
    def spans(five, ten):
        rows = [odds(value, "mean_above", 1.5).assign(last_year=last) for value, last in ((five, 2034), (ten, 2039))]
        return pd.concat(rows)

    watch = SpanAboveWatch(event="mean_above", above=1.5, years=years)
    assert list(watches.crossings(spans(0.2, 0.4), spans(0.3, 0.6), [watch], [])[0].last_year) == crossed


def test_only_a_newly_observed_record_counts():
    def years(*values):
        labels = {"series": "World", "variable": "warming", "kind": "observed"}
        return pd.DataFrame(labels | {"year": range(2000, 2000 + len(values)), "mean": values})

    (record,) = watches.new_records(years(1, 2), years(1, 2.5, 2.2, 3), [NewRecordWatch()], {})
    assert (record.year, record.value, record.beaten) == (2003, 3, 2.5)
    assert watches.new_records(years(1, 2), years(1, 2.5), [NewRecordWatch()], {}) == []


def composed(raised):
    record = SimpleNamespace(id="1", as_of="2031-01-02", simulated=False, changes=SimpleNamespace(digest=["a move"]))
    return message.compose(raised, record, ["Emissions"], "report.html", with_digest=False)


def test_one_message_carries_every_cause_and_nothing_is_said_without_one():
    raised = [*found(levels([1, 1, 1]), levels([2, 2, 2])), watches.NewRecord("Oslo", 2029, 9, 8)]
    alert = composed(raised)
    assert alert.title == "climops: World warning level up for 2031-2032: now 2, at +0.0% a year, and 2 more"
    assert all(event.brief() in alert.body for event in raised) and "a move" not in alert.body
    assert composed([]) is None


@given(decades, st.lists(st.text("ab ", min_size=1, max_size=60), max_size=40))
def test_a_message_fits_a_phone_names_each_kind_and_counts_the_rest(old, towns):
    raised = [*found(levels([1, *old]), levels([3] * 11)), *(watches.NewRecord(town, 2029, 9, 8) for town in towns)]
    alert = composed(raised)
    shown = alert.body.count("\n- ")
    assert len("".join(fitted(alert, 10_000, 250))) <= 1000 and all(each.heading in alert.body for each in raised)
    assert shown == len(raised) or f"The report has {len(raised) - shown} more" in alert.body


def test_wording():
    assert [percent(each) for each in (0, 0.004, 0.5, 0.996, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert year_spans([2031, 2027, 2028, 2029]) == "2027-2029, 2031"


@given(st.lists(st.sampled_from([0.2, 0.39, 0.45, 0.495, 0.505, 0.8]), min_size=2, max_size=10))
def test_a_rise_alerts_again_only_after_its_odds_have_clearly_fallen(path):
    def with_odds(of_level_2):
        return levels([1 + (of_level_2 > 0.5)]).assign(p_low=1 - of_level_2)

    fired, was_told = [], False
    for old, new in pairwise(path):
        findings = events.compare(
            year_changes(with_odds(old), with_odds(new), SETTINGS, 2030), SETTINGS, Scale(), fired
        )
        assert len(findings.events) == (old < 0.5 < new and not was_told)
        fired, was_told = findings.fired, bool(findings.events) or (was_told and new > 0.4)


@given(st.text(max_size=300), st.lists(st.text("ab ", max_size=400), max_size=30), st.integers(140, 3000))
def test_a_fitted_message_is_within_the_limit_and_is_cut_only_if_it_must_be(title, lines, limit):
    alert = Alert("00012-2030-01-02-0123abcd", title, "\n".join(lines))
    sent = fitted(alert, limit, title_limit=250)
    assert len(sent.title) <= 250 and len(sent.title + sent.body) < limit and sent.body.endswith("00012-2030-01-02")
    if len(title + alert.body) + 60 < limit:
        assert sent.body.startswith(alert.body)
    assert sent.body.startswith(alert.body) or "(shortened)" in sent.body
