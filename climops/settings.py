"""All settings as one frozen object: arguments beat `CLIMOPS_*` variables, which beat the TOML file."""

import difflib
import json
import os
import re
import tomllib
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote, quote_plus

import pydantic
from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from climops.core.errors import ClimopsError

PAPER_CITIES = (
    "Buenos Aires, AR", "Cairo, EG", "Delhi, IN", "Guangzhou, CN", "Istanbul, TR", "Jakarta, ID",
    "Kinshasa, CD", "Kuala Lumpur, MY", "Lima, PE", "London, GB", "Los Angeles, US", "Madrid, ES",
    "Manila, PH", "Mexico City, MX", "Moscow, RU", "New York, US", "Sao Paulo, BR", "Shanghai, CN",
    "Sydney, AU", "Tokyo, JP",
)  # fmt: skip


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Addresses(Section):
    gistemp: str = "https://data.giss.nasa.gov/gistemp/tabledata_v4/GLB.Ts+dSST.csv"
    enso: str = "https://www.cpc.ncep.noaa.gov/data/indices/RONI.ascii.txt"
    co2: str = "https://gml.noaa.gov/webdata/ccgg/trends/co2/co2_mm_mlo.txt"
    eia_bulk: str = "https://www.eia.gov/opendata/bulk/INTL.zip"
    eia_manifest: str = "https://www.eia.gov/opendata/bulk/manifest.txt"
    eia_api: str = "https://api.eia.gov/v2/international/data/"
    cds: str = "https://cds.climate.copernicus.eu/api"
    open_meteo: str = "https://archive-api.open-meteo.com/v1/archive"
    berkeley: str = "https://berkeley-earth-temperature.s3.us-west-1.amazonaws.com/Global/Complete_TMAX_complete.txt"
    prodes: str = "https://terrabrasilis.dpi.inpe.br/app/prodes/dashboard/deforestation/files/"


class Place(Section):
    name: str = Field(min_length=1)
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=360)


class Watch(Section):
    """Alert when the odds of an event pass `odds`. For `level3_jump`, when they rise by `odds`."""

    event: Literal["year_above", "record_year", "new_record", "level3_jump"]
    city: str | None = None
    variable: Literal["tmean", "tmin", "tmax"] = "tmean"
    above: float | None = None
    odds: float = Field(default=0.5, gt=0, lt=1)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.event == "year_above") != (self.above is not None):
            raise ValueError("`above` goes with the event year_above, and only with it")
        if self.event == "level3_jump" and self.city:
            raise ValueError("level3_jump watches the world and the listed countries, not a city")
        return self


DEFAULT_WATCHES = (
    Watch(event="year_above", above=1.5),
    Watch(event="record_year"),
    Watch(event="record_year", city="*"),
    Watch(event="new_record"),
    Watch(event="level3_jump", odds=0.15),
)


class Eruption(Section):
    day: date
    optical_depth: float = Field(gt=0, le=1)


class Settings(BaseSettings):
    """See `docs/configuration.md`."""

    model_config = SettingsConfigDict(
        frozen=True, extra="forbid", env_prefix="CLIMOPS_", env_nested_delimiter="__", env_ignore_empty=True
    )

    home: Path | None = None
    alert_urls: Annotated[tuple[SecretStr, ...], NoDecode] = ()
    cds_key: SecretStr | None = None
    eia_key: SecretStr | None = None
    countries: tuple[Annotated[str, Field(pattern="^[A-Z]{3}$")], ...] = ()
    watches: tuple[Watch, ...] = ()
    default_watches: bool = True
    digest: bool = False
    without_models: tuple[str, ...] = ()
    eruptions: tuple[Eruption, ...] = ()
    train_budget_s: float = Field(1800, gt=0)
    dask_scheduler: str | None = None
    heartbeat_url: SecretStr | None = None
    keep_outlooks: int = Field(60, ge=1)
    cities: tuple[Place | str, ...] = PAPER_CITIES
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

    @property
    def all_watches(self) -> tuple[Watch, ...]:
        return tuple(dict.fromkeys((*(DEFAULT_WATCHES if self.default_watches else ()), *self.watches)))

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


def load_settings(config: Path | str | None = None, **given: Any) -> Settings:
    """Build the settings from `given`, the environment and the TOML file `config` (or `CLIMOPS_CONFIG`)."""
    _refuse_misspelt_variables()
    config = config or os.environ.get("CLIMOPS_CONFIG")
    try:
        values = _read_toml(Path(config).expanduser()) if config else {}

        for key, value in EnvSettingsSource(Settings)().items():
            both_tables = isinstance(value, dict) and isinstance(values.get(key), dict)
            values[key] = values[key] | value if both_tables else value
        settings = Settings(**values | {key: value for key, value in given.items() if value is not None})
    except pydantic.ValidationError as error:
        faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
        text = "; ".join(faults).replace("Extra inputs are not permitted", "no such setting")
        raise ClimopsError(f"Bad settings. {text}") from None
    except (OSError, ValueError) as error:
        raise ClimopsError(f"Cannot read the settings{f' in {config}' if config else ''}: {error}") from None
    return _with_cdsapi_defaults(settings)


def _read_toml(path: Path) -> dict[str, Any]:
    values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    if isinstance(values.get("home"), str):  # relative to the file: a worker starts in a throwaway folder
        values["home"] = path.resolve().parent / Path(values["home"]).expanduser()
    return values


def _refuse_misspelt_variables() -> None:
    known = [name.upper() for name in (*Settings.model_fields, "config")]
    for variable in os.environ:
        name = variable.removeprefix("CLIMOPS_").split("__")[0]
        if variable.startswith("CLIMOPS_") and name not in known:
            for meant in difflib.get_close_matches(name, known, n=1, cutoff=0.8):
                raise ClimopsError(f"{variable} is not a setting. Did you mean CLIMOPS_{meant}?")


def _with_cdsapi_defaults(settings: Settings) -> Settings:
    """Take the key from where cdsapi users keep it, so that it is known here and can be redacted."""
    if settings.cds_key:
        return settings
    rc = Path(os.environ.get("CDSAPI_RC", "~/.cdsapirc")).expanduser()
    saved = dict(re.findall(r"^\s*(url|key):\s*(\S+)", rc.read_text() if rc.is_file() else "", re.MULTILINE))
    key, url = (os.environ.get(f"CDSAPI_{name.upper()}") or saved.get(name) for name in ("key", "url"))
    if not key:
        return settings
    urls = settings.urls
    if url and "cds" not in urls.model_fields_set:
        urls = urls.model_copy(update={"cds": url})
    return settings.model_copy(update={"cds_key": SecretStr(key), "urls": urls})
