"""ERA5 at each city: hourly points from the CDS when there is a key, else daily values from Open-Meteo."""

import time
from datetime import date, timedelta
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from climops.core.errors import BadDeliveryError, NotConfiguredError, NotYetError, ProviderError
from climops.core.periods import Month
from climops.core.progress import log
from climops.core.wording import listed
from climops.settings import Place
from climops.sources.providers.cities import readers
from climops.sources.providers.cities.places import resolve
from climops.sources.transport import cds, spans
from climops.sources.transport.pull import BrokenConnectionError, Pull, RefusedError

DATASET = "reanalysis-era5-single-levels-timeseries"
ERA5_START = date(1940, 1, 1)
DAY = timedelta(days=1)
# Thirty years of the 20 default cities fit into Open-Meteo's first hour, so all get a forecast at once.
OPEN_METEO_MONTHS = 360
CDS_MONTHS = 10**6  # any span; the CDS says when one is too large
OPEN_METEO_NAMES = ("temperature_2m_mean", "temperature_2m_min", "temperature_2m_max")
WINDOWS_S = (60, 3600, 86400)
OVERLOAD = b"Unexpected error while streaming data"
NAMES_SHOWN = 5


class OverloadedError(BrokenConnectionError):
    """Open-Meteo has sent status 200 before it fails, so only the end of the body says so."""


def fetch(pull: Pull) -> None:
    places = resolve(pull.settings.cities)
    if not places:
        pull.replace()
        raise NotConfiguredError("no city is listed for download")
    wanted = [place.model_dump() for place in places]
    pull.replace(*(file for file in pull.files.values() if file.meta.get("place") in wanted))
    cds.or_keyless(pull, readers.CDS, partial(_with_a_key, pull, places), partial(_without_a_key, pull, places))


def _with_a_key(pull: Pull, places: list[Place]) -> None:
    dataset = cds.Dataset(pull, DATASET)
    newest = Month.last_ended(dataset.newest_day())  # a local month can end on the next UTC day
    archives = [
        spans.Archive(
            pull, _identity(place, readers.CDS), newest, partial(_from_cds, dataset, place), readers.read, ".nc"
        )
        for place in places
    ]
    _fill(pull, archives, CDS_MONTHS)


def _without_a_key(pull: Pull, places: list[Place]) -> None:
    if pull.settings.commercial_use:
        raise NotConfiguredError("Open-Meteo's free service is not for commercial use; set CLIMOPS_CDS_KEY")
    newest = Month.last_ended(pull.today - cds.USUAL_DELAY)
    archives = []
    for place in places:
        identity, download = _identity(place, readers.OPEN_METEO), partial(_from_open_meteo, pull, place)
        archives.append(spans.Archive(pull, identity, newest, download, readers.read, ".json", may_have_holes=True))
    _fill(pull, archives, OPEN_METEO_MONTHS)


def _identity(place: Place, provider: str) -> dict[str, Any]:
    return {"place": place.model_dump(), "provider": provider}


def _fill(pull: Pull, archives: list[spans.Archive], months_a_request: int) -> None:
    """Every city's newest span comes before any city's older ones. A bad delivery costs only its own city."""
    queues = [[(archive, span) for span in _requests(archive, months_a_request)] for archive in archives]
    faults: dict[str, ProviderError] = {}
    for archive, span in filter(None, chain.from_iterable(zip_longest(*queues))):
        name = archive.identity["place"]["name"]
        if name in faults:
            continue
        log.info("Downloading %s, %s to %s", name, Month(span[0]).label, Month(span[-1]).label)
        try:
            archive.get(span)
        except (BadDeliveryError, OverloadedError) as error:
            faults[name] = error
        except ProviderError as error:  # the provider's own, which the other cities would meet too
            faults[name] = error
            break
    if faults:
        raise _as_one(faults)
    pull.replace(*(file for archive in archives for file in archive.files()))


def _as_one(faults: dict[str, ProviderError]) -> ProviderError:
    by_cause: dict[str, list[str]] = {}
    for name, error in faults.items():
        by_cause.setdefault(str(error).rstrip("."), []).append(name)
    words = ". ".join(
        f"{listed(names, NAMES_SHOWN)}: {cause}" for cause, names in list(by_cause.items())[-NAMES_SHOWN:]
    )
    will_pass = all(isinstance(error, NotYetError | OverloadedError) for error in faults.values())
    return NotYetError(words) if will_pass else ProviderError(words)


def _requests(archive: spans.Archive, size: int) -> list[range]:
    """The months that are wanted, in spans of at most `size`, newest first."""
    return [run[max(0, stop - size) : stop] for run in archive.wanted() for stop in range(len(run), 0, -size)]


def _from_cds(dataset: cds.Dataset, place: Place, span: range) -> Path:
    start, end = max(Month(span[0]).first_day - DAY, ERA5_START), Month(span[-1]).last_day + DAY
    return dataset.retrieve(
        {
            "variable": ["2m_temperature"],
            "location": {"latitude": place.lat, "longitude": (place.lon + 180) % 360 - 180},
            "date": [f"{start}/{end}"],
            "data_format": "netcdf",
        }
    )


def _from_open_meteo(pull: Pull, place: Place, span: range) -> Path:
    start, end = Month(span[0]).first_day, Month(span[-1]).last_day
    query = {
        "latitude": place.lat,
        "longitude": (place.lon + 180) % 360 - 180,
        "start_date": str(start),
        "end_date": str(end),
        "daily": ",".join(OPEN_METEO_NAMES),
        "timezone": "auto",
        "models": "era5",  # the default blends models, and changes model in 2017
        "cell_selection": "nearest",
        "elevation": "nan",  # the cell's own value, as the CDS gives it
    }
    weight = max(1, len(OPEN_METEO_NAMES) / 10 * max(1, ((end - start).days + 1) / 14))

    def ask() -> Path:
        _wait_for_allowance(pull, weight)
        try:
            path, _ = pull.download_once(pull.settings.urls.open_meteo, params=query)
        except RefusedError as error:
            if error.status == 400:
                raise BadDeliveryError(str(error)) from None
            if error.status != 429:
                raise
            if "Minutely" in error.body and pull.seconds_left() > 2 * WINDOWS_S[0]:
                error.retry_after = WINDOWS_S[0]
                raise
            raise NotYetError(f"Open-Meteo's limit is reached; the next run carries on. {error}") from None
        body = path.read_bytes()
        if OVERLOAD in body or not body:
            raise OverloadedError("Open-Meteo is overloaded; the next run carries on")
        return path

    return pull.retrying()(ask)


def _wait_for_allowance(pull: Pull, weight: float) -> None:
    """Keep within Open-Meteo's limits by the minute, hour and day, across runs."""
    now = time.time()
    spent = [(when, cost) for when, cost in pull.memo.get("spent", []) if when > now - WINDOWS_S[-1]]
    ready = now
    for window, limit in zip(WINDOWS_S, pull.settings.open_meteo_limits, strict=True):
        total = weight
        for when, cost in reversed(spent):
            if (total := total + cost) > limit:
                ready = max(ready, when + window + 1)
                break
    if ready > now and ready - now > pull.seconds_left() - WINDOWS_S[0]:
        raise NotYetError("Open-Meteo's free allowance is used up for now; the next run carries on")
    if ready > now:
        log.info("Waiting %.0f s for the Open-Meteo allowance", ready - now)
        time.sleep(ready - now)
    pull.memo["spent"] = [*spent, (ready, weight)]
    pull.save()
