"""The state of a home, from its catalogue alone, so that it answers at once."""

import json
from datetime import date
from typing import Any

from climops.settings import Settings
from climops.store.home import Home


def status(settings: Settings, *, sample: bool = False) -> dict[str, Any]:
    home = Home(settings.home_for(sample=sample))
    sources = []
    for row in home.rows("SELECT name, release, state, reason, checked, newest, due, held FROM sources ORDER BY rowid"):
        source = dict(row) | {"held": json.loads(row["held"])}
        if row["state"] == "ok" and row["due"] and row["due"] < date.today().isoformat():
            source |= {"state": "overdue", "reason": f"newer data was expected by {row['due']}"}
        sources.append(source)
    latest, docs = (
        home.rows("SELECT id, as_of FROM outlooks ORDER BY seq DESC LIMIT 1"),
        home.path / "validation/docs/index.html",
    )
    return {
        "home": str(home.path),
        "simulated": home.simulated,
        "outlook": dict(latest[0]) | {"report": str(home.path / "outlooks/latest/report.html")} if latest else None,
        "sources": sources,
        "unsent_alerts": home.rows("SELECT count(DISTINCT alert) FROM deliveries WHERE sent IS NULL")[0][0],
        "failures": [
            f"{row[0]}: {row[1]}"
            for row in home.rows("SELECT * FROM facts WHERE name LIKE 'failure of %' AND value != ''")
        ],
        "acceptances": [dict(row) for row in home.rows("SELECT * FROM acceptances")],
        "proposed_scale": json.loads(home.fact("proposed scale") or "null"),
        "data_docs": str(docs) if docs.exists() else None,
    }
