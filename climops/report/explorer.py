"""A table of series and years that readers can search, chart, compare and download. `scripts/explorer.js` draws it."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from climops.core.wording import percent

SERIES = ["series", "variable"]
ABOUT_THE_MEDIAN = ("q05", "q25", "q75", "q95", "beside")

Key = tuple[str, str]  # a series and a variable


@dataclass(frozen=True)
class Measure:
    """How a variable is shown. Its values are multiplied by `factor`, and `lines` are drawn across its charts."""

    title: str
    unit: str
    digits: int = 2
    factor: float = 1
    lines: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Explorer:
    """It starts with the first series of `rows` and the first of `measures`.

    Attributes:
        name: Its anchor in links.
        subject: What a series is, such as a city.
        rows: `series,variable,year,kind,q05,q50,q95`, and optionally `q25,q75`, `beside` and `columns`.
        about: Some sentences on a series, which need not have any rows.
        titles: Of the series that go by another name in the files.
        normals: Each one's mean of 1991-2020.
        columns: The headings of further columns of text in `rows`.
        beside: What the column `beside` is, which is drawn as a second line.
        dates: If given, `year` is a position among these.
    """

    name: str
    subject: str
    rows: pd.DataFrame
    measures: Mapping[str, Measure]
    about: Mapping[Key, str] = field(default_factory=dict)
    titles: Mapping[str, str] = field(default_factory=dict)
    normals: Mapping[Key, float] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    beside: str = ""
    dates: Sequence[str] = ()

    def packed(self) -> str:
        """A description, and the columns. Figures are whole numbers of their last digit, and bands are differences."""
        rows = self.rows[self.rows.variable.isin(list(self.measures)) & self.rows.q50.notna()]
        number = rows.groupby(SERIES, sort=False, observed=True).ngroup()
        rows = rows.iloc[np.lexsort((rows.year, number))]
        counts = rows.groupby(SERIES, sort=False, observed=True).size().to_dict()
        counts |= {key: 0 for key in self.about if key not in counts and key[1] in self.measures}

        scale = rows.variable.astype(str).map({name: m.factor * 10**m.digits for name, m in self.measures.items()})
        figures = rows.reindex(columns=["q50", *ABOUT_THE_MEDIAN]).astype(float).mul(scale, axis=0).round()
        columns = {"year": rows.year, "q50": figures.q50}
        columns |= {name: figures[name] - figures.q50 for name in ABOUT_THE_MEDIAN if name in rows}
        words = {}
        for name in ("kind", *self.columns):
            codes, spellings = pd.factorize(rows[name].astype(object).fillna(""))
            columns[name], words[name] = pd.Series(codes), list(spellings)
        description = {
            "subject": self.subject,
            "measures": [{"name": name, **vars(each)} for name, each in self.measures.items()],
            "series": [self._described(key, count) for key, count in counts.items()],
            "headings": list(self.columns.items()),
            "words": words,
            "beside": self.beside,
            "dates": list(self.dates),
        }
        listed = ",".join(f'"{name}":{whole_numbers(values)}' for name, values in columns.items())
        return packed(f"[{json.dumps(description)},{{{listed}}}]")

    def _described(self, key: Key, row_count: int) -> list[object]:
        normal = self.normals.get(key)
        title, about = self.titles.get(key[0], key[0]), self.about.get(key, "")
        return [*key, title, row_count, about, None if pd.isna(normal) else normal]


def whole_numbers(values: pd.Series) -> str:
    """As JSON, with `null` for NaN."""
    return values.clip(-(2**53), 2**53).astype("Int64").to_json(orient="values")


def packed(text: str) -> str:
    """Gzipped, and in letters that mean nothing in HTML."""
    return base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()


def as_percent(odds: pd.Series) -> pd.Series:
    """A column of text, which is empty where there are no odds."""
    return odds.map({each: percent(each) for each in odds.dropna().unique()})
