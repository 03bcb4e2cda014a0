"""The templates' environment. Everything that a template shows is escaped."""

import functools
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup

from climops.core.ssps import LAST_SCENARIO_YEAR
from climops.core.wording import percent, year_spans


@functools.cache
def environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("climops.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": percent, "spans": year_spans, "figure": figure, "year": year}
    return templates


def render(template: str | Path, **values: Any) -> Markup:
    """Render a Jinja template, given as text or as a file. It sees the macros of `parts.html` as `parts`."""
    text = template.read_text(encoding="utf-8") if isinstance(template, Path) else template
    return Markup(environment().from_string('{% import "parts.html" as parts with context %}' + text).render(values))


def year(value: float | None) -> str:
    """Of a crossing. One that no scenario reaches has none."""
    return f"after {LAST_SCENARIO_YEAR}" if value is None or pd.isna(value) else f"{value:.0f}"


def figure(value: float | None, spec: str = ".2f") -> str:
    return "–" if value is None or pd.isna(value) else format(value, spec).replace("-", "−")
