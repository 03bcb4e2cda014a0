"""EIA international energy statistics: CO2 emissions and energy use, for the world and countries."""

from climops.sources.providers.eia import against_use, checks
from climops.sources.providers.eia.checks import WORLD_CO2, WORLD_MEGATONNES
from climops.sources.providers.eia.client import fetch
from climops.sources.providers.eia.readers import combine, read
from climops.sources.source import Source
from climops.sources.validation import rules
from climops.sources.validation.rules import Scope

SOURCE = Source(
    name="eia",
    title="Emissions and energy use",
    attribution="U.S. Energy Information Administration, International Energy Statistics",
    terms="US government work, public domain",
    delay_days=1000,
    max_megabytes=1000,
    fetch=fetch,
    read=read,
    combine=combine,
    rules=(
        checks.has_the_world("INTL.4008-8-WORL-MMTCD.A"),
        checks.WORLD_IN_MEGATONNES,
        rules.gaps_up_to(0, only=WORLD_CO2),
        # Every release withdraws a few figures for small countries.
        rules.keeps_history(share=0.01),
        rules.keeps_history(Scope.VALUE, "World values withdrawn", only="series == 'World'"),
        rules.no_duplicates(Scope.SERIES),
        rules.NO_MISSING_CODES,
        rules.within(*WORLD_MEGATONNES, "million tonnes", Scope.VALUE, only=WORLD_CO2),
        rules.within(0, 1e8, "million tonnes in a country", Scope.VALUE, only="variable == 'co2'"),
        # Small negative figures are real: net exports of coke count against a country's coal.
        rules.within(-1000, 1e8, "in any unit", Scope.VALUE),
        checks.SAME_UNIT,
        checks.FUELS_ADD_UP,
        checks.NO_JUMPS,
        checks.WITHIN_THE_WORLD,
        against_use.FITS_FUEL_USE,
    ),
    leading="co2",
    second_opinion="gcb",
)
