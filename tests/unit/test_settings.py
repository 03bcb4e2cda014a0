"""Settings from a file and from the environment, and the errors that bad ones get."""

import pytest

from climops.core.errors import ClimopsError
from climops.settings import load_settings


def test_the_environment_overrules_the_file_and_unknown_names_are_refused(tmp_path, monkeypatch):
    (config := tmp_path / "c.toml").write_text(
        'home = "store"\ngrid_degrees = 5\ndigest = true\n[urls]\nco2 = "a"\nenso = "b"'
    )
    monkeypatch.setenv("CLIMOPS_GRID_DEGREES", "2")
    monkeypatch.setenv("CLIMOPS_URLS__CO2", "c")
    monkeypatch.setenv("CLIMOPS_ALERT_URLS", "json://a/?to=x,y, json://b mailto://c")
    found = load_settings(config)
    assert (found.home, found.grid_degrees, found.digest, found.urls.co2, found.urls.enso) == (
        tmp_path / "store",
        2,
        True,
        "c",
        "b",
    )
    assert [url.get_secret_value() for url in found.alert_urls] == ["json://a/?to=x,y", "json://b", "mailto://c"]
    config.write_text('alert_url = "json://planted"')
    with pytest.raises(ClimopsError, match=r"^Bad settings. alert_url: no such setting$"):
        load_settings(config)
    monkeypatch.setenv("CLIMOPS_ALERT_URL", "json://planted")
    with pytest.raises(ClimopsError, match="Did you mean CLIMOPS_ALERT_URLS"):
        load_settings()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cities = []", "cities is empty"),
        ("era5_first_year = 99999999999", "era5_first_year: give a year from 1940 to"),
        ("era5_first_year = 194", "era5_first_year: Input should be greater than or equal to 1940"),
        ("cities = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("urls = " + "{a = " * 5000 + "1" + "}" * 5000, "nested too deeply"),
    ],
    ids=["no city", "far future", "far past", "deep list", "deep table"],
)
def test_a_setting_that_cannot_work_is_named(text, cause, tmp_path):
    (config := tmp_path / "c.toml").write_text(text)
    with pytest.raises(ClimopsError, match=cause):
        load_settings(config)


def test_white_space_around_a_pasted_key_is_dropped(monkeypatch):
    monkeypatch.setenv("CLIMOPS_EIA_KEY", " eia\n")
    monkeypatch.setenv("CLIMOPS_CDS_KEY", " \t")
    monkeypatch.setenv("CDSAPI_KEY", "cds\r\n")
    found = load_settings()
    assert (found.eia_key.get_secret_value(), found.cds_key.get_secret_value()) == ("eia", "cds")
