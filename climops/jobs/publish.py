"""Put products together into an outlook, find what changed, and commit both."""

import json
import math
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from climops.alerts import delivery, message
from climops.core.hashing import code_version, digest
from climops.core.periods import label
from climops.jobs.make import make
from climops.jobs.recipe import Recipe
from climops.jobs.verify import verify
from climops.products import PRODUCTS
from climops.report import page
from climops.settings import Settings
from climops.sources import SOURCES
from climops.store import outlooks, releases
from climops.store.home import FORMAT, Home
from climops.store.outlooks import Outlook


@dataclass(frozen=True)
class Part:
    """One product: its entry in `outlook.json`, and the folder that holds its files."""

    entry: dict[str, Any]
    folder: Path


def last_published(home: Home, name: str) -> Part | None:
    found = (
        Part(o.record["products"][name], o.folder) for o in outlooks.newest_first(home) if name in o.record["products"]
    )
    return next(found, None)


def publish(
    home: Home, settings: Settings, as_of: date, parts: Mapping[str, Part], left_out: Mapping[str, str], scratch: Path
) -> Outlook | None:
    """Returns None, having done nothing, when the latest outlook already has these products."""
    previous = outlooks.latest(home)
    key = digest({name: [part.entry["key"], part.entry.get("failure")] for name, part in parts.items()})
    if previous and previous.record["key"] == key:
        return None
    draft = Outlook(
        scratch / "outlook", {"format": FORMAT, "id": outlooks.next_id(home, as_of.isoformat(), key), "key": key}
    )
    shutil.rmtree(draft.folder, ignore_errors=True)  # a retry starts afresh
    draft.folder.mkdir()
    for part in parts.values():
        for name in part.entry["files"]:
            os.link(part.folder / name, draft.folder / name)  # unchanged products take no more room
    findings, behind, notes = _changes(home, settings, as_of, parts, scratch)
    draft.record.update(
        as_of=as_of.isoformat(),
        decade=[as_of.year, as_of.year + 9],
        simulated=home.simulated,
        code_version=code_version(),
        products={name: part.entry for name, part in parts.items()},
        left_out=dict(left_out),
        sources=_sources(home),
        changes={
            "previous": previous and previous.record["as_of"],
            "causes": findings.causes,
            "digest": findings.digest,
            "behind": behind,
            "method": notes,
        },
        verified=verify(home, draft.folder),
    )
    text = json.dumps(_plain(draft.record), indent=1, ensure_ascii=False)
    (draft.folder / "outlook.json").write_text(text, encoding="utf-8")
    draft = Outlook(draft.folder, json.loads(text))
    page.write(draft)
    report = home.path / "outlooks" / draft.record["id"] / "report.html"
    alert = message.compose(findings, draft.record, report, digest=settings.digest)
    return outlooks.publish(home, draft, alert, list(delivery.keyed(home, settings)))


def _changes(
    home: Home, settings: Settings, as_of: date, parts: Mapping[str, Part], scratch: Path
) -> tuple[message.Findings, list[str], list[str]]:
    """What the world changed, the releases behind that, and notes on what a change of method moved."""
    findings, behind, notes = message.Findings(), [], []
    for name, part in parts.items():
        old = last_published(home, name)
        if old is None or old.entry["key"] == part.entry["key"]:
            continue
        was, now = Recipe(**old.entry["recipe"]), Recipe(**part.entry["recipe"])
        rebased, baseline = was.with_method(home, settings), old.folder
        if rebased.key != was.key and message.can_alert(name, part.folder):
            baseline = part.folder if rebased.key == now.key else scratch / f"baseline-{name}"
            try:
                if not baseline.exists():
                    make(home, settings, rebased, baseline)
                notes += message.moved_by_method(old.folder, baseline, settings)
            except Exception as error:  # a possibly needless alert is better than no outlook, for ever
                baseline = old.folder
                notes.append(
                    f"The previous {name} forecast could not be recomputed ({error}), so it is compared as published."
                )
        findings.fired = []
        message.compare(name, baseline, part.folder, settings, as_of.year, old.entry.get("fired", []), findings)
        part.entry["fired"] = findings.fired
        behind += _behind(home, was, now)
    return findings, list(dict.fromkeys(behind)), notes


def _behind(home: Home, was: Recipe, now: Recipe) -> list[str]:
    lines = []
    for source, new in now.inputs.items():
        old = was.inputs.get(source, {})
        if new != old:
            names = [file.name for file in releases.files(home, new["release"])]
            line = (
                f"{source} release {new['release'][:8]} ({names[0] if len(names) == 1 else f'{len(names)} files'}), "
                f"seen to {label(new['visible'])}"
            )
            if new["release"] != old.get("release"):
                line += f": {releases.changes(home, new['release'])}"
            if accepted := sorted(set(new["accepted"]) - set(old.get("accepted", []))):
                line += f"; the operator accepted {', '.join(accepted)}"
            lines.append(line)
    lines += [f"the decade now starts in {now.first_year}"] * (now.first_year != was.first_year)
    return lines or [f"a change of method in {PRODUCTS[now.product].title.lower()}, with no new data"]


def _sources(home: Home) -> dict[str, Any]:
    rows = {row["name"]: row for row in home.rows("SELECT * FROM sources")}
    return {
        name: {
            **{key: rows[name][key] for key in ("release", "state", "reason", "newest", "due")},
            "held_back": json.loads(rows[name]["held"]),
            "changes": rows[name]["release"] and releases.changes(home, rows[name]["release"]),
            "files": {file.name: file.sha256 for file in releases.files(home, rows[name]["release"])},
            "title": source.title,
            "attribution": "Simulated" if home.simulated else source.attribution,
            "terms": "Not real data" if home.simulated else source.terms,
        }
        for name, source in SOURCES.items()
        if name in rows
    }


def _plain(value: Any) -> Any:
    """For JSON: Python's own numbers, and null for NaN."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.floating):
        value = round(float(value), 5)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.item() if isinstance(value, np.generic) else value
