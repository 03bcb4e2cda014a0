"""Every product's models are held to the same rules."""

from dataclasses import replace

import numpy as np
import pytest

from climops.core.editions import Editions
from climops.core.grid import Grid
from climops.core.history import Eruption, History
from climops.core.panel import Panel
from climops.core.periods import Month
from climops.core.tidy import end_months
from climops.models.baselines.classical import THETA
from climops.models.baselines.plain import MONTHLY_CLIMATOLOGY, TREND
from climops.models.model import CostlyModel, TrainingTerms
from climops.models.ours.seasonal import DAMPED
from climops.models.papers import bilstm, deforestation, sarima, tournament
from climops.models.papers.networks import convlstm
from climops.models.papers.tournament.algorithms import TIME_SERIES
from climops.models.per_series import SeriesParameters
from climops.products import PRODUCTS
from climops.products.grid.bands import every_band
from climops.skill.hindcast import Hindcast
from climops.sources import SOURCES
from tests.helpers import grid_in, read

END = Month.december(2019)


@pytest.fixture(scope="module")
def tables(world):
    return {
        name: read(name, *(world / name).iterdir())
        for name, source in SOURCES.items()
        if not (source.as_grid or source.is_fixed)
    }


@pytest.fixture(scope="module")
def history(tables, world, tmp_path_factory):
    """`history(origin)` has garbage after `origin`."""
    grid, start = grid_in(world, tmp_path_factory.mktemp("cube")), Month.january(2000)

    def spoilt_after(origin=END, **replaced):
        rng, panels, editions = np.random.default_rng(0), {}, {}
        for name, table in (tables | replaced).items():
            later = end_months(table) > origin
            table = table.assign(value=table.value.where(~later, table.value * rng.uniform(1, 3, len(table))))
            table = table[~later | (rng.random(len(table)) > 0.1)]
            if SOURCES[name].has_editions:
                editions[name] = Editions.from_table(table)
            else:
                panels[name] = Panel.from_table(table)
        cube = np.array(grid.cube[start - grid.start :])
        cube[origin + 1 - start :] += 5
        grids = {"grid": Grid.sampled(cube, start, grid.latitude, grid.longitude)}
        return History(END, panels, grids, (Eruption(Month(origin + 1), 0.5),), editions=editions)

    return spoilt_after


def ensemble_at(history, name, origin, models=(), fits=None):
    """The product's cheap members, and `models` beside them. Costly ones are trained, and stored and read again."""
    product = PRODUCTS[name]
    spec = replace(product.spec, first_year=origin.year - 6)
    loop = Hindcast(spec, product.prepare(history), dict.fromkeys(models, 0) | spec.cheap_members(), fits)
    horizons = {origin: origin.year + 10}
    *_, request = loop.requests(horizons)
    for model in models:
        if isinstance(model, CostlyModel) and not fits:
            stored = model.train([request], TrainingTerms())[origin].to_arrays()
            loop.fits[model.name] = {origin: model.fit_type.from_arrays(stored)}
    return next(loop.ensembles(horizons))


@pytest.fixture
def brief_training(monkeypatch):
    for module in (bilstm, deforestation, convlstm):
        monkeypatch.setattr(module, "EPOCHS", 1)
    monkeypatch.setattr(bilstm, "WINDOW", 2)
    monkeypatch.setattr(sarima, "MAX_ORDER", 1)
    monkeypatch.setattr(tournament, "TIME_SERIES", [each for each in TIME_SERIES if each.code in ("NAV", "LIN")])
    monkeypatch.setattr(tournament.search, "spread", lambda function, jobs, *args, **kwargs: map(function, jobs))


@pytest.mark.parametrize("product", [name for name, product in PRODUCTS.items() if product.models])
def test_no_model_sees_past_its_origin(product, history, brief_training):
    models, origin = PRODUCTS[product].models, Month.of(2011, 6)
    clean, spoilt = (ensemble_at(each, product, origin, models.values()) for each in (history(), history(origin)))
    assert clean.left_out == {} and set(clean.forecasts) == {"published", *models}
    for name, forecast in clean.forecasts.items():
        quantiles = forecast.quantiles([0.05, 0.5, 0.95])
        np.testing.assert_array_equal(quantiles, spoilt.forecasts[name].quantiles([0.05, 0.5, 0.95]), name)
        assert (np.diff(quantiles[0, -1]) > 0).all(), name


def test_every_grid_model_extends_to_the_samples_own_cells_unchanged(history, brief_training):
    ensemble = ensemble_at(history(), "grid", END, PRODUCTS["grid"].models.values())
    ((_, band),) = every_band(ensemble, lambda band: band, None)
    for name, forecast in ensemble.forecasts.items():
        np.testing.assert_allclose(band.forecasts[name].outer_band(), forecast.outer_band(), atol=1e-9, err_msg=name)


def test_a_fit_is_never_used_before_its_own_origin(history):
    fits = {"theta": {Month.december(2015): SeriesParameters({"World/anomaly": np.array([0.01, 0.5])})}}
    before, after = (ensemble_at(history(), "global", Month.december(year), [THETA], fits) for year in (2014, 2016))
    assert "no stored fit" in before.left_out["theta"] and "theta" in after.forecasts


def test_a_spread_that_was_too_narrow_is_corrected_once(history):
    def cocksure(request):
        honest = TREND.predict(request)
        return replace(honest, scale=honest.scale / 3)

    ensemble = Hindcast(PRODUCTS["global"].spec, history(), {replace(TREND, predict=cocksure): 1}).latest(2029)
    widening = ensemble.published.scale / ensemble.raw["trend"].scale
    assert ((widening > 1.5) & (widening < 4)).all()
    np.testing.assert_allclose(ensemble.published.scale, ensemble.forecasts["trend"].scale)


def test_a_model_that_lacks_its_inputs_is_named(history):
    whole = history()
    ensemble = ensemble_at(replace(whole, panels={"gistemp": whole.panels["gistemp"]}), "global", END)
    assert ensemble.left_out["forced"] == "there is no co2 data" and np.isfinite(ensemble.published.centre).all()


@pytest.mark.parametrize("product", ["global", "cities"])
def test_the_running_year_narrows_month_by_month(product, history):
    origins = Month.december(2015), Month.of(2016, 6), Month.of(2016, 11)
    widths = [ensemble_at(history(), product, origin).published.scale[0, 0] for origin in origins]
    assert widths[0] > widths[1] > widths[2] < widths[0] / 3


def test_a_station_move_is_followed_and_old_or_short_records_are_honest(history, tables):
    table, city = tables["cities"], tables["cities"].series.str[-1]
    moved = table.assign(value=table.value + 2.5 * ((city == "1") & (table.year >= 2008)))
    moved = moved[~((city == "2") & (table.year > 1999)) & ~((city == "3") & (table.year < 2005))]
    before, after = (ensemble_at(each, "cities", END) for each in (history(), history(cities=moved)))
    old, new = (each.published.over(range(2025, 2026)) for each in (before, after))
    assert new.centre[1] - old.centre[1] == pytest.approx(2.5, abs=0.5)
    assert new.scale[4] > 1.1 * old.scale[4] and np.isnan(new.centre[6:]).all()


def test_a_drifting_rollout_is_never_published(history):
    def runaway(request):
        normal = MONTHLY_CLIMATOLOGY.predict(request)
        return replace(normal, centre=normal.centre + 0.1 * np.arange(len(request.periods)))

    priors = {replace(DAMPED, name="runaway", predict=runaway): 1000, DAMPED: 1}
    ensemble = Hindcast(replace(PRODUCTS["grid"].spec, first_year=2019, anchor=None), history(), priors).latest(2029)
    np.testing.assert_allclose(ensemble.published.centre[:, 60:], ensemble.forecasts["damped"].centre[:, 60:])
