"""Put products together into an outlook, and commit it with its alert."""

import os
from collections.abc import Mapping
from datetime import date
from pathlib import Path

from climops.alerts import message
from climops.core.hashing import short_hash
from climops.core.outlook import REPORT_FILE, Changes, Outlook, OutlookRecord, SourceRecord
from climops.core.periods import decade_from
from climops.core.source_state import SourceState
from climops.core.versions import method_version
from climops.jobs import changes
from climops.jobs.make import ProductFiles
from climops.jobs.verify import verify_earlier
from climops.products import PRODUCTS
from climops.report import page
from climops.settings import Settings
from climops.sources import SOURCES
from climops.store import outlooks, releases, source_states
from climops.store.home import Home
from climops.store.migrations import FORMAT


def publish(
    home: Home, settings: Settings, as_of: date, products: Mapping[str, ProductFiles], left_out: Mapping[str, str]
) -> bool:
    """Returns False, having done nothing, when the latest outlook is intact and has these products.

    The report is drawn afterwards, so that no fault in it can cost the outlook or its alert.
    """
    previous = outlooks.latest(home)
    key = short_hash({name: [each.record.key, each.record.failure] for name, each in products.items()})
    if previous and previous.record.key == key and outlooks.is_intact(home, previous):
        return False
    with home.scratch() as scratch:
        folder = _gathered(products, scratch / "outlook")
        found = changes.find(home, settings, as_of, products, scratch)
        headlines = {name: PRODUCTS[name].headline_of(each.record) for name, each in products.items()}
        products = {
            name: each.with_record(
                headline=PRODUCTS[name].beside(headlines[name], headlines),
                fired=found.fired.get(name, each.record.fired),
            )
            for name, each in products.items()
        }
        decade = decade_from(as_of.year)
        states = source_states.every(home)
        record = OutlookRecord(
            format=FORMAT,
            id=outlooks.next_id(home, as_of, key),
            key=key,
            as_of=as_of,
            decade=(decade[0], decade[-1]),
            simulated=home.simulated,
            code_version=method_version(),
            products={name: each.record for name, each in products.items()},
            left_out=dict(left_out),
            sources={name: _source_record(home, states[name]) for name in SOURCES if name in states},
            changes=Changes(
                previous=previous.record.as_of if previous else None,
                causes=message.causes(found.events),
                digest=message.largest_first(found.digest),
                behind=found.behind,
                method=found.method,
            ),
            verified=verify_earlier(home, products),
        )
        (folder / REPORT_FILE).write_text(page.placeholder(record), encoding="utf-8")
        report = (settings.report_url or "").replace("{id}", record.id) or str(home.outlooks / "latest" / REPORT_FILE)
        new_data = list(dict.fromkeys(found.new_data))
        alert = message.compose(found.events, record, new_data, report, with_digest=settings.digest)
        outlooks.commit(home, Outlook(folder, record), alert)
    return True


def _gathered(products: Mapping[str, ProductFiles], folder: Path) -> Path:
    folder.mkdir()
    for product in products.values():
        for name in product.record.files:
            os.link(product.folder / name, folder / name)  # unchanged products take no more room
    return folder


def _source_record(home: Home, state: SourceState) -> SourceRecord:
    source, release = SOURCES[state.name], releases.in_use(home, state.name)
    return SourceRecord(
        release=state.release,
        state=state.state,
        reason=state.reason,
        newest=state.newest,
        due=state.due,
        held_back=[] if state.is_off else state.held,
        changes=releases.changes(home, release.id) if release else None,
        files={file.name: file.sha256 for file in release.files} if release else {},
        title=source.title,
        attribution="Simulated" if home.simulated else source.attribution,
        terms="Not real data" if home.simulated else source.terms,
    )
