"""Outlooks' folders. Publishing is ordered: the folder, then the catalogue with the alert, then `latest`."""

import json
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

from climops.core.files import flush, move_into_place
from climops.core.hashing import file_hash
from climops.core.outlook import RECORD_FILE, Outlook, OutlookRecord
from climops.store import outbox, outlook_index
from climops.store.home import Home
from climops.store.migrations import upgraded_record
from climops.store.outlook_index import Copy, Entry

PUBLISHING = "publishing"  # the fact that names a folder which may be in place but is not yet committed
HASHED_BYTES = 2 * 10**7  # a larger file is checked by its size, because every run checks the latest outlook


def newest_first(home: Home) -> Iterator[Outlook]:
    """The committed outlooks. One still counts when its folder is damaged or gone; `is_intact` tells."""
    for entry in outlook_index.newest_first(home):
        if record := _record(home, entry):
            yield Outlook(home.outlooks / entry.id, record)


def latest(home: Home) -> Outlook | None:
    return next(newest_first(home), None)


def unlisted(home: Home) -> list[Outlook]:
    """The outlooks in the home that do not count, such as those that a lost catalogue knew. Oldest first."""
    listed = {entry.id for entry in outlook_index.newest_first(home)}
    folders = [folder for folder in sorted(home.outlooks.glob("[0-9]*")) if folder.name not in listed]
    return [Outlook(folder, record) for folder in folders if (record := read_record(folder / RECORD_FILE))]


def read_record(file: Path) -> OutlookRecord | None:
    """None if it is missing or damaged."""
    try:
        return OutlookRecord.model_validate(upgraded_record(json.loads(file.read_bytes())))
    except OSError, ValueError, LookupError, TypeError:
        return None


def _record(home: Home, entry: Entry) -> OutlookRecord | None:
    from_copy = read_record(home.blob(entry.copy.record)) if entry.copy else None
    return from_copy or read_record(home.outlooks / entry.id / RECORD_FILE)


def is_intact(home: Home, outlook: Outlook, files: Iterable[str] | None = None) -> bool:
    """Whether some of its files, or by default all but the report, are as they were published."""
    copy = outlook_index.get(home, outlook.record.id).copy
    for name in outlook.data_files if files is None else files:
        path = outlook.folder / name
        if not path.is_file() or (copy and copy.fingerprints.get(name) != _fingerprint(path)):
            return False
    return True


def _fingerprint(path: Path) -> str:
    size = path.stat().st_size
    return file_hash(path) if size <= HASHED_BYTES else f"{size} bytes"


def copy_of(home: Home, outlook: Outlook) -> Copy:
    paths = [outlook.folder / name for name in outlook.data_files]
    fingerprints = {path.name: _fingerprint(path) for path in paths if path.is_file()}
    return Copy(record=home.keep(outlook.folder / RECORD_FILE), fingerprints=fingerprints)


def next_id(home: Home, as_of: date, key: str) -> str:
    """Its number is above that of any folder, listed or not."""
    names = {*outlook_index.every_id(home), *(folder.name for folder in home.outlooks.glob("*"))}
    numbers = [int(name[:5]) for name in names if name[:5].isdecimal() and name[5:6] == "-"]
    return f"{max(numbers, default=0) + 1:05d}-{as_of}-{key[:8]}"


def commit(home: Home, draft: Outlook, alert: outbox.Alert | None) -> None:
    """Move a draft from the scratch folder into the home. `repair` then makes it the latest."""
    record = draft.record
    (draft.folder / RECORD_FILE).write_text(record.model_dump_json(indent=1), encoding="utf-8")
    for file in draft.folder.iterdir():
        flush(file)
        file.chmod(0o444)
    flush(draft.folder)
    copy = copy_of(home, draft)
    home.set_fact(PUBLISHING, record.id)
    home.outlooks.mkdir(exist_ok=True)
    draft.folder.replace(home.outlooks / record.id)
    flush(home.outlooks)
    with home.transaction():
        outlook_index.add(home, record.id, record.key, record.as_of, copy)
        if alert:
            outbox.add(home, alert, record.id)
        home.set_fact(PUBLISHING, "")
    home.back_up()


def replace_report(home: Home, outlook: Outlook, html: str) -> None:
    """The report is the one file of an outlook that can change, because it is drawn from the others."""
    with home.scratch() as folder:
        (folder / "page").write_text(html, encoding="utf-8")
        move_into_place(folder / "page", outlook.report)


def repair(home: Home) -> None:
    """Clear away a folder that was never committed, and point `latest` at the newest outlook that is intact."""
    if abandoned := home.fact(PUBLISHING):
        shutil.rmtree(home.outlooks / abandoned, ignore_errors=True)
        home.set_fact(PUBLISHING, "")
    for entry in outlook_index.newest_first(home):
        if entry.copy is None and (record := _record(home, entry)):
            outlook_index.set_copy(home, entry.id, copy_of(home, Outlook(home.outlooks / entry.id, record)))
    newest = next((outlook for outlook in newest_first(home) if is_intact(home, outlook)), None)
    if newest:
        _point_latest_at(home, newest.folder)


def _point_latest_at(home: Home, target: Path) -> None:
    link = home.outlooks / "latest"
    if link.is_symlink() and link.readlink() == Path(target.name):
        return
    if link.exists() and not link.is_symlink():  # a backup tool followed the link, or someone put it there
        link.rename(link.with_name(f"latest-set-aside-{secrets.token_hex(4)}"))
    with home.scratch() as folder:
        (folder / "latest").symlink_to(target.name, target_is_directory=True)
        (folder / "latest").replace(link)
    flush(home.outlooks)


def remove_folder(outlook: Outlook) -> None:
    """Anything that someone else has put there stays, and the folder with it."""
    for path in (*(outlook.folder / name for name in outlook.data_files), outlook.report):
        path.unlink(missing_ok=True)
    with suppress(OSError):
        outlook.folder.rmdir()
