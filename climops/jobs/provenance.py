"""Between a home and a product: recording what the product is to be made from, and loading that again."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from climops.core import tidy
from climops.core.editions import Editions
from climops.core.errors import ClimopsError
from climops.core.history import Eruption, History
from climops.core.outlook import Provenance, SourceInput
from climops.core.panel import Panel
from climops.core.periods import Month
from climops.core.tiers import Scale
from climops.core.versions import method_version
from climops.jobs import holds
from climops.models.model import CostlyModel, Fit, Fits
from climops.products import PRODUCTS
from climops.products.product import LacksDataError
from climops.settings import Settings
from climops.sources import SOURCES
from climops.store import fits, releases, scales
from climops.store.home import Home


def for_date(home: Home, settings: Settings, name: str, as_of: date) -> Provenance:
    """With the releases and the method now in use, and as yet no parents."""
    product = PRODUCTS[name]
    switched_on = [source for source in product.sources if not SOURCES[source].why_off(settings)]
    seen = {source: _source_input(home, source, as_of) for source in switched_on}
    inputs = {source: each for source, each in seen.items() if each}
    if lacking := [source for source in product.needs if source not in inputs]:
        raise LacksDataError(f"it needs {' and '.join(lacking)} data, and there is none")
    origin = max(each.visible for each in inputs.values())
    return with_method(home, settings, Provenance(product=name, first_year=as_of.year, origin=origin, inputs=inputs))


def with_parents(provenance: Provenance, at_hand: Mapping[str, Provenance]) -> Provenance:
    product = PRODUCTS[provenance.product]
    if lacking := [name for name in product.builds_on if name not in at_hand]:
        raise LacksDataError(f"it builds on {' and '.join(lacking)}, which could not be made")
    return provenance.model_copy(
        update={"parents": {name: at_hand[name] for name in product.parents if name in at_hand}}
    )


def for_today(home: Home, settings: Settings, name: str) -> Provenance:
    """For a job that cannot go on without the product."""
    try:
        return for_date(home, settings, name, date.today())
    except LacksDataError as error:
        raise ClimopsError(f"Cannot make {name}: {error}.") from None


def _source_input(home: Home, source: str, as_of: date) -> SourceInput | None:
    release = releases.in_use(home, source)
    if release is None:
        return None
    last_month = SOURCES[source].last_month(as_of)
    table = holds.reader(home, release).view(last_month, holds.current(home, release, last_month))
    table = SOURCES[source].known_by(table, as_of)
    if table.empty:
        return None
    return SourceInput(
        release=release.id,
        visible=tidy.end_months(table).max(),
        accepted=holds.labels(home, source),
        holds=holds.stored(home, release, last_month),
    )


def with_method(home: Home, settings: Settings, data: Provenance) -> Provenance:
    """The same data, under today's code, scale, settings and fits."""
    product = PRODUCTS[data.product]
    hashes = {}
    for model in product.costly_members(settings):
        stored = fits.listed(home, product.name, model.name, model.version)
        if usable := {fit.origin: fit.sha256 for fit in stored if fit.origin <= data.origin}:
            hashes[model.name] = usable
    method = {
        "code": method_version(),
        "scale": scales.in_force(home) if product.uses_scale else Scale(),
        "settings": settings.model_dump(mode="json", include={*product.settings, "without_models"}),
        "fits": hashes,
    }
    return data.model_copy(update=method)


def load_history(home: Home, settings: Settings, provenance: Provenance) -> History:
    product, origin = PRODUCTS[provenance.product], Month(provenance.origin)
    panels, grids, editions, tables = {}, {}, {}, {}
    for name, each in provenance.inputs.items():
        release, visible = releases.get(home, each.release), Month(each.visible)
        held = (
            holds.worked_out(home, release, visible, each.accepted)
            if each.holds is None
            else holds.load(home, each.holds)
        )
        reader = holds.reader(home, release)
        table = reader.view(visible, held)
        if table.empty:  # a source that was added since, and has nothing so early
            continue
        if reader.source.as_grid:
            grids[name] = reader.source.as_grid(table, release.files, home.path)
        elif reader.source.is_fixed:
            tables[name] = table
        elif reader.source.has_editions:
            editions[name] = Editions.from_table(table)
        else:
            panel = Panel.from_table(table)
            panels[name] = panel.with_days(reader.days(), held.held) if name in product.days_of else panel
    eruptions = tuple(Eruption(Month.containing(each.day), each.optical_depth) for each in settings.eruptions)
    history = History(
        origin,
        panels,
        grids,
        eruptions,
        provenance.scale,
        settings.deforestation_growth,
        editions,
        settings.every_group,
        settings.heat.indices,
        tables,
    )
    return product.prepare(history.until(origin))


def load_fits(home: Home, provenance: Provenance) -> Fits:
    return {
        name: {Month(origin): load_fit(home, model, sha256) for origin, sha256 in provenance.fits[name].items()}
        for name, model in PRODUCTS[provenance.product].models.items()
        if isinstance(model, CostlyModel) and name in provenance.fits
    }


def load_fit(home: Home, model: CostlyModel[Any, Any, Any], sha256: str) -> Fit | None:
    """None for an origin that had too little data, which is stored as no arrays."""
    arrays = fits.load_arrays(home, sha256)
    return model.fit_type.from_arrays(arrays) if arrays else None
