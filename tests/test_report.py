"""The page, in a real browser, as a lone copy."""

import re
import shutil
from datetime import date

import pandas as pd
import pytest
import xarray as xr

from climops.core.wording import percent
from climops.jobs.retrain import retrain
from climops.jobs.run import run
from tests.helpers import TODAY, boom, latest, settings_for

HOSTILE = ["</script><img src=x onerror=alert(1)>", "=HYPERLINK(1)"]
THIRD = "Simulated city 3"
SCREENS = {"desktop": (1280, 800, "light"), "phone": (390, 740, "dark")}


@pytest.fixture(scope="module")
def made(world, tmp_path_factory, each_batch_judged_once):
    """A second outlook, with an alert, a quarantined source, a portfolio and a paper's retrained model."""
    each_batch_judged_once.clear()
    folder = shutil.copytree(world, tmp_path_factory.mktemp("report") / "inputs")
    path = folder / "cities/cities.csv"
    path.write_text(path.read_text().replace("Simulated city 1", HOSTILE[0]).replace("Simulated city 2", HOSTILE[1]))
    settings = settings_for(folder.parent / "home", portfolios={"Pair": {"sites": [HOSTILE[1], THIRD]}})
    run(settings, folder=folder, only=["warning", "global", "cities"], as_of=date(2017, 1, 2))
    retrain(settings, only=["global"], models=["sarima"], as_of=date(2017, 1, 2))
    boom(folder / "eia/INTL.zip", 2010)
    (folder / "enso/RONI.ascii.txt").write_text("<html>Gone</html>")
    assert run(settings, folder=folder, as_of=TODAY).failures == []
    return settings


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, made, tmp_path):
    """Opens the copy. Whatever a test then does, the page asks for nothing else and logs nothing."""
    address, events = shutil.copy(made.home / "outlooks/latest/report.html", tmp_path / "lone.html").as_uri(), []

    def opened(screen="desktop", link="", scripts=True):
        width, height, scheme = SCREENS[screen]
        size = {"width": width, "height": height}
        page = browser.new_page(viewport=size, color_scheme=scheme, offline=True, java_script_enabled=scripts)
        for kind in ("console", "pageerror", "dialog", "request"):
            page.on(kind, lambda event: events.append(getattr(event, "url", event)))
        page.goto(address + link)
        page.wait_for_selector("body.is-ready" if scripts else "body")
        return page

    yield opened
    assert [event for event in events if not str(event).startswith(("data:", "blob:", address))] == []


def choose(page, explorer, label, name):
    page.locator(explorer).get_by_label(label, exact=True).focus()
    page.keyboard.type(name)
    page.keyboard.press("Enter")


def shown(page, explorer):
    head, *rows = page.locator(f"{explorer} tr").evaluate_all(
        "rows => rows.map(r => [...r.cells].map(c => c.innerText))"
    )
    return pd.DataFrame(rows, columns=head).replace("−", "-", regex=True).set_index(head[0])


def test_names_stay_text_in_spreadsheets_and_validation_pages(made):
    assert "\n'=HYPERLINK(1)," in (made.home / "outlooks/latest/cities.csv").read_text()
    assert set(HOSTILE) < set(latest(made, "cities.csv").series)
    pages = list(made.home.rglob("validation/**/*.html"))
    assert pages and not any("onerror=alert" in page.read_text() for page in pages)


def test_the_first_screen_says_it_all_on_a_phone_without_scripts(visit):
    cards = visit("phone", scripts=False).locator(".cards > div").all()[:4]
    assert all(box["y"] + box["height"] <= SCREENS["phone"][1] for box in (card.bounding_box() for card in cards))
    for card, words in zip(cards, ("Rising: +", "°C in 2020", "An alert was raised", "ago."), strict=True):
        assert words in card.inner_text()


@pytest.mark.parametrize("screen", SCREENS)
def test_it_fits_is_accessible_and_has_no_dead_link(screen, visit):
    from axe_playwright_python.sync_playwright import Axe

    page = visit(screen)
    page.evaluate("document.querySelectorAll('details').forEach(each => { each.open = true; })")
    page.wait_for_function("[...document.querySelectorAll('.explorer')].every(each => each.querySelector('figure'))")
    assert page.evaluate("document.documentElement.scrollWidth") <= SCREENS[screen][0]
    links = page.locator("a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert [link for link in set(links) if not page.locator(link.partition("?")[0]).count()] == []
    findings = Axe().run(page).response["violations"]
    assert [each["id"] for each in findings if each["impact"] in ("serious", "critical")] == []


@pytest.mark.parametrize("screen", SCREENS)
def test_a_city_is_found_compared_and_downloaded_by_keyboard_as_the_files_have_it(screen, visit, made):
    page, cities = visit(screen), "#cities-by-place"
    choose(page, cities, "City", "onerror")
    choose(page, cities, "Compare with", "=hyper")
    assert page.locator(f"{cities} figcaption").inner_text().startswith(HOSTILE[0])
    rows = latest(made, "cities.csv").query("variable == 'tmean' and year == 2025").set_index("series")
    row, (own, other) = shown(page, cities).loc["2025"], (rows.loc[name] for name in HOSTILE)
    assert (row["Median, °C"], row["90% range"]) == (f"{own.q50:.2f}", f"{own.q05:.2f} to {own.q95:.2f}")
    assert row[HOSTILE[1]].startswith(f"{other.q50:.2f} (")

    with page.expect_download() as download:
        page.locator(cities).get_by_role("button", name="Download CSV").press("Enter")
    saved = pd.read_csv(download.value.path()).set_index(["series", "year"])
    assert download.value.suggested_filename.endswith("-annual-mean-of-the-daily-mean.csv")
    assert saved.loc[f"'{HOSTILE[1]}", 2025][["unit", "q95"]].tolist() == ["°C", round(other.q95, 2)]


def test_a_choice_survives_a_link_and_back_and_is_itself_a_link(visit):
    page = visit()
    choose(page, "#finder", "Find a country, city, portfolio or region", "city 3")
    link, caption = "#" + page.url.partition("#")[2], page.locator("#cities-by-place figcaption")
    page.get_by_role("link", name="Track record").press("Enter")
    page.go_back()
    assert caption.inner_text().startswith(THIRD)
    assert visit(link=link).locator("#cities-by-place figcaption").inner_text().startswith(THIRD)


def test_a_country_has_its_three_odds_and_its_name_stays_in_view(visit, made):
    page = visit("phone", "#warning-by-country?series=XAB")
    row = latest(made, "warning_levels.csv").query("series == 'XAB' and year == 2022").iloc[0]
    cells = shown(page, "#warning-by-country").loc["2022"]
    assert list(cells[["Odds of level 1", "Of level 2", "Of level 3"]]) == list(map(percent, row.loc["p_low":"p_high"]))
    assert cells["Median, % a year"] == f"{100 * row.q50:.1f}"
    page.locator("#warning-by-country .wide").evaluate("table => { table.scrollLeft = 300; }")
    assert page.locator("#warning-by-country tbody th").first.bounding_box()["x"] >= 0


def test_a_map_gives_its_value_at_a_place_and_portfolios_and_regions_are_tabled(visit, made):
    page = visit()
    choose(page, "#maps", "Place, or latitude and longitude", "nairobi")
    with xr.open_dataset(made.home / "outlooks/latest/grid_maps.nc") as maps:
        value = maps.year_1.sel(latitude=-1.3, longitude=36.8, method="nearest").item()
    assert shown(page, "#maps")["Nairobi, KE"]["Temperature in 2020"] == f"{value:.2f} °C above the normal"
    for explorer, file, wanted in [
        ("#cities-by-portfolio", "cities_portfolios.csv", "variable == 'tmean' and statistic == 'mean'"),
        ("#grid-by-region", "grid_regions.csv", "series == 'Whole grid'"),
        ("#scenarios-by-year", "scenarios.csv", "scenario == 'current'"),
    ]:
        median = latest(made, file).query(f"{wanted} and year == 2025").q50.item()
        assert shown(page, explorer).iloc[:, 0]["2025"] == f"{median:.2f}"


def test_it_explains_its_record_its_papers_its_past_and_its_troubles(visit):
    page = visit()
    assert re.search(r"typical error was 0\.\d\d °C, which is \d+% (less|more)", page.locator("#record").inner_text())
    assert "What happened" in shown(page, "#global-record") and page.locator("#papers cite").count() == 4
    assert "sarima: its error in hindcasts was" in page.locator("#papers").inner_text()
    assert list(shown(page, "#warning-history").index) == ["2017-01-02", "2020-01-15"]
    assert re.search(r"quarantined: .*web page.*last good release", page.locator("#data .notice").first.inner_text())


def test_in_print_it_is_a_brief(visit):
    assert len(re.findall(rb"/Type /Page\b", visit().pdf(format="A4"))) <= 7
