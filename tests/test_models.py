"""Every registered model is held to the same rules."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from climops.core.grid import Field
from climops.core.history import History, Panel
from climops.core.periods import december
from climops.jobs.train import fit_now
from climops.models import MODELS
from climops.models.base import Training
from climops.models.papers import bilstm, deforestation, sarima, tournament
from climops.models.papers.networks import convlstm
from climops.models.papers.tier_clusters import cluster
from climops.models.papers.tournament.algorithms import TIME_SERIES
from climops.products import PRODUCTS
from climops.skill.hindcast import Hindcast
from climops.sources import SOURCES
from climops.sources.base import RawFile, ends
from tests.helpers import read

END = december(2019)


@pytest.fixture(scope="module")
def tables(world):
    return {name: read(name, *(world / name).iterdir()) for name in SOURCES}


@pytest.fixture(scope="module")
def history(tables, world, tmp_path_factory):
    """`history(cut)` has garbage, and a city of garbage, after `cut`."""
    grid = SOURCES["grid"].panel(
        tables["grid"], [RawFile("era5.nc", "", world / "grid/era5.nc")], tmp_path_factory.mktemp("cube")
    )

    def spoilt_after(cut=END, **replaced):
        rng, panels = np.random.default_rng(0), {}
        for name, table in (tables | replaced).items():
            later = ends(table) > cut
            table = table.assign(value=table.value.where(~later, table.value * rng.uniform(1, 3, len(table))))
            panels[name] = Panel.from_table(table[~later | (rng.random(len(table)) > 0.1)])
        cube = np.array(grid.cube[-12 * 20 :])
        cube[cut + 1 - 12 * 2000 :] += 5
        panels["grid"] = Field.from_cube(cube, 2000, grid.latitude, grid.longitude)
        return History(END, panels, ((cut + 1, 0.5),))

    return spoilt_after


def issue_at(history, product, cut, models, first_origin=None, fits=None):
    problem = replace(PRODUCTS[product].problem, first_origin=first_origin or cut // 12 - 6)
    members = [model for model in problem.models() if not model.train]
    loop = Hindcast(
        problem, PRODUCTS[product].prepare(history), members, [model for model in models if model not in members]
    )
    cuts = {cut: cut // 12 + 10}
    task = list(loop.tasks(cuts))[-1]
    loop = replace(
        loop, fits=fits or {model.name: fit_now(model, [task], Training()) for model in models if model.train}
    )
    return next(loop.issues(cuts))


@pytest.fixture
def brief_training(monkeypatch):
    for module in (bilstm, deforestation, convlstm):
        monkeypatch.setattr(module, "EPOCHS", 1)
    monkeypatch.setattr(bilstm, "WINDOW", 2)
    monkeypatch.setattr(sarima, "MAX_ORDER", 1)
    monkeypatch.setattr(tournament, "TIME_SERIES", [each for each in TIME_SERIES if each.code in ("NAV", "LIN")])
    monkeypatch.setattr(tournament.search, "spread", lambda function, jobs, *args, **kwargs: map(function, jobs))


@pytest.mark.parametrize("product", PRODUCTS)
def test_no_model_sees_past_its_origin(product, history, brief_training):
    models, cut = [model for model in MODELS.values() if product in model.prior], december(2010) + 6
    clean, spoilt = (issue_at(each, product, cut, models) for each in (history(), history(cut)))
    assert clean.left_out == {} and set(clean.forecasts) == {"published", *(model.name for model in models)}
    for name, forecast in clean.forecasts.items():
        quantiles = forecast.quantiles([0.05, 0.5, 0.95])
        np.testing.assert_array_equal(quantiles, spoilt.forecasts[name].quantiles([0.05, 0.5, 0.95]), name)
        assert (np.diff(quantiles[0, -1]) > 0).all(), name


def test_a_fit_is_never_used_before_its_own_origin(history):
    later = {"theta": {december(2015): {"World/anomaly": np.array([0.01, 0.5])}}}
    assert (
        "no stored fit"
        in issue_at(history(), "global", december(2014), [MODELS["theta"]], fits=later).left_out["theta"]
    )
    assert "theta" in issue_at(history(), "global", december(2016), [MODELS["theta"]], fits=later).forecasts


def test_a_spread_that_was_too_narrow_is_corrected_once(history):
    def cocksure(task, fit):
        honest = MODELS["trend"].predict(task, fit)
        return replace(honest, scale=honest.scale / 3)

    loop = Hindcast(PRODUCTS["global"].problem, history(), [replace(MODELS["trend"], predict=cocksure)])
    (issue,) = loop.issues({END: 2029})
    widening = issue.forecasts["published"].scale / cocksure(issue.task, {}).scale
    assert ((widening > 1.5) & (widening < 4)).all()
    np.testing.assert_allclose(issue.forecasts["published"].scale, issue.forecasts["trend"].scale)


def test_a_model_that_lacks_its_inputs_is_named(history):
    whole = history()
    issue = issue_at(replace(whole, panels={"gistemp": whole.panels["gistemp"]}), "global", END, [])
    assert issue.left_out["forced"] == "there is no co2 data" and np.isfinite(issue.forecasts["published"].centre).all()


@pytest.mark.parametrize("product", ["global", "cities"])
def test_the_running_year_narrows_month_by_month(product, history):
    widths = [
        issue_at(history(), product, december(2015) + months, []).forecasts["published"].scale[0, 0]
        for months in (0, 6, 11)
    ]
    assert widths[0] > widths[1] > widths[2] < widths[0] / 3


def test_a_station_move_is_followed_and_old_or_short_records_are_honest(history, tables):
    table, city = tables["cities"], tables["cities"].series.str[-1]
    moved = table.assign(value=table.value + 2.5 * ((city == "1") & (table.year >= 2008)))
    moved = moved[~((city == "2") & (table.year > 1999)) & ~((city == "3") & (table.year < 2005))]
    before, after = (issue_at(each, "cities", END, []) for each in (history(), history(cities=moved)))
    old, new = (each.forecasts["published"].over(range(2025, 2026)) for each in (before, after))
    assert new.centre[1] - old.centre[1] == pytest.approx(2.5, abs=0.5)
    assert new.scale[4] > 1.1 * old.scale[4] and np.isnan(new.centre[6:]).all()


def test_a_drifting_rollout_is_never_published(history):
    def runaway(task, fit):
        normal = MODELS["climatology"].predict(task, fit)
        return replace(normal, centre=normal.centre + 0.1 * np.arange(len(task.periods)))

    members = [replace(MODELS["lim"], name="runaway", predict=runaway, prior={"grid": 1000}), MODELS["damped"]]
    issue = next(Hindcast(replace(PRODUCTS["grid"].problem, first_origin=2019), history(), members).issues({END: 2029}))
    np.testing.assert_allclose(issue.forecasts["published"].centre[:, 60:], issue.forecasts["damped"].centre[:, 60:])


def test_k_means_finds_the_best_split():
    found = cluster(pd.Series([0.0, 0.001, 0.02, 0.021, 0.022, 0.05, 0.051, np.nan]).to_numpy())
    assert (found.scale.low, found.scale.high) == (0.0105, 0.036) and found.silhouette > 0.9
