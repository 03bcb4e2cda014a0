"""A new product needs its own code and one line in the registry. `docs/extending.md` points here."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import pytest

from climops.alerts.events import Event, Findings, side_by_side
from climops.core.csv_files import read_csv
from climops.core.errors import ClimopsError
from climops.core.outlook import Headline
from climops.core.panel import Panel
from climops.core.periods import Step
from climops.jobs import operate, summary
from climops.jobs.hindcast import hindcast
from climops.jobs.run import run
from climops.models.baselines.plain import NORMAL, TREND
from climops.products import PRODUCTS
from climops.products.product import Made, Product
from climops.products.shared.annual import AnnualProduct, annual_request
from climops.report.fan import fan
from climops.report.section import Section
from climops.skill.hindcast import HindcastSpec
from tests.helpers import latest

HOT_C = 30


class HotDaysHeadline(Headline):
    most: float


@dataclass(frozen=True)
class MoreHotDays(Event):
    city: str
    extra: float

    heading = "Hot days"

    @classmethod
    def headline(cls, events):
        return f"more hot days in {', '.join(event.city for event in events)}"

    def line(self):
        return f"{self.city}: {self.extra:.0f} more hot days next year"


class HotDays(AnnualProduct[HotDaysHeadline]):
    """A blend, with a hindcast, made from the cities' days."""

    name = "hot"
    title = "Hot days"
    unit = "days"
    headline_type = HotDaysHeadline
    needs = days_of = ("cities",)
    spec = HindcastSpec(
        request=lambda history, last_year: annual_request(history, history.panels["hot"], last_year),
        priors={TREND: 1, NORMAL: 1},
        baseline=NORMAL.name,
        first_year=2005,
        scored_from=2005,
    )

    def prepare(self, history):
        cities = history.panels["cities"]
        by_year = [cities.days(Step.DAY.covering(range(year, year + 1))) for year in cities.years]
        counts = np.array(
            [np.where(np.isnan(days).any(axis=1), np.nan, (days > HOT_C).sum(axis=1)) for days in by_year]
        ).T
        return history.with_panel("hot", Panel(cities.keys.assign(variable="hot_days"), cities.start, counts, counts))

    def write(self, run, ensemble, hindcast):
        rows = self.outlook_rows(ensemble, run.decade)
        run.write(self.main_file, rows)
        return HotDaysHeadline(most=rows["mean"].max())

    def section(self, view, headline):
        chart = fan(view.table(self.main_file), "Hot days", "days a year")
        return Section("Days above 30 °C", view.render("{{ parts.chart(chart) }}", chart=chart))

    def summary(self, headline, decade):
        return [f"At most {headline.most:.0f} hot days a year"]

    def compare(self, comparison):
        both = side_by_side(*comparison.tables(self.main_file), ["series"], "year")
        next_year = both[both.year == comparison.year + 1]
        changes = [MoreHotDays(row.series, row.mean - row.old_mean) for row in next_year.itertuples()]
        return Findings([change for change in changes if change.extra > 5])


class CityCount(Product[Headline]):
    """No blend, no models and no alerts."""

    name = "count"
    title = "City count"
    headline_type = Headline
    needs = ("cities",)

    def make(self, run):
        run.write("count.csv", pd.DataFrame({"cities": [run.history.panels["cities"].keys.series.nunique()]}))
        return Made(Headline())

    def section(self, view, headline):
        return Section("Cities counted", view.render("<p>{{ n }} city</p>", n=view.table("count.csv").cities[0]))


@pytest.fixture
def days(tmp_path, monkeypatch):
    """One city has `year - 1970` hot days a year until 2015, and then 100."""
    for product in (HotDays(), CityCount()):
        monkeypatch.setitem(PRODUCTS, product.name, product)
    dates = pd.date_range("1980", "2019-12-31")
    is_hot = dates.day_of_year <= np.where(dates.year <= 2015, dates.year - 1970, 100)
    (tmp_path / "days/cities").mkdir(parents=True)
    table = pd.DataFrame({"city": "Toytown", "date": dates, "tmax_c": np.where(is_hot, 31, 29)})
    table.to_csv(tmp_path / "days/cities/days.csv", index=False)
    return tmp_path / "days"


def test_it_gets_its_table_section_summary_alert_and_track_record(days, settings, receiver, tmp_path):
    run(settings, folder=days, as_of=date(2015, 6, 1))
    rows = latest(settings, "hot.csv").set_index("year")
    assert (rows.kind[2014], rows["mean"][2014], rows.kind[2015]) == ("observed", 44, "forecast")
    assert rows["mean"][2020] == pytest.approx(50, abs=0.5)

    result = run(settings, folder=days, as_of=date(2020, 1, 2))
    assert result.failures == [] and receiver.titles == ["climops: more hot days in Toytown"]
    assert "Hot days:\n- Toytown: " in receiver.messages[0]["message"]
    assert any(str(line).startswith("At most ") for line in summary.of_run(result))
    page = result.outlook.report.read_text()
    assert all(
        text in page for text in ('<section id="hot"', "Days above 30 °C", "Typical error, days", "<p>1 city</p>")
    )
    assert [(each.product, each.n) for each in result.outlook.record.verified] == [("hot", 5)]
    assert operate.rebuild(settings, "latest", tmp_path / "again") == dict.fromkeys(
        ["hot.csv", "hot_skill.csv", "hot_past.csv", "count.csv"], "identical"
    )


def test_it_gets_its_hindcast(days, settings, tmp_path):
    sums = hindcast(settings, "hot", folder=days, origins=[2005], models=["trend"], out=tmp_path / "out.csv")
    rows = read_csv(tmp_path / "out.csv")
    assert list(rows.lead) == list(range(1, 11)) and list(rows["mean"]) == pytest.approx(range(36, 46))
    assert sums.query("model == 'trend'").mse.sum() == pytest.approx(0, abs=1e-6)
    with pytest.raises(ClimopsError, match="count is not a forecast that can be hindcast"):
        hindcast(settings, "count", folder=days)
