"""The operator's say over doubtful data: accepting it, and taking that back. Both go on record."""

import getpass
from dataclasses import replace
from datetime import date

import pandas as pd

from climops.core import tidy
from climops.core.acceptance import Acceptance
from climops.core.errors import ClimopsError
from climops.core.periods import Month
from climops.core.source_state import EVERY_PERIOD, SourceState
from climops.core.versions import reader_version
from climops.core.wording import listed
from climops.jobs import holds
from climops.settings import Settings
from climops.sources.validation.holds import HELD_COLUMNS, Holds
from climops.store import acceptances, releases, source_states
from climops.store.home import Home, now

RELEASE = "release"


def accept(settings: Settings, source: str, what: str, reason: str, *, series: str | None = None) -> str:
    """Use values that are held back, from the next run on. Later values for the same periods are checked afresh.

    Args:
        what: A period such as `2022` or `2026-08`, `all`, or `release` for the quarantined release. A release can be
            accepted only for a shorter history, a gap or a large revision.
        series: Only this place's values.
    """
    home = _home(settings, reason)
    with home.writing(settings.lock_wait_s), home.transaction():
        state = _state(home, source)
        decision = Acceptance(source=source, what=what, reason=reason, who=getpass.getuser(), at=now(), values=[])
        if what == RELEASE:
            decision = decision.model_copy(update={"what": f"release {_overrule_quarantine(home, state)}"})
        else:
            held, replaced = _chosen(home, state, what, series)
            values = {"values": holds.values_of(held), "replaced": holds.values_of(replaced)}
            decision = decision.model_copy(update=values | {"series": series and held.series.iloc[0]})
        acceptances.add(home, decision)
    return f"Accepted {source} {decision.label}. The next run uses it."


def revoke(settings: Settings, source: str, what: str, reason: str, *, series: str | None = None) -> str:
    """Take back the acceptances of `what`, or only those that were given for `series`."""
    home = _home(settings, reason)
    with home.writing(settings.lock_wait_s), home.transaction():
        _state(home, source)
        in_force = acceptances.in_force(home, source)
        chosen = {
            number: each
            for number, each in in_force.items()
            if each.what == what and (series is None or series.casefold() == (each.series or "").casefold())
        }
        if not chosen:
            labels = ", ".join(each.label for each in in_force.values()) or "nothing"
            raise ClimopsError(f"That is not among the values accepted in {source}. Accepted: {labels}.")
        for number, each in reversed(chosen.items()):  # a later one can have replaced what an earlier one let in
            revoked = f"{now()[:10]}, by {getpass.getuser()}: {reason}"
            acceptances.replace(home, number, each.model_copy(update={"revoked": revoked}))
            _reinstate(home, each)
    return f"Revoked {source} {', '.join(each.label for each in chosen.values())}. The next run checks it again."


def _home(settings: Settings, reason: str) -> Home:
    if not reason.strip():
        raise ClimopsError("Give a reason; it goes on record.")
    return Home(settings.home_for(sample=False))


def _state(home: Home, source: str) -> SourceState:
    state = source_states.every(home).get(source)
    if state is None:
        raise ClimopsError(f"{home.path} has no source {source!r}.")
    return state


def _chosen(home: Home, state: SourceState, what: str, series: str | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that are held back and that the operator means, and those that stand in for them."""
    release = releases.in_use(home, state.name)
    if release and not state.screened:  # a home of store format 1, before its first run
        holds.refresh(home, state.name, Month.last_ended(date.today()))
        state = source_states.get(home, state.name)
    current = holds.load(home, state.screened.holds) if state.screened else Holds()
    rows = current.held
    if len(rows) and what != EVERY_PERIOD:
        rows = rows[tidy.in_period(rows, what)]
    if len(rows) and series:
        rows = rows[rows.series.str.casefold() == series.casefold()]
    if rows.empty:
        known = dict.fromkeys(f"{each.period} of {each.series}" if each.series else each.period for each in state.held)
        asked = f"{what} of {series}" if series else what
        raise ClimopsError(f"{asked} is not held back in {state.name}. Held back: {listed(list(known)) or 'nothing'}.")
    if not rows.waivable.any():
        raise ClimopsError("Those values cannot be right, so they cannot be accepted. Correct them at their source.")
    rows = rows[rows.waivable]
    return rows, current.kept[tidy.is_among(current.kept, rows, tidy.KEY)] if len(current.kept) else current.kept


def _overrule_quarantine(home: Home, state: SourceState) -> str:
    """Returns the release's id."""
    refusal = releases.last_verdict(home, state.name)
    if state.state != "quarantined" or refusal is None or refusal.accepted or refusal.detail != state.reason:
        raise ClimopsError(f"{state.name} has no quarantined release that could be accepted.")
    if not refusal.waivable:
        raise ClimopsError(f"That release cannot be used. {refusal.detail}")
    detail = f"accepted by the operator despite: {refusal.detail}"
    releases.record(home, replace(refusal, code=reader_version(), accepted=True, detail=detail))
    return refusal.release


def _reinstate(home: Home, revoked: Acceptance) -> None:
    """Make the values that an acceptance replaced the last good ones again, where what it let in is still in use."""
    state, in_use = source_states.get(home, revoked.source).screened, holds.last_good(home, revoked.source)
    if state is None or in_use is None or not revoked.values:
        return
    let_in = pd.DataFrame(revoked.values).astype({"value": float}).assign(waivable=True)
    is_gone = let_in.value.isna() & ~tidy.is_among(let_in, in_use, tidy.KEY)
    let_in = let_in[tidy.is_among(let_in, in_use, [*tidy.KEY, "value"]) | is_gone]
    replaced = pd.DataFrame(revoked.replaced, columns=HELD_COLUMNS[:-1])
    replaced = replaced[tidy.is_among(replaced, let_in, tidy.KEY)]
    about = in_use.drop(columns=["step", "period", "value"]).drop_duplicates(tidy.SERIES, keep="last")
    replaced = replaced.merge(about.astype(dict.fromkeys(tidy.SERIES, str)), on=tidy.SERIES)
    before = holds.load(home, state.holds)
    # What it let in can itself be standing in, for a later value that is held back.
    kept = before.kept[~tidy.is_among(before.kept, let_in, tidy.KEY)] if len(before.kept) else before.kept
    after = Holds(pd.concat([before.held, let_in]), pd.concat([kept, replaced]))
    if after.csv:
        source_states.update(
            home, revoked.source, screened=state.model_copy(update={"holds": home.keep_bytes(after.csv)})
        )
