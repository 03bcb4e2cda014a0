"""The scenarios: the IPCC's five Shared Socioeconomic Pathways, and the path that emissions are on."""

CURRENT = "current"
SSPS = {"ssp119": "SSP1-1.9", "ssp126": "SSP1-2.6", "ssp245": "SSP2-4.5", "ssp370": "SSP3-7.0", "ssp585": "SSP5-8.5"}
SCENARIOS = {CURRENT: "Current path", **SSPS}
LAST_SCENARIO_YEAR = 2100
