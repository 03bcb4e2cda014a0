"""Errors whose messages are written for the operator and need no traceback."""


class ClimopsError(Exception):
    """Something that the user can put right."""


class UnreadableError(ClimopsError):
    """A file is damaged, ambiguous or holds the wrong thing."""


class ProviderError(ClimopsError):
    """A provider did not deliver."""


class NotYetError(ProviderError):
    """A provider asked us to wait. The next run carries on from here."""


class NotConfiguredError(ProviderError):
    """A source is skipped for want of a setting or a folder. That is no fault."""
