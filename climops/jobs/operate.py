"""The operator's decisions, each on record: accept doubtful data, adopt a scale, rebuild an outlook."""

import filecmp
import getpass
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from climops.core.errors import ClimopsError
from climops.core.source_state import SourceState
from climops.core.tiers import Scale
from climops.core.versions import method_version, reader_version
from climops.jobs.make import make
from climops.settings import Settings
from climops.store import acceptances, notes, outlooks, releases, scales, source_states
from climops.store.acceptances import Acceptance
from climops.store.home import Home, now

RELEASE = "release"
WIDEST_BOUNDARY = 0.2


def accept(settings: Settings, source: str, what: str, reason: str) -> str:
    """Use a held-back period from the next run on, or, with `what="release"`, the quarantined release.

    A release can be accepted only for a shorter history, a gap or a large revision.
    """
    home = Home(settings.home_for(sample=False))
    if not reason.strip():
        raise ClimopsError("Give a reason; it goes on record.")
    with home.writing(settings.lock_wait_s), home.transaction():
        state = source_states.every(home).get(source)
        if state is None:
            raise ClimopsError(f"{home.path} has no source {source!r}.")
        held = [each.period for each in state.held]
        if what == RELEASE:
            what = f"release {_overrule_quarantine(home, state)}"
        elif what not in held:
            raise ClimopsError(f"{what} is not held back in {source}. Held back: {', '.join(held) or 'nothing'}.")
        acceptances.add(home, Acceptance(source=source, what=what, reason=reason, who=getpass.getuser(), at=now()))
    return f"Accepted {source} {what}. The next run uses it."


def _overrule_quarantine(home: Home, state: SourceState) -> str:
    """Returns the release's id."""
    refusal = releases.last_verdict(home, state.name)
    if state.state != "quarantined" or refusal is None or refusal.detail != state.reason:
        raise ClimopsError(f"{state.name} has no quarantined release that could be accepted.")
    if not refusal.waivable:
        raise ClimopsError(f"That release cannot be used. {refusal.detail}")
    detail = f"accepted by the operator despite: {refusal.detail}"
    releases.record(home, replace(refusal, code=reader_version(), accepted=True, detail=detail))
    return refusal.release


def adopt_scale(settings: Settings, bounds: tuple[float, float] | None = None, *, sample: bool = False) -> Scale:
    """Put in force the given boundaries, or those that the last `retrain` proposed."""
    home = Home(settings.home_for(sample=sample))
    if bounds is None:
        proposal = notes.proposed_scale(home)
        if proposal is None:
            raise ClimopsError("No scale has been proposed. Run `climops retrain` first, or give --bounds.")
        bounds = proposal.low, proposal.high
    low, high = bounds
    if not -WIDEST_BOUNDARY < low < high < WIDEST_BOUNDARY:
        raise ClimopsError("Boundaries are two rising fractions between -0.2 and 0.2, such as 0.01155 0.0368.")
    with home.writing(settings.lock_wait_s):
        return scales.adopt(home, low, high)


def rebuild(settings: Settings, outlook_id: str, out: Path | str, *, sample: bool = False) -> dict[str, str]:
    """Make an outlook's data files again from its stored releases and fits, and say how each compares."""
    home, out = Home(settings.home_for(sample=sample)), Path(out)
    outlook = next((each for each in outlooks.newest_first(home) if outlook_id in ("latest", each.record.id)), None)
    if outlook is None:
        raise ClimopsError(f"There is no outlook {outlook_id!r} in {home.outlooks}.")
    if out.exists() and any(out.iterdir()):
        raise ClimopsError(f"{out} is not empty.")
    verdicts = {}
    for name, product in outlook.record.products.items():
        code = product.provenance.code
        differs = "differs" if code == method_version() else f"differs (it was made by climops {code})"
        with TemporaryDirectory() as scratch:
            again = make(home, settings, product.provenance, product.as_of, Path(scratch) / name)
            shutil.copytree(again.folder, out, dirs_exist_ok=True)
        for file in again.record.files:
            is_same = (outlook.folder / file).exists() and filecmp.cmp(out / file, outlook.folder / file, shallow=False)
            verdicts[file] = "identical" if is_same else differs
    return verdicts
