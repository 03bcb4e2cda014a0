"""A short form of `benchmarks.fuzz`, which raises on anything but a table or a clear refusal."""

from itertools import islice

from benchmarks import fuzz


def test_damaged_files_are_read_or_refused(tmp_path):
    found = set(islice(fuzz.outcomes(tmp_path, seed=1), 180))
    assert found >= {(source, outcome) for source in ("cities", "eia", "gcb", "weo") for outcome in ("read", "refused")}
