"""Hindcast a product: every model's forecasts from past origins, as a file and as scores."""

from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from climops.core.errors import ClimopsError, require_known
from climops.core.periods import MONTHS_A_YEAR, Month
from climops.jobs import provenance
from climops.jobs.homes import data_home
from climops.jobs.train import fits_for
from climops.models.model import AnyModel, CheapModel, CostlyModel
from climops.products import PRODUCTS
from climops.products.shared.blended import BlendedProduct, HindcastRun
from climops.settings import Settings
from climops.skill import scores
from climops.skill.blend import PUBLISHED
from climops.skill.hindcast import Hindcast


def blended_product(name: str) -> BlendedProduct[Any, Any, Any]:
    require_known([name], PRODUCTS, "product")
    product = PRODUCTS[name]
    if not isinstance(product, BlendedProduct):
        raise ClimopsError(f"{name} is not a forecast that can be hindcast.")
    return product


def hindcast(
    settings: Settings,
    product: str,
    *,
    out: Path | str | None = None,
    sample: bool = False,
    folder: Path | str | None = None,
    origins: Sequence[int] = (),
    models: Sequence[str] = (),
    month: int = MONTHS_A_YEAR,
    leads: int = 10,
) -> pd.DataFrame:
    """Write the forecasts to `out`, and return their weighted sums of scores for `scores.summarise`.

    Args:
        origins: Years. By default, all from the product's first scored origin.
        models: By default `published` and the members of its blend. A costly model that is named is trained,
            but joins the blend only if `run` would have had it: if it trains in `run`, or the home has its fit.
        month: The origin is the end of this month. Before December, lead 0 is the running year.
    """
    blended = blended_product(product)
    require_known(models, [PUBLISHED, *blended.models], f"{product} model")
    out = Path(out) if out else None
    if out:
        if not out.resolve().parent.is_dir():
            raise ClimopsError(f"There is no folder {out.parent} to write to.")
        blended.check_hindcast_file(out)
    with data_home(settings, blended.sources, sample, folder) as home:
        made_from = provenance.for_today(home, settings, product)
        history = provenance.load_history(home, settings, made_from)
        priors = _priors(blended, settings, models, made_from.fits)
        loop = Hindcast(blended.spec, history, priors, without=settings.without_models, keeps_score=False)
        years = origins or range(blended.spec.scored_from, loop.newest.year)
        horizons = {Month.of(year, month): year + leads for year in years}
        if not horizons or max(horizons) > history.origin:
            raise ClimopsError(f"The {product} data is too short for those origins: it ends in {history.origin.year}.")
        loop.fits = {
            model.name: fits_for(home, settings, product, model, loop.training_requests(model, horizons))
            for model in priors
            if isinstance(model, CostlyModel)
        }
        shown = list(dict.fromkeys(models)) or [PUBLISHED, *(model.name for model in priors)]
        with TemporaryDirectory(dir=out.resolve().parent if out else None) as scratch:
            draft = Path(scratch) / out.name if out else None
            run = HindcastRun(loop, horizons, shown, draft, settings, home.simulated)
            sums = list(blended.write_hindcast(run))
            if not sums or (draft and not (draft.exists() and draft.stat().st_size)):
                raise ClimopsError("No forecast could be made from those origins: the records are too short.")
            if out:
                for file in Path(scratch).iterdir():
                    file.replace(out.with_name(file.name))
    return pd.concat(sums).groupby(["model", *scores.CASE], sort=False, as_index=False).sum()


def _priors(
    product: BlendedProduct[Any, Any, Any], settings: Settings, named: Sequence[str], has_fits: Collection[str]
) -> dict[AnyModel, float]:
    """The blend as `run` would have it, and then any other named model with a prior of 0."""
    shows_blend = not named or PUBLISHED in named  # if it does not, its costly members are spared their training
    priors: dict[AnyModel, float] = {
        model: prior
        for model, prior in product.spec.members(settings.without_models).items()
        if isinstance(model, CheapModel) or (shows_blend and (model.trains_in_run or model.name in has_fits))
    }
    for name in named:
        if name != PUBLISHED:
            priors.setdefault(product.models[name], 0)
    return priors
