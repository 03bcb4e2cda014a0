"""Carbon Monitor's estimates of daily CO2, as each area's growth so far this year."""

from climops.core.errors import UnreadableError
from climops.core.files import RawFile
from climops.core.periods import Month
from climops.sources.providers.carbon_monitor import readers
from climops.sources.source import Source
from climops.sources.transport.pull import Pull
from climops.sources.validation import rules
from climops.sources.validation.rules import Scope


def fetch(pull: Pull) -> None:
    """Each download is archived as its monthly means, a thousandth of its size, so that it can be scored as issued."""
    if pull.was_asked_lately():
        return
    path, _ = pull.download(pull.settings.urls.carbon_monitor)
    means = readers.monthly_means(RawFile(path.name, "", path))
    if means.empty:
        raise UnreadableError("the download holds no whole month")
    path.write_text(readers.as_archive(means), encoding="utf-8")
    pull.archive(path, f"to-{Month(means.index.max()).label}.csv")
    pull.note_asked()


SOURCE = Source(
    name="carbon_monitor",
    title="Monthly emissions",
    attribution="Carbon Monitor, carbonmonitor.org",
    terms="Fair use with credit; no licence for commercial use",
    delay_days=240,
    max_megabytes=200,
    fetch=fetch,
    read=readers.read,
    combine=readers.combine,
    rules=(
        rules.within(50, 250, "million tonnes a day", Scope.RELEASE, only="series == 'World' and variable == 'co2'"),
        rules.no_duplicates(),
        rules.within(0, 250, "million tonnes a day in an area", only="variable == 'co2'"),
        rules.within(-0.6, 0.6, "as growth on the year before", Scope.VALUE, only="variable != 'co2'"),
    ),
    may_drop_series=True,
    restricts_commercial_use=True,
)
