"""Hindcast a product: every model's forecasts from past origins, as a table and as scores."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from climops.core.errors import ClimopsError
from climops.jobs import ingest
from climops.jobs.hindcast_files import Output
from climops.jobs.recipe import LacksSourceError, Recipe
from climops.jobs.run import known_names
from climops.jobs.train import fits_at, training_tasks
from climops.models import MODELS
from climops.products import PRODUCTS
from climops.settings import Settings
from climops.skill.blend import PUBLISHED
from climops.skill.hindcast import Hindcast
from climops.store.home import Home


@contextmanager
def data_home(settings: Settings, sources: Sequence[str], sample: bool, folder: Path | str | None) -> Iterator[Home]:
    """The home to read from. A folder or the sample goes through the usual checks into a throwaway one."""
    folder = Path(folder) if folder else None
    alone = folder and folder.is_dir() and len(sources) == 1 and not any(path.is_dir() for path in folder.iterdir())
    ingest.check_folder(None if alone and not sample else folder, sample)
    if not (sample or folder):
        yield Home(settings.home_for(sample=False))
        return
    with TemporaryDirectory() as path, ingest.input_folder(settings, folder, sample, date.today()) as inputs:
        home = Home(Path(path), simulated=sample)
        if alone and folder:  # a job with one source may be given that source's own folder
            (inputs := Path(path) / "inputs").mkdir()
            (inputs / sources[0]).symlink_to(folder.resolve())
        for source in sources:
            ingest.update(home, settings, source, inputs, date.today())
        yield home


def recipe_now(home: Home, settings: Settings, product: str) -> Recipe:
    try:
        return Recipe.for_date(home, settings, product, date.today())
    except LacksSourceError as error:
        raise ClimopsError(f"Cannot make {product}: {error}.") from None


def hindcast(
    settings: Settings,
    product: str,
    *,
    out: Path | str | None = None,
    sample: bool = False,
    folder: Path | str | None = None,
    origins: Sequence[int] = (),
    models: Sequence[str] = (),
    month: int = 12,
    leads: int = 10,
) -> pd.DataFrame:
    """Write the forecasts to `out`, and return their weighted sums of scores for `scores.summarise`.

    Args:
        origins: Years. By default, all from the product's first scored origin.
        models: By default `published` and the members of its blend. A costly model that is named is trained,
            but joins the blend only if `run` would have had it: if it trains in `run`, or the home has its fit.
        month: The origin is the end of this month. Before December, lead 0 is the running year.
    """
    known_names([product], list(PRODUCTS), "product")
    made = PRODUCTS[product]
    problem = made.problem
    known_names(
        models, [PUBLISHED, *(name for name, model in MODELS.items() if product in model.prior)], f"{product} model"
    )
    if out and not Path(out).resolve().parent.is_dir():
        raise ClimopsError(f"There is no folder {Path(out).parent} to write to.")
    if out and not made.table and Path(out).suffix != ".nc":
        raise ClimopsError("A grid hindcast is NetCDF: give --out a name that ends in .nc.")
    with data_home(settings, made.sources, sample, folder) as home:
        recipe = recipe_now(home, settings, product)
        history, simulated = recipe.history(home, settings), home.simulated
        members = [
            m
            for m in problem.models(settings.without_models)
            if not m.train or m.trains_in_run or m.name in (recipe.fits or {})
        ]
        if models and PUBLISHED not in models:
            members = [m for m in members if not m.train]  # the blend is not shown, so spare its training
        others = [MODELS[name] for name in dict.fromkeys(models) if name != PUBLISHED and MODELS[name] not in members]
        loop = Hindcast(problem, history, members, others)
        newest = loop.newest // 12
        cuts = {12 * year + month - 1: year + leads for year in origins or range(problem.scored_from, newest)}
        if not cuts or max(cuts) > history.cut:
            raise ClimopsError(f"The {product} data is too short for those origins: it ends in {history.cut // 12}.")
        fits = {
            m.name: fits_at(home, settings, product, m, training_tasks(m, loop, cuts))
            for m in (*members, *others)
            if m.train
        }
        shown = list(dict.fromkeys(models)) or [PUBLISHED, *(model.name for model in members)]
        with TemporaryDirectory(dir=out and Path(out).resolve().parent) as scratch:
            draft = Path(scratch) / "draft" if out else None
            output = Output(replace(loop, fits=fits), cuts, shown, draft, simulated)
            sums = list(output.table() if made.table else output.maps(settings.dask_scheduler))
            if not sums or (draft and not draft.stat().st_size):
                raise ClimopsError("No forecast could be made from those origins: the records are too short.")
            if draft and out:
                draft.replace(out)
    return pd.concat(sums).groupby(["model", "group", "origin", "lead"], sort=False, as_index=False).sum()
