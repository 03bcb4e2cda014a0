"""The operator's tools: adopting a scale, and rebuilding an outlook."""

import filecmp
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from climops.core.errors import ClimopsError
from climops.core.tiers import Scale
from climops.core.versions import method_version
from climops.jobs.make import Workshop
from climops.settings import Settings
from climops.store import notes, outlooks, scales
from climops.store.home import Home

WIDEST_BOUNDARY = 0.2


def adopt_scale(settings: Settings, bounds: tuple[float, float] | None = None, *, sample: bool = False) -> Scale:
    """Put in force the given boundaries, or those that the last `retrain` proposed."""
    home = Home(settings.home_for(sample=sample))
    if bounds is None:
        proposal = notes.proposed_scale(home)
        if proposal is None:
            raise ClimopsError("No scale has been proposed. Run `climops retrain` first, or give --bounds.")
        bounds = proposal.low, proposal.high
    low, high = bounds
    if not -WIDEST_BOUNDARY < low < high < WIDEST_BOUNDARY:
        raise ClimopsError("Boundaries are two rising fractions between -0.2 and 0.2, such as 0.01155 0.0368.")
    with home.writing(settings.lock_wait_s):
        return scales.adopt(home, low, high)


def rebuild(settings: Settings, outlook_id: str, out: Path | str, *, sample: bool = False) -> dict[str, str]:
    """Make an outlook's data files again from its stored releases and fits, and say how each compares."""
    home, out = Home(settings.home_for(sample=sample)), Path(out)
    outlook = next((each for each in outlooks.newest_first(home) if outlook_id in ("latest", each.record.id)), None)
    if outlook is None:
        raise ClimopsError(f"There is no outlook {outlook_id!r} in {home.outlooks}.")
    if out.exists() and any(out.iterdir()):
        raise ClimopsError(f"{out} is not empty.")
    verdicts = {}
    with TemporaryDirectory() as scratch:
        workshop = Workshop(home, settings, outlook.record.as_of, Path(scratch))
        for product in outlook.record.products.values():
            code, again = product.provenance.code, workshop.files(product.provenance)
            differs = "differs" if code == method_version() else f"differs (it was made by climops {code})"
            shutil.copytree(again.folder, out, dirs_exist_ok=True)
            for file in again.record.files:
                published = outlook.folder / file
                is_same = published.exists() and filecmp.cmp(out / file, published, shallow=False)
                verdicts[file] = "identical" if is_same else differs
    return verdicts
