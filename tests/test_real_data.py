"""Real files, when they lie beside the checkout."""

import csv
import io
import re
import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest

from benchmarks import holds, warning
from benchmarks.common import history
from climops.core.errors import UnreadableError
from climops.core.hashing import file_hash
from climops.jobs.hindcast import hindcast
from climops.jobs.run import run
from climops.models.emulator import Emulator
from climops.models.papers.tier_clusters import cluster
from climops.products import PRODUCTS
from climops.products.warning import scorecard
from climops.skill.scores import summarise
from climops.sources.formats import text
from climops.sources.providers import fair
from climops.sources.providers.fair.calibration import Calibration
from climops.store import releases
from climops.store.home import Home
from tests.helpers import changed, latest, read, state, value

pytestmark = pytest.mark.usefixtures("whole_hindcasts")


def test_the_whole_cycle(shared, settings):
    result = run(changed(settings, without_models=[]), folder=shared / "latest", as_of=date(2027, 1, 2))
    record, cities = (
        result.outlook.record,
        latest(settings, "cities.csv").query("kind == 'forecast' and variable == 'tmean'"),
    )
    assert result.failures == [] and set(record.products) == set(PRODUCTS)
    assert cities.series.nunique() == 28 and sorted(set(cities.year)) == list(range(2027, 2037))
    assert "CO2 for 2022 was held back" in record.sources["eia"].held_back[0].reason
    levels = latest(settings, "warning_levels.csv").set_index(["series", "year"])
    assert list(levels.level["World"][[2003, 2004, 2020, 2021, 2022]]) == [3, 3, 1, 3, 2]
    assert levels.kind["CHN", 2022] == "estimated" and "SUN" not in set(
        levels[levels.kind == "forecast"].reset_index().series
    )
    assert len(latest(settings, "warning_papers.csv")) == 10
    assert levels.kind["USA", 2022] == "observed" and levels.basis["CHN", 2022] == "estimate: gcb"
    change = levels.mt_q50.xs(2024, level="year") / levels.mt_q50.xs(2021, level="year") - 1
    assert list(change[["IND", "DEU"]]) == pytest.approx([0.19, -0.15], abs=0.03)
    assert {"World", "EU", "G20"} < set(latest(settings, "warning_spans.csv").series)
    assert record.products["warning"].headline.paper_dropped == ["biofuels"]
    growth = levels["mean"]["World"].loc[1981:2021].to_numpy()
    assert list(np.bincount(cluster(growth).scale.level(growth))[1:]) == [14, 21, 6]

    scenarios = latest(settings, "scenarios.csv").query("series == 'World'").set_index(["scenario", "year"])
    by_2100 = scenarios.q50.xs(2100, level="year")
    assert list(by_2100.sort_values().index) == ["ssp119", "ssp126", "ssp245", "current", "ssp370", "ssp585"]
    current = scenarios.loc["current"].loc[2035:2038]
    assert current.q50.diff().dropna().between(0.01, 0.05).all()
    assert (current.q95 - current.q05).diff().abs().max() < 0.03


def test_the_pinned_files_give_fairs_published_warming(shared):
    files = list((shared / "latest/fair").iterdir())
    assert {path.name: file_hash(path) for path in files} == fair.SHA256
    emulator = Emulator.after_the_past(Calibration.from_table(read("fair", *files)))
    for ssp, published in {"ssp119": (1.14, 1.61, 2.37), "ssp585": (2.97, 4.02, 5.35)}.items():
        late_century = emulator.warming(ssp)[2081 - 1750 : 2101 - 1750].mean(axis=0)
        assert np.quantile(late_century, [0.05, 0.5, 0.95]) == pytest.approx(published, abs=0.03)


def test_the_boom_of_2003_alerts_once(shared, settings, receiver):
    sent = [
        run(settings, folder=shared / "latest", only=["warning"], as_of=date(year, 1, 2)).sent
        for year in (2003, 2005, 2005)
    ]
    assert sent == [0, 1, 0] and "World 2004 (past, observed): level" in receiver.messages[0]["message"]


def test_gistemp_releases_in_turn(shared, settings, tmp_path):
    def feed(files):
        shutil.rmtree(folder := tmp_path / "in/gistemp", ignore_errors=True)
        folder.mkdir(parents=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return state(run(settings, folder=folder.parent, only=["global"], as_of=date(2027, 1, 2)), "gistemp")

    for month in sorted((shared / "gistemp-releases").iterdir())[-4:]:
        good = feed(files := {path.name: path.read_bytes() for path in month.iterdir()})
        assert good["new"] and good["newest"] == month.name
        assert month.name == "2026-04" or re.match(
            r"1 new .*, [1-9]\d* revised", releases.changes(Home(settings.home), good["release"])
        )
    bad = {"cut.txt": files["GLB.Ts+dSST.txt"][:16000], "page.csv": b"<html>Error</html>"}
    for name, content in (
        bad | {path.name: path.read_bytes() for path in shared.glob("formats/gistemp/wrong-product/*")}
    ).items():
        row = feed({name: content})
        assert (row["state"], row["release"]) == ("quarantined", good["release"]) and row["reason"].startswith(name)


RIGHT = [
    ("gistemp", "gistemp-releases/2020-06/GLB.Ts+dSST.csv", {"year": 1880, "month": 2}, -0.23),
    ("gistemp", "gistemp-releases/2022-01/GLB.Ts+dSST.csv", {"year": 2022}, 0.93),
    ("enso", "formats/enso/oni.ascii.txt", {"year": 2026, "month": 7}, 1.39),
    ("berkeley", "formats/berkeley/Complete_TMAX_summary.txt", {"year": 1850}, 14.42 - 0.83),
    ("berkeley", "latest/berkeley/Complete_TMAX_complete.txt", {"year": 2022, "month": 7}, 20.08 + 1.359),
    ("eia", "formats/eia/coal_world.csv", {"year": 1980}, 4055405.5248),
    ("eia", "formats/eia/gas_world.csv", {"year": 1981}, 53524.676754),
    ("eia", "formats/eia/petroleum_world.csv", {"year": 1980}, 63136.989),
    ("eia", "formats/eia/consumption_by_fuel.csv", {"series": "AFG", "variable": "gas", "year": 1980}, 0.002094),
    ("eia", "formats/eia/api_v2_rows.csv", {"series": "SUN", "variable": "oil"}, 8995),
    ("gcb", "latest/gcb/GCB2025v15_MtCO2_flat.csv", {"series": "ALB", "variable": "co2", "year": 2024}, 4.444448),
    ("weo", "formats/weo/sdmx21_weo_excerpt.xml", {"year": 2026, "month": 4, "target_year": 2022}, 8.5375),
    (
        "weo",
        "latest/weo/WEOhistorical_ngdp_rpch.csv",
        {"series": "IND", "year": 2025, "month": 10, "target_year": 2025},
        6.646,
    ),
    ("prodes", "formats/prodes/rates2022.json", {"series": "Pará", "year": 1988}, 6990),
    ("prodes", "formats/prodes/rates_by_state_2024.csv", {"series": "Pará", "year": 1995}, 7845),
    ("prodes", "latest/prodes/rates_by_state.csv", {"series": "Rondônia", "year": 2025}, 239),
    ("prodes", "latest/prodes/municipalities_para.csv", {"series": "Óbidos, Pará", "year": 2024}, 21.877555),
    ("cities", "formats/open-meteo/rome.json", {"variable": "tmax", "year": 2019, "month": 12}, 14.764516),
    (
        "cities",
        "formats/open-meteo/open-meteo-51.49N0.16W23m.csv",
        {"variable": "tmax", "year": 2014, "month": 2},
        9.142857,
    ),
]


@pytest.mark.parametrize(("source", "name", "where", "expected"), RIGHT)
def test_right_values_also_when_saved_by_a_spreadsheet(source, name, where, expected, shared, tmp_path):
    table = read(source, shared / name)
    assert value(table, **where) == pytest.approx(expected)
    if name.endswith(".csv"):
        content = text.read(shared / name)
        rows = list(csv.reader(io.StringIO(content), delimiter=";" if source == "prodes" else ","))
        commas = [[re.sub(r"^(-?\d*)\.(\d+(?:[eE]-?\d+)?)$", r"\1,\2", cell) for cell in row] for row in rows]
        for encoding in ("utf-8-sig", "cp1252"):
            with (path := tmp_path / (shared / name).name).open(
                "w", encoding=encoding, errors="replace", newline=""
            ) as stream:
                csv.writer(stream, delimiter=";").writerows([["My copy", ""], [], *commas])
            pd.testing.assert_frame_equal(read(source, path), table)


@pytest.mark.parametrize(
    "name",
    [
        "legacy_int16_monthly_t2m_1998",
        "new_6hourly_t2m_1deg_europe_1956",
        "new_daily_mean_t2m_era5land",
        "new_monthly_t2m_expver_mix_era5land",
        "new_monthly_t2m_vietnam",
    ],
)
def test_cds_files_give_right_values(name, shared):
    import xarray as xr

    table = read("grid", path := shared / f"formats/cds/{name}.nc")
    with xr.open_dataset(path) as data:
        kelvin = data.t2m.resample({data.t2m.dims[0]: "MS"}).mean()
        np.testing.assert_allclose(
            table[table.variable == "max"].value, kelvin.max(["latitude", "longitude"]) - 273.15, atol=1e-3
        )


def test_a_zip_named_nc_gives_its_sea_temperature(shared):
    table = read("grid", shared / "formats/cds/new_zip_named_nc_sst_fluxes.nc")
    assert len(table) == 3 * 300 and table.value.between(8, 20).all()


@pytest.mark.parametrize(
    ("source", "name", "cause"),
    [
        ("grid", "cds/legacy_expver_dim_monthly_wind.nc", "u100, v100"),
        ("grid", "cds/new_monthly_tp_vietnam.nc", "holds tp"),
        ("grid", "cds/new_hourly_t2m_single_step.nc", "single hours"),
        ("cities", "cds/new_zip_named_nc_sst_fluxes.nc", "not air temperature"),
        ("cities", "cds/timeseries_wind.csv", "u100, v10"),
        ("eia", "eia/INT-Export-02-25-2026_14-58-07.csv", "no yearly CO2"),
    ],
)
def test_the_wrong_quantity_is_refused(source, name, cause, shared):
    with pytest.raises(UnreadableError, match=cause):
        read(source, shared / "formats" / name)


@pytest.mark.parametrize(("patterns", "source"), holds.DATA_SETS.items())
def test_year_by_year_nothing_real_is_held_back_but_the_co2_of_2022(patterns, source, shared):
    table = holds.table_of(source, holds.files(shared, patterns))
    held = holds.replay(source, holds.year_by_year(table)).held
    expected = {(variable, 2022) for variable in ("co2", "co2_coal", "co2_oil", "co2_gas") if source == "eia"}
    assert set(zip(held.variable, held.period, strict=True)) == expected


@pytest.mark.parametrize(("country", "year"), [("DEU", 2021), ("DEU", 2022), ("USA", 2021), ("NRU", 2015)])
def test_one_spoilt_country_costs_only_itself_and_releases_nothing_else(country, year, shared):
    good = holds.table_of("eia", holds.files(shared, "latest/eia/*"))
    is_spoilt = (good.series == country) & (good.variable == "co2") & (good.period == year)
    spoilt = good.assign(value=good.value.mask(is_spoilt, 1000 * good.value))
    before, after = (holds.replay("eia", [release]).held for release in (good, spoilt))
    keys = [set(zip(held.series, held.variable, held.period, strict=True)) for held in (before, after)]
    assert keys[1] == keys[0] | {(country, "co2", year)}


def test_the_world_that_is_added_up_from_carbon_monitors_areas_is_its_own(shared, tmp_path):
    path = shared / "emissions/maingraphdatas_2024-09-17.csv.gz"
    lines = text.read(path).splitlines()
    (tmp_path / "parts.csv").write_text("\n".join(line for line in lines if not line.startswith("WORLD")))
    given, added = (read("carbon_monitor", each).query("series == 'World'") for each in (path, tmp_path / "parts.csv"))
    np.testing.assert_allclose(added.value, given.value, atol=0.002, rtol=0.002)


def test_warning_levels_as_issued_keep_their_skill(shared):
    past = history(shared / "latest", "warning")
    scores = scorecard.summary(warning.cases(past, warning.issued(past, range(2001, 2022))))
    scores = scores[scores.group == "Large emitters"].set_index("target")
    most = {"Last year": 0.7, "This year": 0.82, "Next year": 0.89, "Later years": 0.92, "First five years": 0.7}
    assert (scores.over_counted[list(most)] < list(most.values())).all()
    assert scores.covered.between(0.85, 0.95).all() and scores.score["Tonnes, tenth year"] < 1.15


def test_no_real_revision_of_gistemp_is_held_back(shared):
    assert holds.replay("gistemp", holds.gistemp_releases(shared)).held.empty


@pytest.mark.parametrize(
    ("product", "origins", "baseline", "least"),
    [
        ("global", (1984, 2024), "trend", 0.11),
        ("cities", (1990, 2024), "trend", 0.05),
        ("warning", (2000, 2020), "climatology", 0),
    ],
)
def test_skill_and_coverage_hold(product, origins, baseline, least, shared, settings):
    sums = hindcast(settings, product, folder=shared / "latest", origins=range(origins[0], origins[1] + 1))
    published = summarise(sums, ["group", "model"], baseline=baseline).query("model == 'published'")
    assert (published.skill > least).all() and published.coverage.between(0.84, 0.95).all()


def test_heat_keeps_its_skill_and_coverage(shared, settings, tmp_path):
    shutil.copytree(shared / "latest/gistemp", tmp_path / "in/gistemp")
    (tmp_path / "in/cities").mkdir()
    for path in sorted(shared.glob("daily/*.gz"))[1::4]:
        shutil.copy(path, tmp_path / "in/cities")
    sums = hindcast(settings, "heat", folder=tmp_path / "in", origins=range(1990, 2015, 3))
    crps = sums.pivot_table("crps", "group", "model", aggfunc="sum")
    assert np.exp(np.log(crps.published / crps.trend).mean()) < 0.95
    assert 0.86 < summarise(sums, ["model"]).set_index("model").coverage.published < 0.95
