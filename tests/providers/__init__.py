"""Loopback stand-ins for every provider, with their documented quirks. All their data is simulated."""

from tests.providers.cds import Cds
from tests.providers.others import Eia, Imf, OpenMeteo, Zenodo, add_files, gistemp_grid
from tests.providers.web import Web


class Providers(Web):
    def __init__(self, folder):
        super().__init__()
        add_files(self, folder)
        self.files["/anomalies"] = gistemp_grid(folder)
        self.cds, self.eia, self.open_meteo = Cds(self), Eia(self), OpenMeteo(self)
        self.zenodo, self.imf = Zenodo(self), Imf(self)

    @property
    def urls(self):
        paths = {
            "gistemp": "gistemp/GLB.Ts+dSST.csv",
            "gistemp_grid": "anomalies",
            "enso": "enso/RONI.ascii.txt",
            "co2": "co2/co2_mm_mlo.txt",
            "berkeley": "berkeley/Complete_TMAX_complete.txt",
            "eia_bulk": "eia/INTL.zip",
            "eia_manifest": "eia/manifest.txt",
            "eia_api": "eia/v2/",
            "gcb": "zenodo/latest",
            "weo": "imf",
            "carbon_monitor": "carbon_monitor/carbon_global.csv",
            "prodes": "prodes/",
            "fair_calibration": "fair/",
            "fair_ssps": "fair/",
            "cds": "cds",
            "open_meteo": "open-meteo",
        }
        return {name: f"{self.url}/{path}" for name, path in paths.items()}
