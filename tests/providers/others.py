"""Plain files, the PRODES dashboard, EIA, Zenodo, the IMF and Open-Meteo."""

import functools
import gzip
import hashlib
import io
import json
import random
import zipfile
from datetime import date

import pandas as pd
import xarray as xr

from tests.providers.cds import celsius

EIA_KEY = "planted/eia+key-77b3"


def add_files(web, folder):
    web.files |= {f"/{path.relative_to(folder)}": path.read_bytes() for path in folder.glob("*/*")}
    last = date.today().year - 1

    def periods(years, places):
        areas = [{"type": 1, "area": 100.5}, {"type": 2, "area": 90}]
        features = [{"loi": loi, "loiname": code, "areas": areas} for loi, code in places]
        return [{"endDate": {"year": year, "month": 7, "day": 31}, "features": features} for year in years]

    names = [("uf", [(10, "PARÁ")]), ("mun", [(20, "Óbidos"), (21, "Bonito"), (22, "Bonito")])]
    documents = {
        f"rates{last}.json": {"clazz": "deforestation_rates", "periods": periods(range(1988, last + 1), [(1, 10)])},
        "data/prodes_legal_amazon.json": {
            "clazz": "deforestation",
            "periods": periods(range(2007, last + 1), [(1, 10), (2, 20), (2, 21), (2, 22)]),
        },
        "config/loinames/prodes_legal_amazon.json": {
            "lois": [
                {"name": kind, "loinames": [{"gid": gid, "loiname": name} for gid, name in each]}
                for kind, each in names
            ]
        },
    }
    web.files |= {f"/prodes/{name}": json.dumps(document).encode() for name, document in documents.items()}


@functools.cache
def gistemp_grid(folder):
    """The last 25 years of the folder's grid as GISTEMP has its own: gzipped anomalies, dated by the 15th."""
    kelvin = xr.load_dataarray(folder / "grid/era5.nc").rename(valid_time="time", latitude="lat", longitude="lon")[
        -300:
    ]
    anomaly = (kelvin.groupby("time.month") - kelvin.groupby("time.month").mean()).drop_vars("month")
    anomaly = anomaly.assign_coords(time=kelvin.time + pd.Timedelta(days=14)).rename("tempanomaly")
    packed = {"tempanomaly": {"dtype": "int16", "scale_factor": 0.01, "_FillValue": 32767}}
    described = anomaly.assign_attrs(units="K", long_name="Surface temperature anomaly")
    return gzip.compress(described.to_netcdf(engine="scipy", encoding=packed))


class Eia:
    def __init__(self, web):
        self.web, self.updated, self.page, self.unstable = web, "2026-11-01", 97, False
        web.routes["/eia/manifest.txt"] = lambda request: (200, {"dataset": {"INTL": {"last_updated": self.updated}}})
        web.routes["/eia/v2/"] = self.api

    def api(self, request):
        query = request.query
        if query.get("api_key") != EIA_KEY:
            return 403, {"error": {"code": "API_KEY_INVALID", "message": f"Invalid api_key {query.get('api_key')}"}}
        lines = zipfile.ZipFile(io.BytesIO(self.web.files["/eia/INTL.zip"])).read("INTL.txt").splitlines()
        rows = []
        for series in map(json.loads, lines):
            product, activity, place, unit = series["series_id"][5:-2].split("-")
            facets = {"productId": product, "activityId": activity, "unit": unit}
            if all(query.get(f"facets[{name}][]", value) == value for name, value in facets.items()):
                facets |= {"countryRegionId": place, "countryRegionTypeId": "r" if place == "WORL" else "c"}
                rows += [
                    {"period": year, **facets, **({"value": str(value)} if query.get("data[0]") == "value" else {})}
                    for year, value in series["data"]
                ]
        random.Random(query["offset"]).shuffle(rows)  # ties fall differently on every page
        order = ["period"] if self.unstable else [value for key, value in query.items() if key.endswith("[column]")]
        rows.sort(key=lambda row: [row[name] for name in order])
        page = rows[int(query["offset"]) :][: self.page]
        warnings = [{"warning": "incomplete return"}]
        return 200, {
            "warnings": warnings,
            "response": {"total": str(len(rows)), "data": page},
            "request": {"params": query},
        }


class Zenodo:
    """The newest version redirects to its record, which lists its files."""

    def __init__(self, web):
        self.web, self.checksum = web, None
        self.name, self.content = "GCB2026v1_MtCO2_flat.csv", web.files["/gcb/GCB_MtCO2_flat.csv"]
        web.routes["/zenodo/latest"] = lambda request: (301, b"", {"Location": f"{web.url}/zenodo/record"})
        web.routes["/zenodo/record"] = self.record
        web.routes["/zenodo/files/"] = lambda request: (200, self.content) if self.name in request.path else (404, b"")

    def record(self, request):
        checksum = self.checksum or hashlib.md5(self.content).hexdigest()
        names = [self.name.replace("MtCO2", "percapita"), self.name, self.name.replace(".csv", "_metadata.json")]
        files = [
            {
                "key": name,
                "checksum": f"md5:{checksum}",
                "links": {"self": f"{self.web.url}/zenodo/files/{name}/content"},
            }
            for name in names
        ]
        return 200, {"files": files}


class Imf:
    """Only the newest edition, with no ETag, and a header that differs every time."""

    def __init__(self, web):
        self.content = web.files["/weo/weo.xml"]
        web.routes["/imf"] = lambda request: (
            200,
            self.content.replace(b"<DataSet", b"<ID>%d</ID><DataSet" % len(web.log)),
        )


class OpenMeteo:
    def __init__(self, web):
        self.allowance, self.spent = 10**6, 0
        self.bodies, self.null_days = {}, pd.DatetimeIndex([])  # `bodies` replace the answer, by latitude
        web.routes["/open-meteo"] = self.route

    def route(self, request):
        query = request.query
        days, names = pd.date_range(query["start_date"], query["end_date"]), query["daily"].split(",")
        if self.spent + (weight := max(1, len(names) / 10 * max(1, len(days) / 14))) > self.allowance:
            return 429, {"error": True, "reason": "Daily API request limit exceeded. Please try again tomorrow."}
        self.spent += weight
        if body := self.bodies.get(float(query["latitude"])):
            return 200, body
        mean = celsius(days + pd.Timedelta(hours=8)) + 1 + 3 * (query.get("models") != "era5")
        daily = {
            name: (mean + {"min": -5, "mean": 0, "max": 5}[name.split("_")[-1]]).round(1).tolist() for name in names
        }
        for day in days.get_indexer(days.intersection(self.null_days)):
            for values in daily.values():
                values[day] = None
        cell = {name: round(4 * float(query[name])) / 4 for name in ("latitude", "longitude")}
        return 200, cell | {
            "daily_units": dict.fromkeys(names, "°C"),
            "daily": {"time": list(days.strftime("%Y-%m-%d")), **daily},
        }
