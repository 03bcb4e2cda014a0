"""Downloads from EIA: the keyless bulk file, or API v2 when there is a key."""

import json
import time
from typing import Any

from climops.core.errors import ProviderError
from climops.core.files import RawFile
from climops.sources.providers.eia.readers import CODES
from climops.sources.transport.pull import Pull, RefusedError

PAGE_ROWS = 5000
PAUSE_S = 0.25  # EIA locks out clients that make five calls a second
FACETS = ("period", "productId", "activityId", "countryRegionId", "countryRegionTypeId", "unit")


def fetch(pull: Pull) -> None:
    settings = pull.settings
    try:
        marker = pull.json(settings.urls.eia_manifest)["dataset"]["INTL"]["last_updated"]
    except ProviderError, KeyError:
        marker = None  # only a hint: without it, ask for the data itself

    def state() -> list[object]:
        return [marker, bool(settings.eia_key), pull.files_hash()]

    if marker and pull.memo.get("state") == state() and not pull.distrust_hints():
        return
    if settings.eia_key:
        pull.replace(*(file for codes in CODES.values() for file in _first_with_rows(pull, codes)))
    else:
        pull.replace(pull.file(settings.urls.eia_bulk))
    pull.memo["state"] = state()
    pull.note_asked()


def _first_with_rows(pull: Pull, codes: tuple[str, ...]) -> list[RawFile]:
    return next(filter(None, (_pages(pull, code) for code in codes)), [])


def _pages(pull: Pull, code: str) -> list[RawFile]:
    product, activity, unit = code.split("-")
    query = {"frequency": "annual", "data[0]": "value", "length": str(PAGE_ROWS)}
    query |= {"facets[productId][]": product, "facets[activityId][]": activity, "facets[unit][]": unit}
    for position, facet in enumerate(FACETS):  # with a partial order, pages repeat and drop rows
        query |= {f"sort[{position}][column]": facet, f"sort[{position}][direction]": "asc"}
    files: list[RawFile] = []
    keys: list[tuple[str, ...]] = []
    while True:
        answer = _page(pull, query | {"offset": str(len(keys))})
        rows, total = answer["data"], int(answer["total"])
        if rows:
            # Only `response` is kept: the rest of the body repeats the key.
            path = pull.scratch / "page"
            path.write_text(pull.settings.redact(json.dumps({"response": answer})))
            files.append(pull.keep(path, f"api-{code}-{len(keys):06d}.json", {}))
            keys += [tuple(str(row.get(facet)) for facet in FACETS) for row in rows]
        if not rows or len(keys) >= total:
            break
    if len(set(keys)) != total:
        raise ProviderError(f"EIA's pages for {code} hold {len(set(keys)):,} distinct rows of {total:,}")
    return files


def _page(pull: Pull, query: dict[str, str]) -> dict[str, Any]:
    assert pull.settings.eia_key
    time.sleep(PAUSE_S)
    try:
        body = pull.json(
            pull.settings.urls.eia_api, params=query | {"api_key": pull.settings.eia_key.get_secret_value()}
        )
    except RefusedError as error:
        if "API_KEY" in error.body:
            raise ProviderError(
                "EIA refused the key. Correct CLIMOPS_EIA_KEY, or unset it to use the bulk file"
            ) from None
        raise
    if "response" not in body:
        raise ProviderError(f"EIA answered with an error: {pull.settings.redact(body.get('error'))}")
    return body["response"]
