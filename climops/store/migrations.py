"""The store's formats, each as the change from the one before. A new home goes through them all."""

import sqlite3
from typing import Any

FORMAT_1 = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE releases (id TEXT PRIMARY KEY, source TEXT NOT NULL, manifest TEXT NOT NULL);
CREATE TABLE verdicts (
    seq INTEGER PRIMARY KEY, source TEXT NOT NULL, release TEXT NOT NULL, against TEXT, code TEXT NOT NULL,
    accepted INTEGER NOT NULL, waivable INTEGER NOT NULL, detail TEXT NOT NULL, at TEXT NOT NULL);
CREATE TABLE sources (
    name TEXT PRIMARY KEY, release TEXT, state TEXT NOT NULL, reason TEXT NOT NULL, checked TEXT, newest TEXT,
    due TEXT, held TEXT NOT NULL, memo TEXT NOT NULL, alerted TEXT NOT NULL);
CREATE TABLE acceptances (
    source TEXT NOT NULL, what TEXT NOT NULL, reason TEXT NOT NULL, who TEXT NOT NULL, at TEXT NOT NULL);
CREATE TABLE scales (version INTEGER PRIMARY KEY, low REAL NOT NULL, high REAL NOT NULL, at TEXT NOT NULL);
CREATE TABLE fits (
    seq INTEGER PRIMARY KEY, product TEXT NOT NULL, model TEXT NOT NULL, origin INTEGER NOT NULL,
    inputs TEXT NOT NULL, sha256 TEXT NOT NULL, finished INTEGER NOT NULL, at TEXT NOT NULL);
CREATE TABLE outlooks (
    seq INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, key TEXT NOT NULL, as_of TEXT NOT NULL, at TEXT NOT NULL);
CREATE TABLE alerts (
    seq INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, outlook TEXT, title TEXT NOT NULL, body TEXT NOT NULL,
    at TEXT NOT NULL);
CREATE TABLE deliveries (
    alert TEXT NOT NULL, channel TEXT NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, sent TEXT,
    PRIMARY KEY (alert, channel))
"""

# Source states and acceptances become JSON records, which can gain a field without another format.
FORMAT_2 = """
CREATE TABLE source_states (name TEXT PRIMARY KEY, record TEXT NOT NULL);
INSERT INTO source_states SELECT name, json_object(
    'name', name, 'release', release, 'state', state, 'reason', reason, 'checked', checked, 'newest', newest,
    'faults', json(iif(state IN ('quarantined', 'failing'), json_object(state, reason), '{}')),
    'due', due, 'held', json(held), 'memo', json(memo), 'alerted', json(alerted),
    'waiting_since', (SELECT nullif(value, '') FROM facts WHERE facts.name = sources.name || ' waiting since')
) FROM sources ORDER BY rowid;
DELETE FROM facts WHERE name LIKE '% waiting since';
DROP TABLE sources;

ALTER TABLE acceptances RENAME TO old_acceptances;
CREATE TABLE acceptances (seq INTEGER PRIMARY KEY, record TEXT NOT NULL);
INSERT INTO acceptances (record)
SELECT json_object('source', source, 'what', what, 'reason', reason, 'who', who, 'at', at)
FROM old_acceptances ORDER BY rowid;
DROP TABLE old_acceptances;

ALTER TABLE outlooks ADD COLUMN page TEXT;
ALTER TABLE outlooks ADD COLUMN copy TEXT;

CREATE TABLE channels (key TEXT PRIMARY KEY, seen TEXT NOT NULL, replaced INTEGER NOT NULL DEFAULT 0);
INSERT INTO channels (key, seen) SELECT channel, max(at) FROM deliveries JOIN alerts ON alert = id GROUP BY channel;

CREATE TABLE files (sha256 TEXT PRIMARY KEY);
INSERT OR IGNORE INTO files SELECT sha256 FROM fits;
INSERT OR IGNORE INTO files SELECT json_extract(file.value, '$[1]') FROM releases, json_each(manifest) AS file
"""

MIGRATIONS = (FORMAT_1, FORMAT_2)
FORMAT = len(MIGRATIONS)


def format_of(db: sqlite3.Connection) -> int:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    return version


def migrate(db: sqlite3.Connection) -> None:
    """Bring a catalogue up to date. The caller's transaction makes that all or nothing."""
    db.execute("BEGIN IMMEDIATE")
    for script in MIGRATIONS[format_of(db) :]:  # read again: another process may have got here first
        for statement in script.split(";"):
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {FORMAT}")


def upgraded_record(record: dict[str, Any]) -> dict[str, Any]:
    """An `outlook.json` of any format as today's. The file itself is never rewritten."""
    if record["format"] == 1:
        for product in record["products"].values():
            for watch in product["recipe"]["settings"].get("watches", []):
                for name in _NOT_OF_THAT_WATCH[watch["event"]]:
                    del watch[name]
    return record


# In format 1, every kind of watch had every field.
_NOT_OF_THAT_WATCH = {
    "year_above": (),
    "record_year": ("above",),
    "new_record": ("above", "odds"),
    "level3_jump": ("above", "city", "variable"),
}
