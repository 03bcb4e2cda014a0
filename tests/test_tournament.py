import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from climops.models.papers import transforms
from climops.models.papers.tournament import search
from climops.models.papers.tournament.algorithms import REGRESSION, TIME_SERIES, Algorithm

VALUES = np.linspace(-0.4, 1, 80) + np.random.default_rng(0).normal(0, 0.1, 80)


@pytest.fixture
def in_process(monkeypatch):
    done = []
    monkeypatch.setattr(
        search, "spread", lambda function, jobs, *args, **kwargs: (done.append(job) or function(job) for job in jobs)
    )
    return done


@given(st.sampled_from(transforms.PREPARATIONS), st.integers(0, 99))
def test_every_preparation_is_reversible(preparation, seed):
    values = np.random.default_rng(seed).normal(0, 0.3, 40).cumsum()
    prepare, undo = preparation.learn(values)
    np.testing.assert_allclose(undo(prepare(values)), np.diff(values) if preparation.differenced else values, atol=1e-6)


def test_anomalies_have_no_growth_rates():
    with pytest.raises(ValueError, match="crosses zero"):
        transforms.growth_rates(VALUES)


def test_every_algorithm_forecasts_and_only_regressions_see_test_years(in_process):
    entrants, spoilt = (*TIME_SERIES, *REGRESSION), np.r_[VALUES[:75], VALUES[75:] + 0.05]
    clean, changed = (
        search.run(each, entrants, [75], 5, 1, preparations=transforms.PREPARATIONS[-1:]) for each in (VALUES, spoilt)
    )
    assert len(TIME_SERIES) == 31 and len(clean.forecasts) == len(entrants) == 57 and clean.failures == {}
    for entry, paths in clean.forecasts.items():
        unseen = slice(5 if entry.family == "time series" else 1)
        np.testing.assert_allclose(
            paths[75][unseen], changed.forecasts[entry][75][unseen], atol=1e-6, err_msg=entry.code
        )


def test_a_failing_algorithm_is_reported_and_a_search_resumes(in_process, monkeypatch, tmp_path):
    broken = Algorithm("BAD", "no_such_library.Model")
    monkeypatch.setitem(search.ALGORITHMS, ("regression", "BAD"), broken)
    naive, mean = (next(each for each in TIME_SERIES if each.code == code) for code in ("NAV", "GRM"))
    first = search.run(VALUES, [broken, naive], [70], 5, 1, cache=tmp_path)
    assert "no_such_library is not installed" in first.failures["regression", "BAD"]
    plain = next(entry for entry in first.forecasts if str(entry.preparation) == "D0-NO")
    np.testing.assert_allclose(first.forecasts[plain][70], VALUES[69] + (VALUES[69] - VALUES[0]) / 69 * np.arange(1, 6))
    in_process.clear()
    assert len(search.run(VALUES, [naive, mean], [70], 5, 1, cache=tmp_path).forecasts) == 12
    assert {code for _, code, _ in in_process} == {"GRM"}
