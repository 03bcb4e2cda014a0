"""The installed command, with Prefect's embedded server. The manual's commands are run as written."""

import json
import re
import shlex
import subprocess
import sys
from datetime import date

from climops.settings import Settings
from tests.helpers import ROOT, climops
from tests.providers.cds import KEY
from tests.providers.others import EIA_KEY

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_manuals_commands_with_planted_secrets(tmp_path, providers, receiver):
    """Every `climops` line in an `sh` block, in order, against loopback providers, with the manual's settings."""
    manual = "\n".join(page.read_text() for page in PAGES)
    config = re.search(r"```toml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.DOTALL)[1]
    (tmp_path / "climops.toml").write_text(config)
    variables = {
        "HOME": str(tmp_path),
        "CLIMOPS_URLS": json.dumps(providers.urls),
        "CLIMOPS_CDS_KEY": KEY,
        "CLIMOPS_EIA_KEY": EIA_KEY,
        "CLIMOPS_ALERT_URLS": f"{receiver.channel}/planted-token {receiver.channel.replace('hook', 'planted-down')}",
        "CLIMOPS_CITIES": '["Lisbon"]',
        "CLIMOPS_ERA5_FIRST_YEAR": str(date.today().year - 23),
        "CLIMOPS_GRID_DEGREES": "30",
        "CLIMOPS_WITHOUT_SOURCES": '["gcb", "weo", "carbon_monitor", "berkeley", "prodes", "fair", "co2", "enso"]',
    }
    providers.eia.page = 5000
    blocks = "\n".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL))
    lines = dict.fromkeys(
        " ".join(shlex.split(line, comments=True)) for line in re.findall(r"^climops (.*)", blocks, re.MULTILINE)
    )
    output = ""
    for line in lines:
        if not line.startswith("serve"):  # it does not end; test_deployment.py runs it
            done = climops(*line.split(), cwd=tmp_path, **variables)
            assert done.returncode == 0, done.output
            output += done.output
    assert len(lines) > 8 and "odds of the warmest year on record" in output and "climops: test" in receiver.titles

    receiver.faults["/planted-down"], providers.faults["/eia/v2"] = "down", "half"
    done = climops("run", "--refresh", "--only", "warning", **variables | {"CLIMOPS_SOURCE_DEADLINE_S": "5"})
    assert "channel 2 (json) did not take its message" in done.output and "planted" not in output + done.output + str(
        receiver.messages
    )
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert tmp_path / ".climops/prefect/prefect.db" in files
    assert [path for path in files if b"planted" in path.read_bytes().replace(tmp_path.name.encode(), b"")] == []


def test_the_manual_names_every_setting_and_has_no_broken_link():
    page = (ROOT / "docs/configuration.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}`" not in page] == []
    links = [path.parent / link for path in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", path.read_text())]
    assert links and [link for link in links if not link.exists()] == []


def test_mistakes_get_one_line_and_a_failing_status(tmp_path):
    for words, cause in [
        (["run", "--from", tmp_path / "nowhere"], "There is no folder"),
        (["hindcast", "global", "--origins", "soon"], "FIRST:LAST"),
        (["alerts", "test"], "No alert channel"),
        (["history", "--year", "2030"], "name its product"),
    ]:
        done = climops(*words, "--home", tmp_path / "home")
        assert done.returncode == 1 and cause in done.stderr.splitlines()[-1]


def test_help_and_status_load_no_heavy_library():
    code = (
        "import sys, climops, flows.cli, climops.jobs.status; print({'numpy', 'pandas', 'prefect'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
