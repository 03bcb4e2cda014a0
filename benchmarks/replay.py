"""The alerts that real releases of GISTEMP would have raised. Usage: python -m benchmarks.replay ROOT

ROOT holds `latest` and `gistemp-releases`.
"""

import shutil
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from climops.core.periods import Month
from climops.jobs.run import run
from climops.settings import Settings
from tests.providers.web import Receiver


def gistemp(data: Path, settings: Settings, receiver: Receiver, scratch: Path) -> None:
    folder = scratch / "inputs"
    for source in ("co2", "enso", "cities"):
        shutil.copytree(data / "latest" / source, folder / source)
    for release in sorted((data / "gistemp-releases").iterdir())[-8:]:
        (folder / "gistemp").unlink(missing_ok=True)
        (folder / "gistemp").symlink_to(release.resolve())
        day = Month(Month.ending(release.name) + 1).first_day.replace(day=15)
        record = run(settings, folder=folder, only=["global", "cities"], as_of=day).outlook.record
        print(
            f"\n{day}: {record.sources['gistemp'].changes}",
            *(f"{m['title']}\n{m['message']}" for m in receiver.messages),
            sep="\n",
        )
        receiver.messages.clear()


if __name__ == "__main__":
    with closing(Receiver()) as listening, TemporaryDirectory() as path:
        home = Path(path) / "home"
        gistemp(Path(sys.argv[1]), Settings(home=home, alert_urls=[listening.channel]), listening, Path(path))
