"""The operator's decisions, each on record: accept doubtful data, adopt a scale, rebuild an outlook."""

import filecmp
import getpass
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from climops.core.errors import ClimopsError
from climops.core.hashing import code_version
from climops.core.tiers import Scale
from climops.jobs.make import make
from climops.jobs.recipe import Recipe
from climops.settings import Settings
from climops.store import outlooks, releases, scales
from climops.store.home import Home, now

RELEASE = "release"


def accept(settings: Settings, source: str, what: str, reason: str) -> str:
    """Use a held-back period from the next run on, or, with `what="release"`, the quarantined release.

    A release can be accepted only for a shorter history, a gap or a large revision.
    """
    home = Home(settings.home_for(sample=False))
    if not reason.strip():
        raise ClimopsError("Give a reason; it goes on record.")
    with home.writing(settings.lock_wait_s):
        rows = home.rows("SELECT * FROM sources WHERE name = ?", source)
        if not rows:
            raise ClimopsError(f"{home.path} has no source {source!r}.")
        if what == RELEASE:
            last = home.rows("SELECT * FROM verdicts WHERE source = ? ORDER BY seq DESC LIMIT 1", source)
            if rows[0]["state"] != "quarantined" or not last or last[0]["detail"] != rows[0]["reason"]:
                raise ClimopsError(f"{source} has no quarantined release that could be accepted.")
            if not last[0]["waivable"]:
                raise ClimopsError(f"That release cannot be used. {last[0]['detail']}")
            detail = f"accepted by the operator despite: {last[0]['detail']}"
            releases.record(home, source, last[0]["release"], rows[0]["release"], True, detail)
            what = f"release {last[0]['release']}"
        elif what not in (held := [each["period"] for each in json.loads(rows[0]["held"])]):
            raise ClimopsError(f"{what} is not held back in {source}. Held back: {', '.join(held) or 'nothing'}.")
        home.rows("INSERT INTO acceptances VALUES (?, ?, ?, ?, ?)", source, what, reason, getpass.getuser(), now())
    return f"Accepted {source} {what}. The next run uses it."


def adopt_scale(settings: Settings, bounds: tuple[float, float] | None = None, *, sample: bool = False) -> Scale:
    """Put in force the given boundaries, or those that the last `retrain` proposed."""
    home = Home(settings.home_for(sample=sample))
    if bounds is None:
        if not (proposal := json.loads(home.fact("proposed scale") or "null")):
            raise ClimopsError("No scale has been proposed. Run `climops retrain` first, or give --bounds.")
        bounds = proposal["low"], proposal["high"]
    if not -0.2 < bounds[0] < bounds[1] < 0.2:
        raise ClimopsError("Boundaries are two rising fractions between -0.2 and 0.2, such as 0.01155 0.0368.")
    with home.writing(settings.lock_wait_s):
        return scales.adopt(home, *bounds)


def rebuild(settings: Settings, outlook_id: str, out: Path | str, *, sample: bool = False) -> dict[str, str]:
    """Make an outlook's data files again from its stored releases and fits, and say how each compares."""
    home, out = Home(settings.home_for(sample=sample)), Path(out)
    outlook = next((o for o in outlooks.newest_first(home) if outlook_id in ("latest", o.record["id"])), None)
    if outlook is None:
        raise ClimopsError(f"There is no outlook {outlook_id!r} in {home.path / 'outlooks'}.")
    if out.exists() and any(out.iterdir()):
        raise ClimopsError(f"{out} is not empty.")
    verdicts = {}
    for name, entry in outlook.record["products"].items():
        recipe = Recipe(**entry["recipe"])
        other = "differs" if recipe.code == code_version() else f"differs (it was made by climops {recipe.code})"
        with TemporaryDirectory() as scratch:
            files = make(home, settings, recipe, Path(scratch) / name)["files"]
            shutil.copytree(Path(scratch) / name, out, dirs_exist_ok=True)
        for file in files:
            same = (outlook.folder / file).exists() and filecmp.cmp(out / file, outlook.folder / file, shallow=False)
            verdicts[file] = "identical" if same else other
    return verdicts
