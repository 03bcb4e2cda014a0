"""The calibration of FaIR, the IPCC's climate emulator, and the emissions of its scenarios. They never change."""

import pandas as pd

from climops.core.errors import ProviderError
from climops.core.files import RawFile
from climops.core.ssps import SSPS
from climops.sources.providers.fair import readers
from climops.sources.providers.fair.calibration import HISTORY, MEMBERS, with_every_part
from climops.sources.source import Source
from climops.sources.transport.pull import Pull
from climops.sources.validation import rules
from climops.sources.validation.rules import Rule

SSP_FILE = "rcmip-emissions-annual-means-5-1-0-ssp-only.csv"
SHA256 = {
    "calibrated_constrained_parameters_calibration1.4.1.csv": (
        "7b6c5d9fa0b0b0d3eb47189bf5d63cbf77e752ddac682947abee5ff529206780"
    ),
    "species_configs_properties_calibration1.4.1.csv": (
        "42d04aa1a8f385cc53eae22beab26f857c535c5aa7dfdb98176d712bfc0c95a0"
    ),
    "extensions_1750-2500.csv": "fcf994bb97bd08aae04bb4373ee7b8639e007f44055af1aa3d458aefc14b61ae",
    "volcanic_solar.csv": "621b551dafa6ff0e5a789b94a81a12876d796832c0e15f627545af40d6de58e5",
    SSP_FILE: "ef3351ef297395519e630d2f5aa4a494a9ab44a7bde4a938aefb734b54780209",
}


def fetch(pull: Pull) -> None:
    """All five files or none, and only those that the home lacks."""
    pull.replace(*(_verified(pull, name, sha256) for name, sha256 in SHA256.items()))


def _verified(pull: Pull, name: str, sha256: str) -> RawFile:
    held = pull.files.get(name)
    if held and held.sha256 == sha256 and held.is_intact():
        return held
    folder = pull.settings.urls.fair_ssps if name == SSP_FILE else pull.settings.urls.fair_calibration
    file = pull.keep(pull.download(f"{folder.rstrip('/')}/{name}")[0], name, {})
    if file.sha256 != sha256:
        raise ProviderError(f"{name} is not the published file: its SHA-256 hash differs")
    return file


def _within(name: str, low: float, high: float, query: str) -> Rule:
    def measure(rows: pd.DataFrame) -> pd.Series:
        return rows.value.where(rows.eval(query))

    fault = "{row.provider}: {row.series} has {row.value:g} for {row.variable}, which is not plausible"
    return Rule(name, measure, low, high, fault)


SOURCE = Source(
    name="fair",
    title="FaIR's calibration and the SSPs",
    attribution="FaIR calibration 1.4.1 (Smith et al. 2024), and SSP emissions from RCMIP 5.1.0 (Nicholls and Lewis)",
    terms="CC BY 4.0 for the calibration, and CC BY-SA 4.0 for the SSP emissions",
    delay_days=None,
    max_megabytes=60,
    is_dispensable=True,
    fetch=fetch,
    read=readers.read,
    combine=with_every_part,
    rules=(
        rules.at_least(1000),
        _within("Past fossil CO2, Gt", 0, 100, f"provider == '{HISTORY}' and series == 'co2_ffi'"),
        _within("Future fossil CO2, Mt", -50_000, 200_000, f"provider in {list(SSPS)} and series == 'co2_ffi'"),
        _within("Climate feedback, W/m²/K", 0.1, 5, f"provider == '{MEMBERS}' and variable == 'ocean_heat_transfer_0'"),
        _within("Surface heat capacity", 0.5, 20, f"provider == '{MEMBERS}' and variable == 'ocean_heat_capacity_0'"),
    ),
)
