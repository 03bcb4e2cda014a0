"""EIA international energy statistics: CO2 emissions and energy use, for the world and countries."""

from climops.sources.providers.eia.carbon import suspects
from climops.sources.providers.eia.client import fetch
from climops.sources.providers.eia.readers import combine, read
from climops.sources.source import Source
from climops.sources.validation import rules

WORLD_CO2 = "series == 'World' and variable == 'co2'"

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
        rules.Rule(
            "Years of world CO2",
            lambda t: (t.eval(WORLD_CO2) & t.value.notna()).sum(),
            10,
            None,
            "it has {measure:.0f} years of world CO2 emissions (INTL.4008-8-WORL-MMTCD.A); at least 10 are needed",
        ),
        rules.within(10_000, 100_000, "million tonnes", only=WORLD_CO2),
        # Small negative figures are real: net exports of coke count against a country's coal.
        rules.within(-1000, 1e8, "in any unit"),
        rules.gaps_up_to(0, only=WORLD_CO2),
        rules.NO_DUPLICATES,
        rules.keeps_history("World values withdrawn", only="series == 'World'"),
        # Every release withdraws a few figures for small countries.
        rules.keeps_history(share=0.01),
    ),
    suspects=suspects,
    leading="co2",
)
