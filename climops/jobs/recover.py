"""Recover a home whose catalogue is lost or damaged."""

from climops.settings import Settings
from climops.store import recovery


def recover(settings: Settings, *, sample: bool = False) -> str:
    """Returns what was done, in words."""
    done = recovery.recover(settings.home_for(sample=sample), settings.lock_wait_s)
    if done.from_copy:
        sentences = [f"The catalogue was restored from its copy, and lists {done.outlooks} outlooks."]
    else:
        sentences = [
            f"There was no sound copy, so a new catalogue was made from the folders of {done.outlooks} outlooks.",
            "Acceptances, an adopted scale and unsent alerts could not be recovered. The next run downloads what it "
            "lacks, and `climops retrain` fits the costly models again.",
        ]
    if done.set_aside:
        sentences.append(f"The damaged file is now {done.set_aside}.")
    return " ".join(sentences)
