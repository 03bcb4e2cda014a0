"""Where settings come from: arguments beat `CLIMOPS_*` variables, which beat the TOML file."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pydantic
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, TomlConfigSettingsSource

from climops.core.errors import ClimopsError
from climops.settings.schema import FoundKey, Settings


def load_settings(config: Path | str | None = None, **given: Any) -> Settings:
    """Build the settings from `given`, the environment and the TOML file `config` (or `CLIMOPS_CONFIG`)."""
    _refuse_misspelt_variables()
    config = config or os.environ.get("CLIMOPS_CONFIG")
    file = Path(config).expanduser() if config else None
    if file and not file.is_file():
        raise ClimopsError(f"There is no settings file {config}.")
    try:
        settings = _with_file(file)(**{name: value for name, value in given.items() if value is not None})
    except pydantic.ValidationError as error:
        raise ClimopsError(f"Bad settings. {'; '.join(map(_in_words, error.errors()))}") from None
    except RecursionError:
        raise ClimopsError("Cannot read the settings: a list or table in them is nested too deeply.") from None
    except (OSError, ValueError) as error:
        where = f" in {config}" if config else ""
        raise ClimopsError(f"Cannot read the settings{where}: {error}") from None
    plain = Settings.model_construct(settings.model_fields_set, **dict(settings))  # a local class cannot be pickled
    return _with_cdsapi_defaults(plain)


def _in_words(fault: Mapping[str, Any]) -> str:
    message = fault["msg"].removeprefix("Value error, ").replace("Extra inputs are not permitted", "no such setting")
    return f"{'.'.join(map(str, fault['loc']))}: {message}" if fault["loc"] else message


class _TomlFile(TomlConfigSettingsSource):
    def _read_file(self, file_path: Any) -> dict[str, Any]:
        values = tomllib.loads(file_path.read_text(encoding="utf-8-sig"))  # Notepad writes a byte-order mark
        for name in ("home", "own_cities"):  # relative to the file: a worker starts in a throwaway folder
            if isinstance(values.get(name), str):
                values[name] = file_path.resolve().parent / Path(values[name]).expanduser()
        return values


def _with_file(file: Path | None) -> type[Settings]:
    if file is None:
        return Settings

    class SettingsWithFile(Settings):
        @classmethod
        def settings_customise_sources(
            cls,
            settings_cls: type[BaseSettings],
            init_settings: PydanticBaseSettingsSource,
            env_settings: PydanticBaseSettingsSource,
            dotenv_settings: PydanticBaseSettingsSource,
            file_secret_settings: PydanticBaseSettingsSource,
        ) -> tuple[PydanticBaseSettingsSource, ...]:
            return init_settings, env_settings, _TomlFile(settings_cls, file)

    return SettingsWithFile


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
    file = Path(os.environ.get("CDSAPI_RC", "~/.cdsapirc")).expanduser()
    saved: dict[str, str] = {}
    with suppress(OSError):
        saved = dict(re.findall(r"^\s*(url|key):\s*(\S+)", file.read_text("utf-8-sig", "replace"), re.MULTILINE))
    in_variable = os.environ.get("CDSAPI_KEY", "").strip()
    key = in_variable or saved.get("key")
    url = os.environ.get("CDSAPI_URL") or saved.get("url")
    if not key:
        return settings
    urls = settings.urls
    if url and "cds" not in urls.model_fields_set:
        urls = urls.model_copy(update={"cds": url})
    return settings.model_copy(
        update={"cds_key": FoundKey(key, "CDSAPI_KEY" if in_variable else str(file)), "urls": urls}
    )
