"""What a product is given to draw its part of the page, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from climops.core.csv_files import read_csv
from climops.core.outlook import Outlook, ProductRecord
from climops.models.model import AnyModel
from climops.report.explorer import Measure
from climops.report.rendering import render


@dataclass(frozen=True)
class Section:
    """`card` is for the page's first screen."""

    heading: str
    body: Markup
    card: Markup | None = None


@dataclass(frozen=True)
class Leads:
    """The leads that the decade really has, those that no hindcast has verified, and the skill at the rest."""

    first: int
    last: int
    unverified: list[int]
    skill: float | None


@dataclass(frozen=True)
class ProductView:
    """One product of an outlook, as the page sees it. `unit` is that of its errors."""

    outlook: Outlook
    name: str
    title: str
    unit: str
    models: Mapping[str, AnyModel]
    measures: Mapping[str, Measure]

    @property
    def record(self) -> ProductRecord:
        return self.outlook.record.products[self.name]

    def table(self, file: str) -> pd.DataFrame:
        return read_csv(self.outlook.folder / file)

    def optional_table(self, file: str) -> pd.DataFrame | None:
        return self.table(file) if file in self.record.files else None

    def render(self, template: str | Path, **values: Any) -> Markup:
        """Besides `values`, the template sees `view`, `decade` and `simulated`."""
        outlook = self.outlook.record
        return render(template, view=self, decade=outlook.decade, simulated=outlook.simulated, **values)

    def leads(self, last_observed: int, group: str) -> Leads:
        first, last = (year - last_observed for year in self.outlook.record.decade)
        every = self.record.skill.leads if self.record.skill else []
        issued = [row for row in every if row.group == group and row.lead in range(first, last + 1)]
        unverified = sorted(set(range(first, last + 1)) - {row.lead for row in issued})
        skilled = [(row.skill, row.n) for row in issued if row.skill is not None]
        if not skilled:
            return Leads(first, last, unverified, None)
        skills, cases = zip(*skilled, strict=True)
        return Leads(first, last, unverified, float(np.average(skills, weights=cases)))


def rows_of(table: pd.DataFrame | None) -> list[dict[str, Any]]:
    """A table as a template can loop over it."""
    return [] if table is None else table.to_dict("records")
