"""The series that have a warning level: the world, each country, and groups of countries."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from climops.core.arrays import yearly_growth
from climops.core.groups import DEFAULT_GROUPS
from climops.core.history import History
from climops.core.panel import Panel
from climops.sources.providers.eia.checks import CO2

# Growth across a change of borders measures the border, not the emissions.
BORDER_CHANGES = {"SDN": 2012, "SRB": 2008}

Groups = Mapping[str, tuple[str, ...]]


def with_growth(history: History) -> History:
    """Add the groups that can be formed to both inventories, and the panel of EIA's `growth`."""
    known = _emitters(history.panels["eia"])
    groups = {name: members for name, members in history.groups.items() if not _fault(name, members, known)}
    inventories = {
        name: _with_groups(history.panels[name], groups) for name in ("eia", "gcb") if name in history.panels
    }
    panels = {**history.panels, **inventories, "growth": growth(inventories["eia"])}
    return replace(history, panels=panels, groups=groups)


def growth(eia: Panel) -> Panel:
    """The world comes first."""
    series = ["World", *sorted(_emitters(eia) - {"World"})]
    emissions = eia.annual_of("co2", series, eia.years)
    rates = yearly_growth(np.where(emissions > 0, emissions, np.nan))
    for name, year in BORDER_CHANGES.items():
        if name in series and year in eia.years:
            rates[series.index(name), year - eia.start] = np.nan
    return Panel(pd.DataFrame({"series": series, "variable": "growth"}), eia.start, rates, rates)


def groups_left_out(asked: Groups, history: History) -> list[str]:
    """A note on each of the user's own groups that could not be formed."""
    known = _emitters(history.panels["eia"]) - set(history.groups)
    own = {name: members for name, members in asked.items() if members != DEFAULT_GROUPS.get(name)}
    faults = {name: _fault(name, members, known) for name, members in own.items()}
    return [f"The group {name} is left out: {fault}." for name, fault in faults.items() if fault]


def _emitters(inventory: Panel) -> set[str]:
    return set(inventory.keys.series[inventory.keys.variable == "co2"])


def _fault(name: str, members: tuple[str, ...], known: set[str]) -> str | None:
    if name.casefold() in {each.casefold() for each in known}:
        return "a country or the world has that name"
    unknown = sorted(set(members) - known)
    return f"EIA has no CO2 for {', '.join(unknown)}" if unknown else None


def _with_groups(inventory: Panel, groups: Groups) -> Panel:
    """A group has the years in which every member has a total. A fuel that a member then lacks counts as nothing."""
    keys, rows = [inventory.keys], [inventory.annual]
    for name, members in groups.items():
        emitted = np.array(
            [inventory.annual_of(each, members, inventory.years) for each in CO2]
        )  # [part, member, year]
        is_known = np.isfinite(emitted[0]).all(axis=0) & np.isfinite(emitted).any(axis=1)
        keys.append(pd.DataFrame({"series": name, "variable": CO2}))
        rows.append(np.where(is_known, np.nansum(emitted, axis=1), np.nan))
    annual = np.concatenate(rows)
    return Panel(pd.concat(keys, ignore_index=True), inventory.start, annual, annual)
