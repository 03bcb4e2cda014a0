"""Every setting, with its type, default and limits."""

import json
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import quote, quote_plus

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from climops.core import indices
from climops.core.groups import DEFAULT_GROUPS
from climops.settings.watches import DEFAULT_WATCHES, TEMPERATURES, TemperatureWatch, Watch

COUNTRY_CODE = "^[A-Z]{3}$"
CountryCode = Annotated[str, Field(pattern=COUNTRY_CODE)]
GroupName = Annotated[str, Field(pattern=r"^\w[\w .&+-]*$", max_length=40)]
Thresholds = Annotated[tuple[Annotated[float, Field(ge=-70, le=60)], ...], Field(max_length=10)]

PAPER_CITIES = (
    "Buenos Aires, AR", "Cairo, EG", "Delhi, IN", "Guangzhou, CN", "Istanbul, TR", "Jakarta, ID",
    "Kinshasa, CD", "Kuala Lumpur, MY", "Lima, PE", "London, GB", "Los Angeles, US", "Madrid, ES",
    "Manila, PH", "Mexico City, MX", "Moscow, RU", "New York, US", "Sao Paulo, BR", "Shanghai, CN",
    "Sydney, AU", "Tokyo, JP",
)  # fmt: skip


class FoundKey(SecretStr):
    """A key that the user gave to another program. `origin` is the file or variable."""

    def __init__(self, key: str, origin: str = "") -> None:
        super().__init__(key)
        self.origin = origin


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Addresses(Section):
    gistemp: str = "https://data.giss.nasa.gov/gistemp/tabledata_v4/GLB.Ts+dSST.csv"
    gistemp_grid: str = "https://data.giss.nasa.gov/pub/gistemp/gistemp1200_GHCNv4_ERSSTv5.nc.gz"
    enso: str = "https://www.cpc.ncep.noaa.gov/data/indices/RONI.ascii.txt"
    co2: str = "https://gml.noaa.gov/webdata/ccgg/trends/co2/co2_mm_mlo.txt"
    eia_bulk: str = "https://www.eia.gov/opendata/bulk/INTL.zip"
    eia_manifest: str = "https://www.eia.gov/opendata/bulk/manifest.txt"
    eia_api: str = "https://api.eia.gov/v2/international/data/"
    gcb: str = "https://zenodo.org/api/records/5569234/versions/latest"
    weo: str = "https://api.imf.org/external/sdmx/2.1/data/IMF.RES,WEO/.NGDP_RPCH.A"
    carbon_monitor: str = "https://datas.carbonmonitor.org/API/downloadFullDataset.php?source=carbon_global"
    cds: str = "https://cds.climate.copernicus.eu/api"
    open_meteo: str = "https://archive-api.open-meteo.com/v1/archive"
    berkeley: str = "https://storage.googleapis.com/berkeley-earth-temperature-hr/global/Land_TMAX_monthly.txt"
    prodes: str = "https://terrabrasilis.dpi.inpe.br/app/prodes/dashboard/deforestation/files/"
    fair_calibration: str = (
        "https://raw.githubusercontent.com/OMS-NetZero/FAIR/0b4a63fbd19845a2a9e07d5be48713a86bd2b66d/"
        "examples/data/calibrated_constrained_ensemble/"
    )
    fair_ssps: str = (
        "https://raw.githubusercontent.com/OMS-NetZero/FAIR/1d89c23096ae583c06581b1a2e1cb59f1aa44e13/fair/SSPs/data/"
    )


class Place(Section):
    name: str = Field(min_length=1)
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=360)


class Eruption(Section):
    day: date
    optical_depth: float = Field(gt=0, le=1)


class Heat(Section):
    """Thresholds and bases, in °C, for heat indices beyond the standard ones."""

    days_above: Thresholds = ()
    nights_above: Thresholds = ()
    nights_below: Thresholds = ()
    cooling_bases: Thresholds = ()
    heating_bases: Thresholds = ()

    @property
    def indices(self) -> dict[str, indices.Index]:
        return indices.with_standard(
            [
                *map(indices.days_above, self.days_above),
                *map(indices.nights_above, self.nights_above),
                *map(indices.nights_below, self.nights_below),
                *map(indices.cooling, self.cooling_bases),
                *map(indices.heating, self.heating_bases),
            ]
        )


class Portfolio(Section):
    """`sites` are cities with their weights. `above` has, by variable, a value that sites are counted above."""

    sites: Annotated[dict[str, Annotated[float, Field(gt=0, allow_inf_nan=False)]], Field(min_length=1)]
    above: dict[str, Annotated[float, Field(allow_inf_nan=False)]] = {}

    @field_validator("sites", mode="before")
    @classmethod
    def _weigh_equally(cls, sites: object) -> object:
        return dict.fromkeys(map(str, sites), 1) if isinstance(sites, list | tuple) else sites


class Settings(BaseSettings):
    """See `docs/configuration.md`."""

    model_config = SettingsConfigDict(
        frozen=True, extra="forbid", env_prefix="CLIMOPS_", env_nested_delimiter="__", env_ignore_empty=True
    )

    home: Path | None = None
    alert_urls: Annotated[tuple[SecretStr, ...], NoDecode] = ()
    cds_key: SecretStr | None = None
    eia_key: SecretStr | None = None
    countries: tuple[str, ...] = ()
    groups: dict[GroupName, Annotated[tuple[CountryCode, ...], Field(min_length=1)]] = {}
    watches: tuple[Watch, ...] = ()
    default_watches: bool = True
    report_url: Annotated[str, Field(pattern=r"^https?://\S+$", max_length=200)] | None = None
    attach_report: bool = True
    digest: bool = False
    without_models: tuple[str, ...] = ()
    without_sources: tuple[str, ...] = ()
    commercial_use: bool = False
    eruptions: tuple[Eruption, ...] = ()
    train_budget_s: float = Field(1800, gt=0)
    dask_scheduler: str | None = None
    heartbeat_url: SecretStr | None = None
    keep_outlooks: int = Field(60, ge=1)
    cities: tuple[Place | str, ...] = PAPER_CITIES
    own_cities: Path | None = None
    heat: Heat = Heat()
    portfolios: dict[GroupName, Portfolio] = {}
    era5_first_year: int = Field(1940, ge=1940)
    grid_degrees: float = Field(1.0, ge=0.25, le=30)
    grid_years: int = Field(10, ge=10, le=20)
    deforestation_growth: float = Field(0.04, ge=0, le=0.5)
    open_meteo_limits: tuple[int, int, int] = (600, 5000, 10000)
    source_deadline_s: float = Field(900, gt=0)
    lock_wait_s: float = Field(3600, ge=0)
    sample_cities: int = Field(6, ge=1)
    sample_countries: int = Field(24, ge=0, le=200)
    sample_grid_degrees: float = Field(20, ge=0.25, le=45)
    sample_seed: int = Field(0, ge=0)
    urls: Addresses = Addresses()

    @field_validator("alert_urls", mode="before")
    @classmethod
    def _split_urls(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if value.lstrip().startswith("["):
            return json.loads(value)
        return [url for url in re.split(r",?\s+|,(?=\w+://)", value.strip()) if url]

    @field_validator("alert_urls")
    @classmethod
    def _strip_urls(cls, urls: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        return tuple(filter(None, map(cls._strip, urls)))

    @field_validator("cds_key", "eia_key", "heartbeat_url")
    @classmethod
    def _strip(cls, secret: SecretStr | None) -> SecretStr | None:
        """A pasted key often brings a space or a line end with it."""
        if isinstance(secret, FoundKey):
            return secret
        text = secret.get_secret_value().strip() if secret else ""
        return SecretStr(text) if text else None

    @field_validator("own_cities")
    @classmethod
    def _expand(cls, folder: Path | None) -> Path | None:
        return folder and folder.expanduser()

    @field_validator("era5_first_year")
    @classmethod
    def _has_ended(cls, year: int) -> int:
        if year >= date.today().year:
            raise ValueError(f"give a year from 1940 to {date.today().year - 1}; a city needs 20 years of data")
        return year

    @model_validator(mode="after")
    def _has_cities(self) -> Self:
        if not self.cities and not self.own_cities:
            raise ValueError(
                "cities is empty. List at least one, or set own_cities, or leave it out for the default 20"
            )
        return self

    @model_validator(mode="after")
    def _alerts_on_known_series(self) -> Self:
        for name in self.countries:
            if name not in self.every_group and not re.fullmatch(COUNTRY_CODE, name):
                groups = ", ".join(self.every_group)
                raise ValueError(f"countries has {name!r}. Give an ISO-3 code such as CHN, or a group: {groups}")
        return self

    @model_validator(mode="after")
    def _names_known_variables(self) -> Self:
        known = [*TEMPERATURES, *self.heat.indices]
        watches = self.watches_of(TemperatureWatch)
        named = [
            *(watch.variable for watch in watches),
            *(name for each in self.portfolios.values() for name in each.above),
        ]
        if unknown := [name for name in named if name not in known]:
            raise ValueError(
                f"there is no variable {unknown[0]!r}. Add its threshold under heat, or use one of {', '.join(known)}"
            )
        return self

    @property
    def every_group(self) -> dict[str, tuple[str, ...]]:
        """The members of each group of countries, the default ones first."""
        return DEFAULT_GROUPS | {name: tuple(dict.fromkeys(members)) for name, members in self.groups.items()}

    def watches_of[Kind](self, kind: type[Kind]) -> list[Kind]:
        """The watches of one kind that are in force, the default ones first."""
        defaults = DEFAULT_WATCHES if self.default_watches else ()
        return [watch for watch in dict.fromkeys((*defaults, *self.watches)) if isinstance(watch, kind)]

    def home_for(self, *, sample: bool) -> Path:
        default = Path("~/.climops-sample" if sample else "~/.climops")
        return (self.home or default).expanduser().resolve()

    def redact(self, text: object) -> str:
        """The text without any secret, plain or URL-encoded."""
        clean = str(text)
        for secret in filter(None, (self.cds_key, self.eia_key, self.heartbeat_url, *self.alert_urls)):
            plain = secret.get_secret_value()
            for form in (plain, quote(plain, safe=""), quote_plus(plain)):
                clean = clean.replace(form, "***")
        return clean
