"""ERA5 at each city: hourly points from the CDS when there is a key, else daily values from Open-Meteo."""

import time
from datetime import date, timedelta
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from climops.core.errors import NotConfiguredError, NotYetError
from climops.core.periods import Month
from climops.core.progress import log
from climops.settings import Place
from climops.sources.providers.cities import readers
from climops.sources.providers.cities.places import resolve
from climops.sources.transport import cds, spans
from climops.sources.transport.pull import Pull, RefusedError

DATASET = "reanalysis-era5-single-levels-timeseries"
ERA5_START = date(1940, 1, 1)
DAY = timedelta(days=1)
# Thirty years of the 20 default cities fit into Open-Meteo's first hour, so all get a forecast at once.
OPEN_METEO_MONTHS = 360
CDS_MONTHS = 10**6  # any span; the CDS says when one is too large
WINDOWS_S = (60, 3600, 86400)


def fetch(pull: Pull) -> None:
    places = resolve(pull.settings.cities)
    if not places:
        pull.replace()
        raise NotConfiguredError("no city is listed for download")
    if pull.settings.cds_key:
        dataset = cds.Dataset(pull, DATASET)
        provider, download, suffix = readers.CDS, partial(_from_cds, dataset), ".nc"
        months_a_request = CDS_MONTHS
        newest = Month.last_ended(dataset.newest_day())  # a local month can end on the next UTC day
    elif pull.settings.commercial_use:
        raise NotConfiguredError("Open-Meteo's free service is not for commercial use; set CLIMOPS_CDS_KEY")
    else:
        provider, download, suffix = readers.OPEN_METEO, partial(_from_open_meteo, pull), ".json"
        months_a_request = OPEN_METEO_MONTHS
        newest = Month.last_ended(pull.today - cds.USUAL_DELAY)
    listed = [place.model_dump() for place in places]
    pull.replace(*(file for file in pull.files.values() if file.meta.get("place") in listed))

    def archive_of(place: Place) -> spans.Archive:
        identity = {"place": place.model_dump(), "provider": provider}
        return spans.Archive(pull, identity, newest, partial(download, place), readers.read, suffix)

    archives = [archive_of(place) for place in places]
    queues = [[(archive, span) for span in _requests(archive, months_a_request)] for archive in archives]
    # Every city's newest span comes before any city's older ones.
    for archive, span in filter(None, chain.from_iterable(zip_longest(*queues))):
        name = archive.identity["place"]["name"]
        log.info("Downloading %s, %s to %s", name, Month(span[0]).label, Month(span[-1]).label)
        archive.get(span)
    pull.replace(*(file for archive in archives for file in archive.files()))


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
        "daily": ",".join(readers.OPEN_METEO_NAMES),
        "timezone": "auto",
        "models": "era5",  # the default blends models, and changes model in 2017
        "cell_selection": "nearest",
        "elevation": "nan",  # the cell's own value, as the CDS gives it
    }
    weight = max(1, len(readers.OPEN_METEO_NAMES) / 10 * max(1, ((end - start).days + 1) / 14))

    def ask() -> Path:
        _wait_for_allowance(pull, weight)
        try:
            return pull.download_once(pull.settings.urls.open_meteo, params=query)[0]
        except RefusedError as error:
            if error.status != 429:
                raise
            if "Minutely" in error.body and pull.seconds_left() > 2 * WINDOWS_S[0]:
                error.retry_after = WINDOWS_S[0]
                raise
            raise NotYetError(f"Open-Meteo's limit is reached; the next run carries on. {error}") from None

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
