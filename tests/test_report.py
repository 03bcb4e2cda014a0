"""The page, in a real browser."""

import shutil
from datetime import date

import pytest

from climops.jobs.run import run
from tests.helpers import TODAY, latest, settings_for

HOSTILE = ["</script><img src=x onerror=alert(1)>", "=HYPERLINK(1)"]


@pytest.fixture(scope="module")
def made(world, tmp_path_factory):
    folder = shutil.copytree(world, tmp_path_factory.mktemp("report") / "inputs")
    path = folder / "cities/cities.csv"
    path.write_text(path.read_text().replace("Simulated city 1", HOSTILE[0]).replace("Simulated city 2", HOSTILE[1]))
    settings = settings_for(folder.parent / "home")
    run(settings, folder=folder, only=["warning", "global", "cities"], as_of=date(2017, 1, 2))
    assert run(settings, folder=folder, as_of=TODAY).failures == []
    return settings


def test_names_stay_text_in_spreadsheets_and_validation_pages(made):
    assert "\n'=HYPERLINK(1)," in (made.home / "outlooks/latest/cities.csv").read_text()
    assert set(HOSTILE) < set(latest(made, "cities.csv").series)
    assert not any("onerror=alert" in page.read_text() for page in made.home.rglob("validation/**/*.html"))


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_page_at_desktop_and_phone_widths(made):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for width, height in ((1280, 800), (375, 740)):
            page, events = browser.new_page(viewport={"width": width, "height": height}, offline=True), []
            for kind in ("console", "pageerror", "dialog", "request"):
                page.on(kind, lambda event, events=events: events.append(getattr(event, "url", event)))
            page.goto(address := (made.home / "outlooks/latest/report.html").as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.locator(".cards > div").count() == 5
            assert page.locator(".cards .big").nth(3).bounding_box()["y"] < height
            for name in HOSTILE:
                page.select_option("#cities select", label=name)
                assert page.locator(".city:visible figcaption").first.inner_text().startswith(name)
            page.locator("#global .hover rect").last.hover()
            assert page.locator("#global output").inner_text().startswith("2029, forecast: ")
            assert "2017-2018" in page.locator("#record table").last.inner_text()
            assert [event for event in events if not str(event).startswith("data:")] == [address]
