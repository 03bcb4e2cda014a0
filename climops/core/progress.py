"""Progress: lines go to the `climops` logger, and long loops draw a bar on a terminal."""

import logging
from collections.abc import Iterable

from rich.console import Console
from rich.progress import track

log = logging.getLogger("climops")
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def bar[T](items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    return track(items, description, total, console=console, transient=True, disable=not console.is_terminal)
