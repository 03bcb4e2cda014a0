"""The Copernicus CDS: its job protocol, limits, errors, and silent trimming."""

import tempfile
import zipfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

KEY = "planted-cds-key-5f1c9e"


def celsius(times, lon=0.0):
    """Warming by 0.03 °C a year, with a daily cycle of ±5 °C that peaks at 14:00 solar time."""
    local = times + pd.Timedelta(hours=round(lon / 15))
    weather = 0.3 * np.sin(local.year.to_numpy() * 2.4) + 0.4 * np.sin(local.month.to_numpy() * local.year.to_numpy())
    return 15 + 0.03 * (local.year.to_numpy() - 2000) + weather + 5 * np.cos((local.hour.to_numpy() - 14) * np.pi / 12)


class Cds:
    def __init__(self, web):
        self.web, self.jobs, self.submitted = web, {}, []
        self.latest = date.today() - timedelta(days=6)
        self.claimed = None  # what the catalogue says, if not the truth
        self.limit, self.hide_limit, self.grid_cost = 10**6, False, 1
        self.licensed, self.honours_grid, self.zipped = True, True, False
        self.status, self.trouble, self.dropped_month = "successful", None, None
        self.quick_jobs = float("inf")  # any later ones stay in the queue
        web.routes["/cds/"] = self.route

    def route(self, request):
        path = request.path.removeprefix("/cds").split("/")[3:]
        if path[0] == "messages":
            return 200, {"messages": [{"date": "2027-01-01", "severity": "warning", "content": "Upkeep"}]}
        if path[0] == "collections":
            day = self.claimed or self.latest
            if "monthly" in path[1]:
                day = ((day + timedelta(days=1)).replace(day=1) - timedelta(days=1)).replace(day=1)
            return 200, {"extent": {"temporal": {"interval": [["1940-01-01T00:00:00Z", f"{day}T00:00:00Z"]]}}}
        if path[0] == "jobs":
            return self.job(request, *path[1:])
        if len(path) == 2:
            return 200, {"id": path[1]}
        inputs = request.body["inputs"]
        cost = len(self.times(inputs)) * (self.grid_cost if "grid" in inputs else 1)
        if path[2] == "costing":
            return 200, {"id": "size", "cost": cost, "limit": 10**9 if self.hide_limit else self.limit}
        if (token := request.headers.get("PRIVATE-TOKEN")) != KEY:
            return 401, {"title": "Authentication failed", "detail": f"bad token {token}"}
        if self.times(inputs)[0].date() > self.latest:
            return 400, {
                "title": "invalid",
                "detail": f"The latest date available for this dataset is: {self.latest} 07:00",
            }
        if cost > self.limit:
            return 403, {"title": "cost limits exceeded"}
        if not self.licensed:
            return 403, {
                "title": "required licences not accepted",
                "detail": f"Visit {self.web.url}/licence to accept.",
            }
        self.submitted.append(inputs)
        self.jobs[name := f"job{len(self.submitted)}"] = inputs
        return 201, {"links": [{"rel": "monitor", "href": f"{self.web.url}/cds/retrieve/v1/jobs/{name}"}]}

    def job(self, request, name, results=None):
        if name not in self.jobs:
            return 404, {"title": "job not found"}
        if request.method == "DELETE":
            del self.jobs[name]
            return 200, {"status": "dismissed"}
        if not results:
            link = {"rel": "self", "href": f"{self.web.url}/cds/retrieve/v1/jobs/{name}"}
            status = self.status if int(name.removeprefix("job")) <= self.quick_jobs else "accepted"
            return 200, {"jobID": name, "status": status, "links": [link]}
        if self.trouble:
            return self.trouble
        self.web.files[f"/results/{name}"] = data = self.netcdf(self.jobs[name])
        return 200, {
            "asset": {
                "value": {
                    "href": f"{self.web.url}/results/{name}",
                    "file:size": len(data),
                    "type": "application/netcdf",
                }
            }
        }

    def times(self, inputs):
        if "date" in inputs:
            start, end = inputs["date"][0].split("/")
            return pd.date_range(start, f"{end} 23:00", freq="h")
        return pd.to_datetime([f"{year}-{month}-01" for year in inputs["year"] for month in inputs["month"]])

    def netcdf(self, inputs):
        times = self.times(inputs)
        times = times[times.strftime("%Y-%m") != self.dropped_month] if self.dropped_month else times
        if "date" in inputs:
            times = times[times <= pd.Timestamp(self.latest) + pd.Timedelta(hours=7)]
            lat, lon = (round(4 * inputs["location"][name]) / 4 for name in ("latitude", "longitude"))
            data = xr.Dataset(
                {"t2m": ("valid_time", celsius(times, lon))}, {"valid_time": times, "latitude": lat, "longitude": lon}
            )
        else:
            times = times[times + pd.offsets.MonthEnd(0) <= pd.Timestamp(self.latest)]
            step = float(inputs["grid"][0]) if "grid" in inputs and self.honours_grid else 15
            lat, lon = np.arange(90, -91, -step), np.arange(0, 360, step)
            early = times > pd.Timestamp(self.latest) - pd.Timedelta(days=95)
            values = (celsius(times) + 0.5 * early)[:, None, None] - np.abs(lat)[:, None] / 3 + 0 * lon
            coords = {"valid_time": times, "latitude": lat, "longitude": lon, "number": 0}
            coords["expver"] = ("valid_time", np.where(early, "0005", "0001"))
            data = xr.Dataset({"t2m": (("valid_time", "latitude", "longitude"), values)}, coords)
        data["t2m"] = (data.t2m + 273.15).astype("float32").assign_attrs(units="K")
        with tempfile.TemporaryDirectory() as folder:
            data.to_netcdf(path := Path(folder) / "data.nc")
            if self.zipped:
                with zipfile.ZipFile(Path(folder) / "data.zip", "w") as archive:
                    archive.write(path, "data_stream-moda_stepType-avgua.nc")
                path = Path(archive.filename)
            return path.read_bytes()
