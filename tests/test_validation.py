"""A bad release never replaces a good one."""

import re

import pytest

from climops.core.errors import ClimopsError
from climops.jobs.accept import accept
from climops.jobs.run import run
from climops.jobs.status import status
from climops.store import releases
from climops.store.home import Home
from tests.helpers import TODAY, edit_eia, held, latest, rewrite


def shifted(text, by):
    return re.sub(r"-?\d*\.\d\d", lambda match: f"{float(match[0]) + by:.2f}", text)


@pytest.mark.parametrize(
    ("source", "change", "cause"),
    [
        ("gistemp", lambda t: t[: t.index("\n2015")], "history shrank: World anomaly has lost 2015-01"),
        ("gistemp", lambda t: t[:-30], "cut short"),
        ("gistemp", lambda t: re.sub(r"\n1990,.*", "", t), "gap of 12 periods before 1991-01"),
        ("gistemp", lambda t: t + re.search(r"1990,.*\n", t)[0], "1990-01 more than once"),
        ("gistemp", lambda t: shifted(t, -0.2), "not its base period"),
        ("gistemp", lambda t: t.replace("Global", "Northern Hemispheric"), "not GISTEMP's global"),
        ("cities", lambda t: shifted(t, 273.15), "outside -80 to 55"),
        ("co2", lambda t: "<html>Down for upkeep</html>", "web page"),
    ],
)
def test_a_bad_release_is_quarantined_by_name(source, change, cause, update, folder):
    good = update(source)
    path = rewrite(folder, source, change)
    for bad in update(source), update(source):
        assert (bad["state"], bad["release"], bad["newest"]) == ("quarantined", good["release"], good["newest"])
        assert bad["reason"].startswith(path.name) and cause in bad["reason"]


def test_revisions_are_noted_and_a_city_may_be_dropped(update, folder, settings):
    update("gistemp"), update("cities")
    rewrite(folder, "gistemp", lambda t: re.sub(r"1990,[^,]*", lambda m: shifted(m[0], 0.02), t))
    rewrite(folder, "cities", lambda t: re.sub(r".*city 2,.*\n", "", t))
    assert "1 revised (most: World anomaly 1990-01" in releases.changes(
        Home(settings.home), update("gistemp")["release"]
    )
    assert update("cities")["state"] == "ok"


def test_every_link_in_the_validation_pages_leads_somewhere(update, settings, each_batch_judged_once):
    each_batch_judged_once.clear()
    update("gistemp"), update("co2")
    pages = list((settings.home / "validation/docs").rglob("*.html"))
    links = [page.parent / link for page in pages for link in re.findall(r'href="([^:"]+\.html)"', page.read_text())]
    assert {"gistemp.html", "co2.html", "index.html"} <= {link.name for link in links}
    assert [link for link in links if not link.exists()] == []


def test_validation_files_cut_short_by_a_crash_block_no_release(update, folder, settings, each_batch_judged_once):
    each_batch_judged_once.clear()
    update("gistemp")
    for path in (settings.home / "validation").rglob("*"):
        if path.suffix in (".json", ".html"):
            path.write_text(path.read_text()[:50])
    rewrite(folder, "gistemp", lambda t: re.sub(r"1990,[^,]*", lambda m: shifted(m[0], 0.02), t))
    assert update("gistemp")["state"] == update("co2")["state"] == "ok"


def test_an_operator_can_accept_a_shorter_history_but_not_nonsense(update, folder, settings):
    update("gistemp")
    rewrite(folder, "gistemp", lambda t: t[: t.index("\n2019")] + "\n")
    update("gistemp")
    accept(settings, "gistemp", "release", "GISS withdrew 2019")
    assert update("gistemp")["newest"] == "2018-12"
    rewrite(folder, "gistemp", lambda t: shifted(t, 14))
    update("gistemp")
    with pytest.raises(ClimopsError, match="cannot be used"):
        accept(settings, "gistemp", "release", "why not")


def test_suspect_co2_is_held_back_until_accepted(folder, settings, receiver):
    edit_eia(
        folder / "eia/INTL.zip", lambda name, year, value: value * 1.1 if "-8-" in name and year == 2017 else value
    )

    def kinds():
        run(settings, folder=folder, only=["warning"], as_of=TODAY)
        return set(latest(settings, "warning_levels.csv").query("year == 2017").kind)

    assert kinds() == {"estimated"}
    assert "CO2 for 2017 was held back" in held(settings, "eia")[0]
    with pytest.raises(ClimopsError, match="Held back: 2017"):
        accept(settings, "eia", "2016", "wrong year")
    accept(settings, "eia", "2017", "EIA confirmed it")
    assert kinds() == {"observed"}
    assert status(settings)["acceptances"][0]["reason"] == "EIA confirmed it"
    assert "by the operator's decision" in receiver.messages[0]["message"]


def test_a_wild_newest_month_is_held_back_and_the_rest_used(update, folder):
    rewrite(folder, "gistemp", lambda t: re.sub(r"[^,]*,\*\*\*", "3.10,***", t))
    assert update("gistemp")["newest"] == "2019-10"


def test_an_oversize_file_is_refused_unread(update, folder):
    rewrite(folder, "gistemp", lambda t: t + " " * 6 * 10**6)
    assert "over the limit of 5 MB" in update("gistemp")["reason"]
