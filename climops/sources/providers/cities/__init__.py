"""City temperatures: ERA5 points from the CDS or Open-Meteo, or users' own tables."""

from climops.core.periods import MONTHS_A_YEAR
from climops.sources.providers.cities import checks
from climops.sources.providers.cities.client import fetch
from climops.sources.providers.cities.readers import combine, read, read_with_days
from climops.sources.source import Source
from climops.sources.validation import rules
from climops.sources.validation.outliers import near_earlier_years
from climops.sources.validation.rules import Scope

SOURCE = Source(
    name="cities",
    title="City temperatures",
    attribution=(
        "ERA5: contains modified Copernicus Climate Change Service information, from the CDS or "
        "Open-Meteo.com. Place names: GeoNames. Tables: their makers"
    ),
    terms="ERA5 and GeoNames are CC BY 4.0; Open-Meteo's free service is for non-commercial use only",
    delay_days=70,
    max_megabytes=1000,
    fetch=fetch,
    read=read,
    read_with_days=read_with_days,
    combine=combine,
    rules=(
        rules.keeps_history(Scope.VALUE),
        rules.no_duplicates(Scope.SERIES),
        # Stations close for years at a time; the forecast widens for that. A longer gap is a mistyped year.
        rules.gaps_up_to(60 * MONTHS_A_YEAR, Scope.SERIES),
        rules.no_missing_codes(checks.CODES),
        checks.POSSIBLE_ON_EARTH,
        rules.revisions_up_to(5, "°C"),
        near_earlier_years(5, "°C"),
        checks.IN_ORDER,
    ),
    own_files=lambda settings: settings.own_cities,
    independent_files=True,
    may_drop_series=True,
)
