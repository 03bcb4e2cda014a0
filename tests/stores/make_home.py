"""Write this release's stored home: `python -m tests.stores.make_home`. Run it once for each new format."""

import shutil
import tarfile
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from climops.jobs import operate
from climops.jobs.retrain import retrain
from climops.jobs.run import run
from climops.store.migrations import FORMAT
from tests.helpers import settings_for


def without_owner(entry):
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        home = Path(scratch) / "home"
        settings = settings_for(home, digest=True, sample_cities=1, sample_countries=1, era5_first_year=1990)
        run(settings, sample=True, only=["warning"], as_of=date(2002, 1, 2))
        operate.adopt_scale(settings, (0.01, 0.04), sample=True)
        retrain(settings, sample=True, only=["global"], models=["theta"], as_of=date(2003, 1, 2))
        run(settings, sample=True, as_of=date(2003, 1, 2))
        for derived in ("cache", "validation", "scratch"):
            shutil.rmtree(home / derived)
        with tarfile.open(Path(__file__).with_name(f"simulated-format-{FORMAT}.tar.xz"), "w:xz") as archive:
            archive.add(home, "home", filter=without_owner)
