"""Errors whose messages are written for the operator and need no traceback."""

from collections.abc import Collection, Iterable


class ClimopsError(Exception):
    """Something that the user can put right."""


class UnreadableError(ClimopsError):
    """A file is damaged, ambiguous or holds the wrong thing."""


class DamagedCopyError(UnreadableError):
    """The home's copy of a file is not what was stored."""


class ProviderError(ClimopsError):
    """A provider did not deliver."""


class NotYetError(ProviderError):
    """A provider asked us to wait. The next run carries on from here."""


class BadDeliveryError(ProviderError):
    """One request brought nothing usable. That says nothing about the next."""


class NotConfiguredError(ProviderError):
    """A source is skipped for want of a setting or a folder. That is no fault."""


def require_known(names: Iterable[str], known: Collection[str], what: str) -> None:
    """Refuse the first name that is not among the known ones, and list those."""
    for name in names:
        if name not in known:
            raise ClimopsError(f"There is no {what} {name!r}. Choose from: {', '.join(known)}.")
