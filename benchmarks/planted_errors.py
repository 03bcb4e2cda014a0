"""Whether the unit tests catch planted errors. Usage: python -m benchmarks.planted_errors

Each error goes into a copy of the code. The approved outlook is left out, so that a known answer has to catch it.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
TESTS = ["tests/unit", "--ignore=tests/unit/test_approved_outlook.py", "--ignore=tests/unit/test_readers.py"]


class Error(NamedTuple):
    name: str
    file: str
    right: str
    wrong: str


ERRORS = (
    Error("Weights favour worse models", "skill/ledger.py", "(prior) - known.evidence", "(prior) + known.evidence"),
    Error("Skill inflated by 100 points", "skill/scores.py", "skill = 1 - (", "skill = 2 - ("),
    Error("Crossing ten years late", "products/global_mean/warming.py", ".shift(-MEAN_YEARS // 2)", ""),
    Error(
        "Verified bias flipped", "skill/verification.py", 'rows["mean"] - rows.observed', 'rows.observed - rows["mean"]'
    ),
    Error("Errors known too early", "skill/ledger.py", '["known_at"] <= origin', '["known_at"] <= origin + 1'),
    Error("Spreads never widened", "skill/blend.py", "each.scale * self.widening[name][band]", "each.scale"),
    Error(
        "Coverage ignores the upper edge",
        "skill/scores.py",
        "(low <= observed) & (observed <= high)",
        "low <= observed",
    ),
    Error("RPS not averaged", "skill/scores.py", "total / boundaries", "total"),
    Error("Records forget forecast years", "products/shared/odds.py", "np.fmax(highest, paths[:, year])", "highest"),
    Error("Odds below for odds above", "products/shared/odds.py", "1 - forecast.odds_up_to", "forecast.odds_up_to"),
    Error(
        "Tonnes do not compound", "products/warning/paths.py", "latest * (1 + growth", "before[:, None] * (1 + growth"
    ),
    Error("Fuel bias flipped", "products/warning/fuels.py", "sum(axis=0) + self.bias", "sum(axis=0) - self.bias"),
    Error(
        "Falls alert too",
        "products/warning/events.py",
        "new.level > max(change.old.level, alerted.level)",
        "new.level != change.old.level",
    ),
    Error("Hindcasts ignore delays", "core/history.py", "origin - delays.get(name, 0)", "origin"),
    Error("Errors ignore their delay", "skill/hindcast.py", "Month(request.origin - delay)", "request.origin"),
    Error("The IMF marked up", "models/ours/pooled/economy.py", "given - doubt *", "given + doubt *"),
    Error("Worse evidence counts more", "products/warning/estimates.py", "has_year / (misses", "has_year * (misses"),
    Error("Thresholds not strict", "core/readings.py", "values > threshold", "values >= threshold"),
    Error("Past years keep their level", "models/ours/rebased.py", "values -= warmth", "values -= 0 * warmth"),
    Error("Observed days are replaced", "models/ours/rebased.py", "np.where(is_open, own.at", "np.where(True, own.at"),
    Error("Tonnes carried across", "products/scenarios/projection.py", " / tonnes.loc[last_past]", " / 37_000"),
    Error("Members ignore the record", "products/scenarios/projection.py", "(misfit.min() - misfit)", "(0 * misfit)"),
    Error("Watches re-arm at once", "alerts/watches.py", "watch.odds - REARM", "watch.odds"),
    Error("Old records alert again", "alerts/watches.py", "rows.year > rows.last_seen", "rows.year >= rows.last_seen"),
    Error("A new year never alerts", "alerts/events.py", '.clip(upper=new.pop("last_year_then"))', ""),
)


def first_failure(error: Error) -> str | None:
    with TemporaryDirectory() as scratch:
        for name in ("climops", "flows", "tests"):
            shutil.copytree(ROOT / name, Path(scratch) / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", scratch)
        file = Path(scratch) / "climops" / error.file
        if error.right not in file.read_text():
            raise ValueError(f"{error.file} no longer has {error.right!r}")
        file.write_text(file.read_text().replace(error.right, error.wrong))
        command = [sys.executable, "-m", "pytest", "-x", *TESTS]
        done = subprocess.run(
            command, cwd=scratch, env=os.environ | {"PYTHONPATH": scratch}, capture_output=True, text=True
        )
    failure = re.search(r"^FAILED (\S+)", done.stdout, re.MULTILINE)
    return failure[1] if failure else None


if __name__ == "__main__":
    missed = 0
    for planted in ERRORS:
        caught_by = first_failure(planted)
        missed += caught_by is None
        print(f"{planted.name:34}{caught_by or 'NOT CAUGHT'}", flush=True)
    sys.exit(bool(missed))
