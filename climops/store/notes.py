"""What jobs leave for the operator: failures that are not over, and a proposed scale."""

from climops.core.records import Record
from climops.store.home import Home

_FAILURE = "failure of "
_PROPOSED_SCALE = "proposed scale"


class ScaleProposal(Record):
    """The boundaries that k-means would choose today, and how well its clusters separate."""

    low: float
    high: float
    silhouette: float


def failures(home: Home) -> dict[str, str]:
    """The cause, by job, for each job whose last run failed."""
    rows = home.rows("SELECT name, value FROM facts WHERE name LIKE ? AND value != ''", f"{_FAILURE}%")
    return {row["name"].removeprefix(_FAILURE): row["value"] for row in rows}


def set_failure(home: Home, job: str, cause: str | None) -> None:
    home.set_fact(_FAILURE + job, cause or "")


def proposed_scale(home: Home) -> ScaleProposal | None:
    stored = home.fact(_PROPOSED_SCALE)
    return ScaleProposal.model_validate_json(stored) if stored else None


def propose_scale(home: Home, proposal: ScaleProposal) -> None:
    home.set_fact(_PROPOSED_SCALE, proposal.model_dump_json())
