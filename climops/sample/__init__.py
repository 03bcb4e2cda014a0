"""A seeded, simulated world, written in the providers' own formats. A later date only adds to it."""

from climops.sample.files import write

__all__ = ["write"]
