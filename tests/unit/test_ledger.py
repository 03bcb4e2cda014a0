"""Widths and weights from past errors, and the blend that they make."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from climops.core.forecast import student_shape
from climops.core.periods import Month
from climops.models.model import CheapModel
from climops.skill import misses
from climops.skill.blend import Calibration, blend
from climops.skill.ensemble import assemble
from climops.skill.ledger import Ledger
from tests.unit.builders import annual_request, forecast

YEAR = range(2004, 2005)
REQUEST = annual_request([0, 2**0.5, 0, 2**0.5], 2004)  # its noise is 1
MEAN_ABSOLUTE_NORMAL = (2 / np.pi) ** 0.5
CRPS_AT_0, CRPS_AT_1, CRPS_AT_2 = 0.233695, 0.602441, 1.452792  # of a standard normal

numbers, spreads = st.floats(-5, 5), st.floats(0.01, 3)


def ledger_after(origins):
    """Each origin, `good` was right, `bad` was two spreads out, and the blend one."""
    ledger, raw = Ledger((17,), 10), {"good": forecast(YEAR, 0), "bad": forecast(YEAR, 2)}
    for _ in range(origins):
        ledger.enter(REQUEST, raw, raw | {"published": forecast(YEAR, 1)}, np.zeros((1, 1)))
    return ledger


def test_weights_follow_their_equation_and_favour_the_better_model():
    weights = ledger_after(2).calibration({"good": 1, "bad": 3}, Month.december(2004)).weights
    good, bad = 1 * (CRPS_AT_0 / CRPS_AT_1) ** -2, 3 * (CRPS_AT_2 / CRPS_AT_1) ** -2
    assert weights["good"][0] == pytest.approx(good / (good + bad), rel=1e-4) and weights["good"][0] > 0.9
    assert weights["good"][1] == pytest.approx(0.25)  # no long lead has been scored, so the priors stand


def test_origins_that_overlap_count_as_fewer_trials():
    few, many = ledger_after(2), replace(ledger_after(10), overlap=(5, 5))
    weights = [each.calibration({"good": 1, "bad": 3}, Month.december(2004)).weights["good"] for each in (few, many)]
    assert weights[0] == pytest.approx(weights[1])


@pytest.mark.parametrize(("freedom", "one_in_a_hundred"), [(4, 3.0), (1000, 2.33)])
def test_the_tails_follow_the_errors_once_those_are_known(freedom, one_in_a_hundred):
    errors = stats.t(freedom).ppf((np.arange(300) + 0.5) / 300)
    ledger, issued = Ledger((17,), 10, learns_tails=True), {"published": forecast(YEAR, 0)}
    for error in errors * MEAN_ABSOLUTE_NORMAL / np.abs(errors).mean():
        ledger.enter(REQUEST, {}, issued, np.array([[error]]))
    before, after = (
        forecast(YEAR, 0, shape=ledger.calibration({"any": 1}, Month.of(2004, month)).tails) for month in (11, 12)
    )
    assert after.quantiles([0.99]).item() == pytest.approx(one_in_a_hundred, abs=0.08)
    assert before.quantiles([0.99]).item() == pytest.approx((2.99 + 2.61 + 2.35) / 3, abs=0.02)
    assert np.abs(after.quantiles(np.arange(0.0005, 1, 0.001))).mean() == pytest.approx(MEAN_ABSOLUTE_NORMAL, rel=0.005)


def test_the_worst_misses_show_each_year_once():
    years = range(2004, 2007)
    found = [
        miss
        for outcomes in ([1, -3, 2], [0, -4, 1.7])
        for miss in misses.of_origin(REQUEST, forecast(years, 0), np.array([outcomes], float))
    ]
    assert [(miss.year, miss.observed) for miss in misses.worst(found)] == [(2005, -4), (2006, 2)]


def test_widths_follow_their_equation():
    widening = ledger_after(5).calibration({"good": 1, "bad": 0}, Month.december(2004)).widening
    assert widening["good"] == pytest.approx([10 / 15, 1])
    assert widening["bad"] == pytest.approx([(5 * 2 / MEAN_ABSOLUTE_NORMAL + 10) / 15, 1], rel=3e-3)


def test_an_error_counts_only_once_its_year_has_ended():
    early = ledger_after(5).calibration({"good": 1, "bad": 1}, Month.of(2004, 11))
    assert list(early.weights["good"]) == [0.5, 0.5] and list(early.widening["bad"]) == [1, 1]


def test_a_band_of_leads_is_one_piece_of_evidence_and_wild_errors_are_capped():
    years, ledger = range(2004, 2014), Ledger((17, 65), 10)
    wild = {"wild": forecast(years, 1000)}
    ledger.enter(replace(REQUEST, periods=years), wild, wild | {"published": forecast(years, 0)}, np.zeros((1, 10)))
    totals = ledger.totals("wild", Month.december(2013))
    assert totals.evidence == pytest.approx([1, 1, 1]) and totals.loss == pytest.approx([8, 8, 8])
    assert ledger.totals("wild", Month.december(2006)).evidence == pytest.approx([1, 0.5, 0])


@given(numbers, spreads, numbers, spreads, st.floats(0.01, 0.99))
def test_a_blend_averages_quantiles(a, a_scale, b, b_scale, share):
    members = {
        "a": forecast(YEAR, a, a_scale),
        "b": forecast(YEAR, b, b_scale, shape=student_shape(4)),
        "absent": forecast(YEAR, np.nan),
    }
    levels = [0.05, 0.5, 0.9]
    expected = share * members["a"].quantiles(levels) + (1 - share) * members["b"].quantiles(levels)
    mixed = blend(members, {"a": share, "b": 1 - share, "absent": 9})
    np.testing.assert_allclose(mixed.quantiles(levels), expected, atol=1e-6)


def test_each_lead_takes_its_own_bands_weights_and_an_implausible_member_drops_out():
    years = range(2004, 2007)
    widening = {"a": np.array([2.0, 1]), "b": np.array([1.0, 1])}
    calibration = Calibration((17,), widening, {"a": np.array([0.75, 0.5]), "b": np.array([0.25, 0.5])})
    raw, plausible = {"a": forecast(years, 0), "b": forecast(years, 4)}, {"a": True, "b": np.array([True, True, False])}
    published = calibration.apply(raw, np.array([[12, 24, 36]]), plausible)["published"]
    assert published.centre.tolist() == [[1, 2, 0]] and published.scale.tolist() == [[1.75, 1, 1]]


def test_a_model_that_fails_or_is_only_scored_does_not_move_the_blend():
    priors = {
        CheapModel("sound", "", lambda request: forecast(YEAR, 1)): 1,
        CheapModel("scored", "", lambda request: forecast(YEAR, 9)): 0,
        CheapModel("broken", "", lambda request: 1 / 0): 1,
        CheapModel("hungry", "", lambda request: forecast(YEAR, 9), needs=("co2",)): 1,
    }
    ensemble = assemble(REQUEST, priors, {}, Ledger((), 10), REQUEST.origin, lambda request, forecast: True)
    assert ensemble.published.centre.item() == 1 and set(ensemble.forecasts) == {"sound", "scored", "published"}
    assert "ZeroDivisionError" in ensemble.left_out["broken"] and ensemble.left_out["hungry"] == "there is no co2 data"
