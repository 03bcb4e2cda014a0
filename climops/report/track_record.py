"""Explorers of the past: old forecasts beside their outcomes, and how the figures have moved between outlooks."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from climops.report.explorer import SERIES, Explorer
from climops.report.section import ProductView


def against_outcomes(view: ProductView) -> Explorer | None:
    rows = view.optional_table(f"{view.name}_past.csv")
    if rows is None or rows.empty:
        return None
    at_hand = set(zip(rows.variable, rows.lead, strict=True))
    measures = {
        f"{name}, {lead}": replace(measure, title=f"{measure.title}, as forecast {_ahead(lead)}", lines={})
        for name, measure in view.measures.items()
        for lead in sorted(set(rows.lead))
        if (name, lead) in at_hand
    }
    rows = rows.assign(variable=rows.variable + ", " + rows.lead.astype(str), kind="hindcast", beside=rows.observed)
    return Explorer(f"{view.name}-record", "Series", rows, measures, beside="What happened")


def _ahead(lead: int) -> str:
    return "for the year ahead" if lead == 1 else f"{lead} years ahead"


def between_outlooks(view: ProductView, issues: Sequence[pd.DataFrame]) -> Explorer | None:
    """`issues` are the product's figures in some outlooks, oldest first."""
    if not issues:
        return None
    first_year, newest = view.record.provenance.first_year, issues[-1]
    years = [first_year, first_year + 1, first_year + 4, int(newest.year.max())]
    rows = pd.concat([each[each.year.isin(years)].assign(position=number) for number, each in enumerate(issues)])
    rows = rows.merge(newest[SERIES].drop_duplicates())
    measures = {
        f"{name}, {year}": replace(measure, title=f"{measure.title} in {year}")
        for name, measure in view.measures.items()
        for year in years
        if name in set(rows.variable)
    }
    rows = rows.assign(variable=rows.variable + ", " + rows.year.astype(str), year=rows.position)
    return Explorer(f"{view.name}-history", "Series", rows, measures, dates=[each.as_of.iloc[0] for each in issues])
