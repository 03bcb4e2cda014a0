"""The groups of countries that every outlook has. Today's members stand for all years."""

EU = (
    "AUT", "BEL", "BGR", "CYP", "CZE", "DEU", "DNK", "ESP", "EST", "FIN", "FRA", "GRC", "HRV", "HUN",
    "IRL", "ITA", "LTU", "LUX", "LVA", "MLT", "NLD", "POL", "PRT", "ROU", "SVK", "SVN", "SWE",
)  # fmt: skip
# The member states and the EU. The African Union is a member too, but emissions are usually quoted without it.
G20 = (
    *EU,
    "ARG", "AUS", "BRA", "CAN", "CHN", "GBR", "IDN", "IND", "JPN", "KOR", "MEX", "RUS", "SAU", "TUR", "USA", "ZAF",
)  # fmt: skip

DEFAULT_GROUPS: dict[str, tuple[str, ...]] = {"EU": EU, "G20": G20}
