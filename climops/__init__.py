"""Scheduled climate forecasts. `open_outlook` reads one, and `forecast` makes one for your own sites."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from climops.api import OpenOutlook, forecast, open_outlook

__version__ = "0.3.0"
__all__ = ["OpenOutlook", "forecast", "open_outlook"]


def __getattr__(name: str) -> Any:
    """They need pandas, which `climops --help` must not wait for."""
    if name not in __all__:
        raise AttributeError(f"module 'climops' has no attribute {name!r}")
    from climops import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
