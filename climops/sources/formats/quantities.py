"""Which temperature a file holds, by what it says of itself: in names, attributes and cell methods."""

import re

import xarray as xr

from climops.sources.formats.text import column_name

MEAN = "tmean"
# Names of variables, or their standard names. Of several in a file, the first here is used.
AIR = ("t2m", "2t", "var_2t", "2m_temperature", "tas", "air", "tmp", "tg", "tavg", "tmean", "temperature")
EXTREMES = ("tasmin", "tasmax", "tmin", "tmax", "tn", "tx", "tmn", "tmx", "mn2t", "mx2t")
SEA = ("sst", "tos", "analysed_sst", "sea_surface_temperature")
ANOMALIES = ("tempanomaly", "air_temperature_anomaly", "surface_temperature_anomaly", "tas_mean", "anom")
NAMES = (*AIR, "air_temperature", *EXTREMES, *SEA, *ANOMALIES)
# Patterns over the words of a `column_name`.
STATISTICS = {
    "tmin": r"(?:tas|t|temp)min|min(?:imum|ima)?|tn|tmn|mn2t",
    "tmax": r"(?:tas|t|temp)max|max(?:imum|ima)?|tx|tmx|mx2t",
}
AIR_IN_WORDS = r"(?i)^(daily |monthly |mean |average |m..imum |near.surface |surface )*air temperature$"
OTHER_TEMPERATURES = r"(?i)soil|dew.?point|wet.?bulb|skin|potential|apparent"
PRESSURE_UNITS = ("hpa", "pa", "mb", "mbar", "millibar", "millibars")


def statistics_in(words: str) -> set[str]:
    """Those of `tmin` and `tmax` that a title or a name speaks of."""
    each_word = re.sub(r"\d_?min", "", column_name(words)).split("_")  # as in a 10 min mean
    return {name for name, pattern in STATISTICS.items() if any(re.fullmatch(pattern, word) for word in each_word)}


def rank(data: xr.DataArray) -> int:
    own = (str(data.name).lower(), data.attrs.get("standard_name"))
    is_described_so = re.search(AIR_IN_WORDS, str(data.attrs.get("long_name", "")))
    unknown = NAMES.index("air_temperature") if is_described_so else len(NAMES)
    return min((NAMES.index(name) for name in own if name in NAMES), default=unknown)


def is_temperature(data: xr.DataArray) -> bool:
    """Of the air near the ground, or of the sea's surface."""
    is_aloft = any(str(each.attrs.get("units")).lower() in PRESSURE_UNITS for each in data.coords.values())
    is_other = re.search(OTHER_TEMPERATURES, str(data.attrs.get("long_name", "")))
    return rank(data) < len(NAMES) and not is_aloft and not is_other


def is_sea(data: xr.DataArray) -> bool:
    return NAMES[rank(data)] in SEA


def is_anomaly(data: xr.DataArray) -> bool:
    said = (data.attrs.get(name) for name in ("standard_name", "long_name", "statistic", "var_desc", "file_name"))
    return any(re.search(r"(?i)anom(al|\b|_)", str(words)) for words in (data.name, *said))


def is_monthly(data: xr.DataArray) -> bool:
    """By its own words, whichever months it has."""
    said = " ".join(str(data.attrs.get(name, "")) for name in ("long_name", "GRIB_stepType", "file_name"))
    return bool(re.search(r"(?i)monthly|avgua|moda", said)) and not re.search(r"(?i)annual|year|season", said)


def is_a_record(data: xr.DataArray) -> bool:
    """Whether the last thing done over time was to take the highest or lowest."""
    return bool(statistics_in("".join(_methods_over_time(data)[-1:])))


def _methods_over_time(data: xr.DataArray) -> list[str]:
    return re.findall(r"time: *(\w+)", str(data.attrs.get("cell_methods", "")))


def statistic(data: xr.DataArray) -> str:
    """`tmin`, `tmax` or `tmean`. The first thing to name just one extreme decides, and the file's name comes last."""
    over_time = _methods_over_time(data)
    described = [data.attrs.get(name, "") for name in ("long_name", "statistic", "GRIB_stepType")]
    for words in (data.name, *over_time, *described):
        if len(found := statistics_in(str(words))) == 1:
            return found.pop()
    is_called_a_mean = "mean" in over_time or re.search(r"(?i)mean|av(era)?g", f"{data.name} {described[0]}")
    found = statistics_in(data.attrs["file_name"])
    return found.pop() if len(found) == 1 and not is_called_a_mean else MEAN
