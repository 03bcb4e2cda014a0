"""The templates' environment. Everything that a template shows is escaped."""

import functools

import jinja2
import pandas as pd

from climops.core.wording import percent, year_spans


@functools.cache
def environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("climops.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": percent, "spans": year_spans, "figure": figure}
    return templates


def figure(value: float | None, spec: str = ".2f") -> str:
    return "–" if value is None or pd.isna(value) else format(value, spec).replace("-", "−")
