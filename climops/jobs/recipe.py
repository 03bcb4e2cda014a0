"""Everything that decides a product. The same recipe always gives the same files."""

from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any, Self

from climops.core.errors import ClimopsError
from climops.core.hashing import code_version, digest
from climops.core.history import History
from climops.core.periods import last_ended, month_of
from climops.core.tiers import Scale
from climops.models import MODELS
from climops.products import PRODUCTS
from climops.settings import Settings
from climops.skill.issuer import Fits
from climops.sources import SOURCES
from climops.sources.base import ends
from climops.store import fits, releases, scales
from climops.store.home import Home


class LacksSourceError(ClimopsError):
    """A product's own source has no usable data."""


@dataclass(frozen=True)
class Recipe:
    """The first four fields are the data, and the rest are the method.

    Attributes:
        inputs: For each source: its `release`, its newest `visible` month, and the suspect periods `accepted`.
        fits: The hashes of stored fits, by model and origin.
    """

    product: str
    first_year: int
    cut: int
    inputs: dict[str, dict[str, Any]]
    code: str = ""
    scale: dict[str, Any] | None = None
    settings: dict[str, Any] | None = None
    fits: dict[str, dict[str, str]] | None = None

    @classmethod
    def for_date(cls, home: Home, settings: Settings, name: str, as_of: date) -> Self:
        """With the releases and the method now in use."""
        product, in_use = PRODUCTS[name], releases.in_use(home)
        inputs: dict[str, dict[str, Any]] = {}
        for source in product.sources:
            if source in in_use:
                view = releases.view(
                    home, source, in_use[source], last_ended(as_of), releases.acceptances(home, source)
                )
                if len(view.table):
                    inputs[source] = {
                        "release": view.release,
                        "visible": int(ends(view.table).max()),
                        "accepted": view.accepted,
                    }
        if lacking := [source for source in product.needs if source not in inputs]:
            raise LacksSourceError(f"it needs {' and '.join(lacking)} data, and there is none")
        cut = max(source["visible"] for source in inputs.values())
        return cls(name, as_of.year, cut, inputs).with_method(home, settings)

    def with_method(self, home: Home, settings: Settings) -> Self:
        """The same data, under today's code, scale, settings and fits."""
        product = PRODUCTS[self.product]
        stored = {
            model.name: {
                str(fit.origin): fit.sha256
                for fit in fits.listed(home, self.product, model.name, model.version)
                if fit.origin <= self.cut
            }
            for model in product.problem.models(settings.without_models)
            if model.train
        }
        return replace(
            self,
            code=code_version(),
            scale=asdict(scales.in_force(home) if product.problem.has_tiers else Scale()),
            settings=settings.model_dump(mode="json", include={*product.settings, "without_models"}),
            fits={name: each for name, each in stored.items() if each},
        )

    @property
    def key(self) -> str:
        return digest(asdict(self))

    @property
    def decade(self) -> range:
        return range(self.first_year, self.first_year + 10)

    def own_settings(self, settings: Settings) -> Settings:
        return Settings(**dict(settings) | (self.settings or {}))

    def history(self, home: Home, settings: Settings) -> History:
        panels = {}
        for source, each in self.inputs.items():
            table = releases.view(home, source, each["release"], self.cut, each["accepted"]).table
            panels[source] = SOURCES[source].panel(table, releases.files(home, each["release"]), home.path)
        eruptions = tuple((month_of(eruption.day), eruption.optical_depth) for eruption in settings.eruptions)
        history = History(self.cut, panels, eruptions, Scale(**self.scale or {}), settings.deforestation_growth)
        return PRODUCTS[self.product].prepare(history.until(self.cut))

    def stored_fits(self, home: Home) -> Fits:
        return {
            name: {int(origin): fits.load(home, sha256) for origin, sha256 in each.items()}
            for name, each in (self.fits or {}).items()
            if name in MODELS
        }
