"""The models recover the parameters that the simulated world was made with, through the files that it writes."""

import numpy as np
import pytest

from climops import sample
from climops.core.history import History
from climops.core.panel import Panel
from climops.core.periods import Month
from climops.models.ours import forced, forcing, scaled
from climops.models.ours.regression import Drift
from climops.products import PRODUCTS
from climops.products.warning import fuels
from climops.sample import emissions, world
from climops.skill.hindcast import Hindcast
from tests.helpers import TODAY, grid_in, read, settings_for

LAST_YEAR = 2029


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    folder = tmp_path_factory.mktemp("truth")
    sample.write(folder, TODAY, settings_for(folder, sample_cities=24, sample_grid_degrees=15))
    names = ("gistemp", "co2", "enso", "cities", "eia")
    panels = {name: Panel.from_table(read(name, *(folder / name).iterdir())) for name in names}
    return History(Month.of(2019, 11), panels, {"grid": grid_in(folder, folder)})


def latest_request(history, name):
    product = PRODUCTS[name]
    *_, request = Hindcast(product.spec, product.prepare(history), {}).requests({history.origin: LAST_YEAR})
    return request


def test_the_globes_response_to_co2_el_nino_and_eruptions(history):
    request = latest_request(history, "global")
    drivers = forced.drivers_of(request, forcing.co2)
    _, to_co2, to_enso, to_aerosol = forced.fit_response(
        drivers, request.observed(drivers.years)[0], Drift()
    ).regression.effects
    assert to_co2 == pytest.approx(world.CO2_RESPONSE, rel=0.07)
    assert to_enso == pytest.approx(world.ENSO_RESPONSE, rel=0.2)
    assert to_aerosol == pytest.approx(0, abs=0.7)  # this world has no volcanoes; the real one gives about -2.5


def test_cities_warm_faster_toward_the_poles(history):
    """Real cities warm faster than these do, and the slopes are pulled toward theirs."""
    request = latest_request(history, "cities")
    means = (request.keys.variable == "tmean").to_numpy()
    slopes, truth = scaled.slopes(request, request.driver)[0][means], 1 + request.keys.lat[means].abs() / 90
    assert slopes.mean() == pytest.approx(truth.mean(), rel=0.15) and np.corrcoef(slopes, truth)[0, 1] > 0.5


def test_a_city_is_forecast_the_same_whichever_others_are_listed(history):
    alone = history.with_panel("cities", history.panels["cities"].rows(np.arange(3)))
    among_all, by_itself = (scaled.predict(latest_request(each, "cities")) for each in (history, alone))
    np.testing.assert_allclose(by_itself.outer_band(), among_all.rows(slice(3)).outer_band())


def test_the_grids_seasons_and_weather(history):
    request = latest_request(history, "grid")
    forecast = PRODUCTS["grid"].models["lim"].predict(request).over(range(Month.january(2025), Month.january(2026)))
    latitude = request.keys.lat.to_numpy()
    july_less_january = forecast.centre[:, 6] - forecast.centre[:, 0]
    assert np.polyfit(latitude, july_less_january, 1)[0] == pytest.approx(2 / 5, rel=0.02)
    weather = np.sqrt((forecast.scale**2 * (1 - forecast.lasting)).mean(axis=1))
    outside_the_tropics = np.abs(latitude) > 30
    assert np.mean((weather / (0.4 + 1.8 * np.abs(latitude) / 90))[outside_the_tropics]) == pytest.approx(1, abs=0.05)


def test_the_error_of_the_fuel_accounts(history):
    growth = PRODUCTS["warning"].prepare(history).panels["growth"]
    countries = fuels.accounts(
        history.panels["eia"], list(growth.keys.series[1:]), growth.annual[1:], growth.years
    ).values()
    assert len(countries) == 4
    for accounts in countries:
        # Each fuel's emissions err independently, in both of the years that a growth rate compares.
        truth = emissions.ACCOUNTING_ERROR * np.sqrt(2 * (accounts.shares**2).sum())
        assert accounts.spread == pytest.approx(truth, rel=0.35) and abs(accounts.bias) < truth / 2
