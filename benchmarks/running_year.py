"""What Carbon Monitor adds, as issued. Usage: python -m benchmarks.running_year ROOT

Each older release is used as on the day when it came out, with the releases before it. Its running year is scored
against EIA's figure or, where EIA has none, the Global Carbon Budget's.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import holds
from benchmarks.common import MONITOR_RELEASES, history, show
from climops.core.arrays import yearly_growth
from climops.core.panel import Panel
from climops.core.periods import Month
from climops.models.ours.pooled import running_year
from climops.products.warning.spec import SPEC
from climops.skill.hindcast import Hindcast
from climops.skill.scores import rps


def main(root: Path) -> None:
    whole, cases = history(root / "latest", "warning"), []
    series = whole.panels["growth"].keys.series
    for count, day in enumerate(MONITOR_RELEASES, 1):
        files = [root / name for name in list(MONITOR_RELEASES.values())[:count]]
        monitor, year = Panel.from_table(holds.table_of("carbon_monitor", files)), range(day.year, day.year + 1)
        then = whole.until(Month.last_ended(day), SPEC.delays)
        without = replace(then, panels={name: panel for name, panel in then.panels.items() if name != "carbon_monitor"})
        two_years = range(day.year - 1, year.stop)
        eia, gcb = (yearly_growth(whole.panels[name].annual_of("co2", series, two_years)) for name in ("eia", "gcb"))
        outcome = np.where(np.isnan(eia), gcb, eia)[:, 1:]
        table = pd.DataFrame({"issued": day, "series": series, "outcome": outcome[:, 0]})
        for name, past in {"without": without, "with": without.with_panel("carbon_monitor", monitor)}.items():
            ensemble = Hindcast(SPEC, past, SPEC.cheap_members(), keeps_score=False).latest(day.year)
            forecast = ensemble.published.over(year)
            table[f"error {name}"] = np.abs(forecast.centre - outcome)
            table[f"RPS {name}"] = rps(np.nan_to_num(past.scale.odds(forecast)), outcome, scale=past.scale)
            table["used"] = running_year.signal(ensemble.request).share[:, -1] > 0
        table = table[series.isin(monitor.keys.series)]
        print(day, "not used:", " ".join(table.series[~table.used]) or "none")
        cases.append(table.dropna())
    scores = pd.concat(cases).drop(columns=["series", "outcome"])
    show("By release", scores.groupby("issued").mean())
    show(f"All {len(scores)} cases", scores.drop(columns="issued").mean())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
