"""The grid's part of the report."""

from pathlib import Path

import xarray as xr

from climops.products.grid.headline import GridHeadline
from climops.report.fan import fan
from climops.report.section import ProductView, Section


def draw(view: ProductView, headline: GridHeadline) -> Section:
    from climops.report import maps  # Matplotlib is slow to load

    data = xr.load_dataset(view.outlook.folder / "grid_maps.nc")
    has_skill = bool(data.skill.notnull().any())
    regions = view.table("grid_regions.csv").groupby("series", sort=False)
    body = view.render(
        Path(__file__).with_name("section.html"),
        headline=headline,
        change=maps.data_uri(maps.draw(data.change, "°C", "RdBu_r")),
        skill=maps.data_uri(maps.draw(100 * data.skill, "% of the error removed", "PuOr")) if has_skill else None,
        regions=[fan(rows, str(name), "°C above the normal") for name, rows in regions],
    )
    return Section("Maps", body)
