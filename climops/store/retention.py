"""Bounding the store: old outlooks go, and then whatever no kept outlook needs. Only what climops stored is deleted."""

import json
import shutil

import joblib

from climops.core.outlook import Outlook, Provenance
from climops.store import outlook_index, outlooks, source_states
from climops.store.home import Home

CACHE_BYTES = 4 * 10**9
CACHE_ITEMS = 5000
VALIDATIONS_KEPT = 24  # for each source


def prune(home: Home, keep: int) -> None:
    every = list(outlooks.newest_first(home))
    kept_ids = _worth_keeping(every, keep)
    kept = [outlook for outlook in every if outlook.record.id in kept_ids]
    gone = [outlook for outlook in every if outlook.record.id not in kept_ids]
    kept += outlooks.unlisted(home)

    # The catalogue goes first: a crash then leaves spare files, never a missing one.
    with home.transaction() as db:
        db.executemany("DELETE FROM outlooks WHERE id = ?", [(outlook.record.id,) for outlook in gone])
        needed = json.dumps(list(_needed_releases(home, kept)))
        db.execute("DELETE FROM releases WHERE id NOT IN (SELECT value FROM json_each(?))", [needed])
        db.execute("DELETE FROM fits WHERE seq NOT IN (SELECT max(seq) FROM fits GROUP BY product, model, origin)")
    for outlook in gone:
        outlooks.remove_folder(outlook)
    spare = {row["sha256"] for row in home.rows("SELECT sha256 FROM files")} - _needed_files(home, kept)
    if spare:
        home.back_up()  # the copy must not list what is about to go
    for sha256 in spare:
        home.blob(sha256).unlink(missing_ok=True)
    with home.transaction() as db:
        db.executemany("DELETE FROM files WHERE sha256 = ?", [(sha256,) for sha256 in spare])
    _trim_derived_files(home)


def _worth_keeping(newest_first: list[Outlook], keep: int) -> set[str]:
    """The ids of the newest `keep`, of each year's first (the track record), and of each product's last."""
    records = [outlook.record for outlook in newest_first]
    first_of_year = {record.as_of.year: record.id for record in records}
    last_with_product = {name: record.id for record in reversed(records) for name in record.products}
    return {record.id for record in records[:keep]} | {*first_of_year.values(), *last_with_product.values()}


def _needed_releases(home: Home, kept: list[Outlook]) -> set[str]:
    needed = {state.release for state in source_states.every(home).values()}
    last_refused = home.rows("SELECT release, max(seq) FROM verdicts WHERE NOT accepted GROUP BY source")
    needed |= {row["release"] for row in last_refused}  # the operator may yet accept it
    for outlook in kept:
        needed |= {source.release for source in outlook.record.sources.values()}
        needed |= {source.release for each in _provenances(outlook) for source in each.inputs.values()}
    return {release for release in needed if release}


def _needed_files(home: Home, kept: list[Outlook]) -> set[str]:
    manifests = (json.loads(row["manifest"]) for row in home.rows("SELECT manifest FROM releases"))
    needed = {sha256 for manifest in manifests for _, sha256, _ in manifest}
    needed |= {row["sha256"] for row in home.rows("SELECT sha256 FROM fits")}
    needed |= {entry.copy.record for entry in outlook_index.newest_first(home) if entry.copy}
    needed |= {state.screened.holds for state in source_states.every(home).values() if state.screened}
    for outlook in kept:
        for provenance in _provenances(outlook):
            needed |= {source.holds for source in provenance.inputs.values()}
            for by_origin in provenance.fits.values():
                needed |= set(by_origin.values())
    return needed


def _provenances(outlook: Outlook) -> list[Provenance]:
    return [each for product in outlook.record.products.values() for each in product.provenance.lineage]


def _trim_derived_files(home: Home) -> None:
    joblib.Memory(home.cache, verbose=0).reduce_size(CACHE_BYTES, CACHE_ITEMS)
    for pattern in ("results/*/*", "docs/validations/*/*"):
        for runs in home.validation.glob(pattern):
            for old in sorted(runs.iterdir())[:-VALIDATIONS_KEPT]:
                shutil.rmtree(old)
