"""All settings as one frozen object. `docs/configuration.md` describes each."""

from climops.settings.loading import load_settings
from climops.settings.schema import Place, Settings

__all__ = ["Place", "Settings", "load_settings"]
