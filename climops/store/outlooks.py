"""Outlooks' folders. Publishing is ordered: the folder, then the catalogue with the alert, then `latest`."""

import json
import shutil
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

from climops.core.files import flush, move_into_place
from climops.core.outlook import RECORD_FILE, Outlook, OutlookRecord
from climops.store import outbox, outlook_index
from climops.store.home import Home
from climops.store.migrations import upgraded_record


def newest_first(home: Home) -> Iterator[Outlook]:
    """The committed outlooks, but for any whose folder someone has deleted."""
    for entry in outlook_index.newest_first(home):
        if (home.outlooks / entry.id / RECORD_FILE).exists():
            yield read(home.outlooks / entry.id)


def latest(home: Home) -> Outlook | None:
    return next(newest_first(home), None)


def read(folder: Path) -> Outlook:
    stored = json.loads((folder / RECORD_FILE).read_bytes())
    return Outlook(folder, OutlookRecord.model_validate(upgraded_record(stored)))


def next_id(home: Home, as_of: date, key: str) -> str:
    return f"{outlook_index.next_number(home)}-{as_of}-{key[:8]}"


def commit(home: Home, draft: Outlook, alert: outbox.Alert | None, channels: Iterable[str]) -> None:
    """Move a draft from the scratch folder into the home. `repair` then makes it the latest."""
    record = draft.record
    (draft.folder / RECORD_FILE).write_text(record.model_dump_json(indent=1), encoding="utf-8")
    for file in draft.folder.iterdir():
        flush(file)
        file.chmod(0o444)
    flush(draft.folder)
    home.outlooks.mkdir(exist_ok=True)
    draft.folder.replace(home.outlooks / record.id)
    flush(home.outlooks)
    with home.transaction():
        outlook_index.add(home, record.id, record.key, record.as_of)
        if alert:
            outbox.add(home, alert, channels, record.id)


def replace_report(home: Home, outlook: Outlook, html: str) -> None:
    """The report is the one file of an outlook that can change, because it is drawn from the others."""
    with home.scratch() as folder:
        (folder / "page").write_text(html, encoding="utf-8")
        move_into_place(folder / "page", outlook.report)


def repair(home: Home) -> None:
    """Point `latest` at the newest committed outlook, and clear away a folder that was never committed."""
    newest, link = latest(home), home.outlooks / "latest"
    if newest and not (link.is_symlink() and link.readlink().name == newest.folder.name):
        if link.is_dir() and not link.is_symlink():  # a backup tool followed the link
            shutil.rmtree(link)
        with home.scratch() as folder:
            (folder / "latest").symlink_to(newest.folder.name, target_is_directory=True)
            (folder / "latest").replace(link)
        flush(home.outlooks)
    # Only the next number can be a leftover. Any other stranger may be all that remains of a lost catalogue.
    for folder in home.outlooks.glob(f"{outlook_index.next_number(home)}-*-*"):
        shutil.rmtree(folder)
