"""Immutable outlooks. Publishing is ordered: the folder, then the catalogue, then `latest`."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from climops.store import outbox
from climops.store.home import Home, flush, now


@dataclass(frozen=True)
class Outlook:
    """A folder, and the contents of its `outlook.json`."""

    folder: Path
    record: dict[str, Any]


def newest_first(home: Home) -> Iterator[Outlook]:
    """The committed outlooks, but for any whose folder someone has deleted."""
    for row in home.rows("SELECT id FROM outlooks ORDER BY seq DESC"):
        if (record := home.path / "outlooks" / row["id"] / "outlook.json").exists():
            yield Outlook(record.parent, json.loads(record.read_text(encoding="utf-8")))


def latest(home: Home) -> Outlook | None:
    return next(newest_first(home), None)


def next_id(home: Home, as_of: str, key: str) -> str:
    (count,) = home.rows("SELECT coalesce(max(seq), 0) FROM outlooks")[0]
    return f"{count + 1:05d}-{as_of}-{key[:8]}"


def publish(home: Home, draft: Outlook, alert: outbox.Alert | None, channels: list[str]) -> Outlook:
    record = draft.record
    for file in draft.folder.iterdir():
        flush(file)
        file.chmod(0o444)
    flush(draft.folder)
    (home.path / "outlooks").mkdir(exist_ok=True)
    folder = draft.folder.replace(home.path / "outlooks" / record["id"])
    flush(folder.parent)
    with home.transaction() as db:
        db.execute(
            "INSERT INTO outlooks VALUES (NULL, ?, ?, ?, ?)", (record["id"], record["key"], record["as_of"], now())
        )
        if alert:
            outbox.add(db, alert, channels, record["id"])
    repair(home)
    return Outlook(folder, record)


def repair(home: Home) -> None:
    """Point `latest` at the newest committed outlook, and clear away folders that were never committed."""
    root, newest = home.path / "outlooks", latest(home)
    link = root / "latest"
    if newest and not (link.is_symlink() and link.readlink().name == newest.folder.name):
        if link.is_dir() and not link.is_symlink():  # a backup tool followed the link
            shutil.rmtree(link)
        with home.scratch() as folder:
            (folder / "latest").symlink_to(newest.folder.name, target_is_directory=True)
            (folder / "latest").replace(link)
        flush(root)
    # Only the next number can be a leftover. Any other stranger may be all that remains of a lost catalogue.
    for folder in root.glob(next_id(home, "*", "*")):
        shutil.rmtree(folder)
