"""An alert means that the world changed: not that a figure wobbled, or that the method did."""

import json
import re
import shutil

import pandas as pd
import pytest

from climops.jobs import operate
from climops.jobs.run import run
from climops.models.ours.pooled import POOLED
from climops.store import outlooks
from climops.store.home import Home
from tests.helpers import TODAY, boom, changed, edit_eia, latest, rewrite


def world_row(settings, year):
    return latest(settings, "warning_levels.csv").set_index(["series", "year"]).loc["World", year]


@pytest.mark.parametrize(("year", "kind"), [(2018, "estimated"), (2017, "observed"), (2020, "forecast")])
def test_a_year_that_wobbles_across_a_boundary_alerts_once(year, kind, cycle, settings, folder, world, receiver):
    """The boundary is put on the year's median, and the newest data is revised by 0.6% either way."""
    row = world_row(settings, year)
    operate.adopt_scale(settings, (row.q50, 0.19))

    def level_after(factor, slump=0):
        shutil.copy(world / "eia/INTL.zip", folder / "eia")
        boom(folder / "eia/INTL.zip", 2010, -slump)
        edit_eia(folder / "eia/INTL.zip", lambda name, at, value: value * factor if at >= min(year, 2018) else value)
        cycle()
        return world_row(settings, year).level

    def alerts():
        raised = [each.record.changes.causes for each in outlooks.newest_first(Home(settings.home))]
        assert sum(map(bool, raised)) == len(receiver.messages)
        return sum(bool(re.search(rf"World {year}[: ]", str(causes))) for causes in raised)

    levels = [level_after(factor) for factor in (0.994, 1.006, 0.994, 1.006)]
    assert row.kind == kind and levels == [1, 2] * 2 and alerts() == 1
    assert [level_after(1, slump=0.04), level_after(1.006), alerts()] == [1, 2, 2]


def test_a_model_that_crashes_is_a_change_of_method_and_the_operator_is_told(
    cycle, settings, folder, receiver, monkeypatch
):
    def levels_of_the_decade():
        return latest(settings, "warning_levels.csv").query("series == 'World' and year >= 2020").q50

    with_it = levels_of_the_decade()
    cycle(without_models=["pooled", "bilstm-svm-rf"])
    without_it = levels_of_the_decade()
    widest = (without_it - with_it).idxmax()
    operate.adopt_scale(settings, ((with_it[widest] + without_it[widest]) / 2, 0.19))
    cycle()

    boom(folder / "eia/INTL.zip", 2018, 1e-6)
    with monkeypatch.context() as patch:
        patch.setitem(vars(POOLED), "predict", crash)
        crashed, again = cycle(), cycle()
    changes = crashed.outlook.record.changes
    assert crashed.new and not again.new and changes.causes == {}
    assert any("method alone moved World from level 1 to 2" in note for note in changes.method)
    assert cycle().new
    assert receiver.titles == ["climops: a model of warning failed", "climops: a model of warning works again"]
    assert "pooled" in receiver.messages[0]["message"] and "ZeroDivisionError" in receiver.messages[0]["message"]


def test_a_real_rise_is_still_sent_when_a_model_crashes_in_the_same_run(cycle, folder, receiver, monkeypatch):
    boom(folder / "eia/INTL.zip", 2010)
    monkeypatch.setitem(vars(POOLED), "predict", crash)
    assert cycle().sent == 2 and "World warning level up" in receiver.titles[1]


def crash(request):
    raise ZeroDivisionError


def test_a_city_with_another_provider_raises_no_alert(settings, folder, receiver):
    def cycle(**more):
        return run(changed(settings, default_watches=False, **more), folder=folder, only=["cities"], as_of=TODAY)

    cycle()
    highest = latest(settings, "cities.csv").query("series == 'Simulated city 1' and variable == 'tmean'").q95.max()
    watches = [{"event": "year_above", "city": "Simulated city 1", "above": highest}]
    cycle(watches=watches)
    months = pd.read_csv(folder / "cities/cities.csv").query("city == 'Simulated city 1'")
    days = pd.date_range("1950-01-01", "2019-11-30")
    warmer = months.set_index(["year", "month"]).tmean_c.loc[list(zip(days.year, days.month, strict=True))] + 3
    daily = {"time": list(days.strftime("%Y-%m-%d")), "temperature_2m_mean": list(warmer)}
    open_meteo = {"latitude": months.lat.iloc[0], "longitude": months.lon.iloc[0], "daily": daily}
    (folder / "cities/Simulated city 1.json").write_text(json.dumps(open_meteo))
    rewrite(folder, "cities", lambda text: re.sub(r".*city 1,.*\n", "", text), name="cities.csv")
    moved = cycle(watches=watches)
    assert latest(settings, "cities_odds.csv").query("above == @highest").odds.max() > 0.9
    assert receiver.messages == [] and "has another provider" in moved.outlook.record.changes.method[0]
