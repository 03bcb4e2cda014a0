"""`climops reproduce`: each paper's tables and figures from our data, beside its own."""

from pathlib import Path

from climops.core.errors import ClimopsError, require_known
from climops.jobs.homes import data_home
from climops.papers import century, cities, grid, tournament, warning
from climops.papers.study import Study
from climops.settings import Settings

PAPERS = {"warning": warning, "century": century, "cities": cities, "tournament": tournament, "grid": grid}


def reproduce(
    settings: Settings,
    paper: str,
    out: Path | str,
    *,
    sample: bool = False,
    folder: Path | str | None = None,
    draws: int = 20,
) -> Study:
    """Write `index.html`, with a CSV file for each table, into `out`. `draws` sizes the tournament's search."""
    require_known([paper], PAPERS, "paper")
    module = PAPERS[paper]
    if Path(out).is_file():
        raise ClimopsError(f"{out} is a file; give a folder.")
    with data_home(settings, module.SOURCES, sample, folder) as home:
        study = Study(module.TITLE, Path(out), home, settings, draws)
        study.folder.mkdir(parents=True, exist_ok=True)
        module.reproduce(study)
    study.write()
    return study
