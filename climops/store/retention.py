"""Bounding the store: old outlooks go, and then whatever no kept outlook needs."""

import json
import shutil

import joblib

from climops.store import outlooks
from climops.store.home import Home

CACHE_BYTES = 4 * 10**9
CACHE_ITEMS = 5000
VALIDATIONS_KEPT = 24  # for each source


def prune(home: Home, keep: int) -> None:
    """Keep the newest `keep` outlooks, each year's first (the track record), and each product's last."""
    every = list(outlooks.newest_first(home))
    kept = {o.record["id"]: o for o in (*every[:keep], *{o.record["as_of"][:4]: o for o in every}.values())}
    last = {name: o for o in reversed(every) for name in o.record["products"]}
    kept |= {o.record["id"]: o for o in last.values()}
    recipes = [entry["recipe"] for o in kept.values() for entry in o.record["products"].values()]
    needed = {each["release"] for recipe in recipes for each in recipe["inputs"].values()}
    needed |= {source["release"] for o in kept.values() for source in o.record["sources"].values()}
    needed |= {row[0] for row in home.rows("SELECT release FROM sources")}
    needed |= {row[0] for row in home.rows("SELECT release, max(seq) FROM verdicts WHERE NOT accepted GROUP BY source")}
    gone = [o for o in every if o.record["id"] not in kept]

    # The catalogue first: a crash then leaves spare files, never a missing one.
    with home.transaction() as db:
        db.executemany("DELETE FROM outlooks WHERE id = ?", [(o.record["id"],) for o in gone])
        db.execute(
            "DELETE FROM releases WHERE id NOT IN (SELECT value FROM json_each(?))", [json.dumps(list(needed - {None}))]
        )
        db.execute("DELETE FROM fits WHERE seq NOT IN (SELECT max(seq) FROM fits GROUP BY product, model, origin)")
    for outlook in gone:
        shutil.rmtree(outlook.folder)
    hashes = {sha256 for row in home.rows("SELECT manifest FROM releases") for _, sha256, _ in json.loads(row[0])}
    hashes |= {row[0] for row in home.rows("SELECT sha256 FROM fits")}
    hashes |= {sha256 for recipe in recipes for each in recipe["fits"].values() for sha256 in each.values()}
    for path in home.path.glob("files/*/*"):
        if path.name not in hashes:
            path.unlink()

    joblib.Memory(home.path / "cache", verbose=0).reduce_size(CACHE_BYTES, CACHE_ITEMS)
    for pattern in ("validation/results/*/*", "validation/docs/validations/*/*"):
        for runs in home.path.glob(pattern):
            for old in sorted(runs.iterdir())[:-VALIDATIONS_KEPT]:
                shutil.rmtree(old)
