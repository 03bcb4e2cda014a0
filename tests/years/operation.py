"""Years of operation in a random order, and what must hold after every run."""

import random
import shutil
from collections import Counter, defaultdict
from datetime import date

import pytest

from climops.alerts.fitting import ID_CHARACTERS
from climops.core import versions
from climops.core.csv_files import read_csv
from climops.core.errors import ClimopsError
from climops.core.hashing import file_hash
from climops.core.periods import Month
from climops.jobs import operate
from climops.jobs.accept import accept, revoke
from climops.jobs.recover import recover
from climops.jobs.run import run
from climops.store.home import Home
from tests.helpers import changed, held, in_use
from tests.years.providers import Cities, Eia, Gistemp, Key

FIRST_DAY, MONTHS_TO_SPEND = date(2001, 1, 15), 270
WATCHED = ["World", "XAA"]
# How often each step is taken.
STEPS = {
    "run": 36,
    "let_time_pass": 13,
    "revise": 9,
    "spoil": 12,
    "correct": 8,
    "accept": 4,
    "revoke": 2,
    "provider_outage": 3,
    "channel_outage": 6,
    "upgrade": 3,
    "lose_files": 2,
    "rebuild": 2,
}


class Operation:
    def __init__(self, seed, steps, settings, folder, receivers, monkeypatch):
        self.rng, self.folder, self.receivers, self.monkeypatch = random.Random(seed), folder, receivers, monkeypatch
        self.settings = changed(settings, countries=WATCHED[1:], keep_outlooks=steps)
        self.providers = [Eia(seed), Gistemp(seed), Cities(seed)]
        self.today = FIRST_DAY
        self.months_a_step = min(12, MONTHS_TO_SPEND * sum(STEPS.values()) // (steps * STEPS["let_time_pass"]))
        self.is_down = set()
        self.last_seen = {}  # by source: its good and its spoilt values when it was last read
        self.ever_good, self.was_in_use = defaultdict(set), set()  # by source and key
        self.accepted = set()  # sources and places
        self.levels, self.highest_told = {}, {}
        self.alerts, self.stored, self.counts = set(), {}, Counter()
        self.run(receivers)

    def step(self):
        (name,) = self.rng.choices(list(STEPS), list(STEPS.values()))
        self.counts[name] += 1
        getattr(self, name)()

    def finish(self):
        """Once everything is put right, all good data is in use and every channel has had every alert, once."""
        for provider in self.providers:
            for place in list(provider.faults):
                self.correct(provider, place)
        self.is_down.clear()
        for receiver in self.receivers:
            receiver.faults.clear()
        assert self.run(self.receivers).unsent == 0
        assert not any(held(self.settings, provider.name) for provider in self.providers)
        for receiver in self.receivers:
            ids = Counter(message["message"].rpartition("Alert id: ")[2] for message in receiver.messages)
            assert {each[:ID_CHARACTERS] for each in self.alerts} <= set(ids) and set(ids.values()) <= {1}
        assert {path: file_hash(path) for path in self.stored} == self.stored

    # What providers do

    def let_time_pass(self):
        self.today = min(Month(Month.containing(self.today) + self.months_a_step).first_day, date(2026, 12, 1))

    def revise(self):
        self.rng.choice(self.providers).revise(self.rng, self.today)

    def spoil(self):
        provider = self.rng.choice([*self.providers, self.providers[0]])
        place = self.rng.choice([*provider.places, provider.places[0]])
        self.correct(provider, place)
        self.revoke(provider.name, place)
        if len(provider.faults) < 2:  # a release that is wrong everywhere is refused whole
            provider.faults[place] = provider.some_fault(self.rng, place, self.today)

    def correct(self, provider=None, place=None):
        if provider is None and (faulty := [(each, place) for each in self.providers for place in each.faults]):
            provider, place = self.rng.choice(faulty)
        if provider:
            provider.faults.pop(place, None)

    def provider_outage(self):
        self.is_down = {provider.name for provider in self.providers if self.rng.random() < 0.2}

    def channel_outage(self):
        for receiver in self.receivers:
            receiver.faults = {"/": "down"} if self.rng.random() < 0.35 else {}

    # What the operator does

    def accept(self):
        spoilt = [(name, key.series) for name, (_, values) in self.last_seen.items() for key in values]
        if not spoilt:
            return
        name, place = self.rng.choice(sorted(set(spoilt)))
        try:
            accept(self.settings, name, "all", "trusted", series=place)
        except ClimopsError as refusal:
            assert "cannot be right" in str(refusal) or (name, place) in self.accepted
            return
        self.accepted.add((name, place))
        self.counts["acceptances given"] += 1

    def revoke(self, name=None, place=None):
        if name is None and self.accepted:
            name, place = self.rng.choice(sorted(self.accepted))
        if (name, place) in self.accepted:
            self.accepted.remove((name, place))
            revoke(self.settings, name, "all", "mistaken", series=place)

    def upgrade(self):
        """Every release is read and screened again, and every baseline recomputed."""
        version = f"release {self.counts['upgrade']}"
        self.monkeypatch.setattr(versions, "_version", lambda counts: version)

    def lose_files(self):
        shutil.rmtree(self.settings.home / "cache", ignore_errors=True)
        (self.settings.home / "catalogue.sqlite").unlink()
        recover(self.settings)

    def rebuild(self):
        outlook = self.rng.choice(sorted({path.parent.name for path in self.stored}))
        shutil.rmtree(out := self.folder.with_name("rebuilt"), ignore_errors=True)
        assert set(operate.rebuild(self.settings, outlook, out).values()) == {"identical"}

    def run(self, receivers=None):
        if receivers is None:
            receivers = self.rng.choice([self.receivers, self.receivers, self.receivers[:1], []])
        for provider in self.providers:
            (path := self.folder / provider.name / provider.file).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(
                "<html>Down for upkeep</html>" if provider.name in self.is_down else provider.text(self.today)
            )
            if provider.name not in self.is_down:
                self.last_seen[provider.name] = provider.good(self.today), provider.spoilt(self.today)
        settings = changed(self.settings, alert_urls=[receiver.channel for receiver in receivers])
        result = run(settings, folder=self.folder, only=["warning", "global", "cities"], as_of=self.today)
        assert result.failures == [] or len(self.is_down) == len(self.providers)
        used = {name: self.check_data(name) for name in self.last_seen}
        self.check_published(result.outlook.folder, used)
        if result.new:
            self.check_rises(result.outlook)
            self.stored |= {path: file_hash(path) for path in result.outlook.folder.iterdir() if path.suffix != ".html"}
        return result

    # What must hold

    def check_data(self, name):
        table = in_use(self.settings, name, self.today)
        used = dict(zip(map(Key, table.series, table.variable, table.period, strict=True), table.value, strict=True))
        good, spoilt = self.last_seen[name]
        troubled = {key.series for key in spoilt}
        context = [provider.faults for provider in self.providers], held(self.settings, name)
        for key, value in good.items():
            self.ever_good[name, key].add(value)
            is_vouched_for = (name, key.series) in self.accepted  # what fits the operator's word may pass too
            if key.series not in troubled:
                assert used.get(key) == value, f"good data is held up: {key} {context}"
            elif key not in used:
                assert (name, key) not in self.was_in_use, f"lost: {key} {context}"
            elif not is_vouched_for:
                assert used[key] in self.ever_good[name, key], f"spoilt data is in use: {key} {context}"
            if key in used and not is_vouched_for:
                self.was_in_use.add((name, key))
        self.counts["spoilt values met"] += len(spoilt)
        return used

    def check_published(self, folder, used):
        """The observations in the tables are those of the data in use."""
        for row in read_csv(folder / "warning_levels.csv").query("kind == 'observed'").itertuples():
            now, before = (used["eia"][Key(row.series, "co2", year)] for year in (row.year, row.year - 1))
            assert row.mean == pytest.approx(now / before - 1, abs=1e-4, rel=1e-4)
        for file, name in (("global.csv", "gistemp"), ("cities.csv", "cities")):
            for row in read_csv(folder / file).query("kind == 'observed' and variable != 'warming'").itertuples():
                months = [used[name][Key(row.series, row.variable, Month.january(row.year) + i)] for i in range(12)]
                assert abs(row.mean - sum(months) / 12) < 0.01

    def check_rises(self, outlook):
        """A level that is higher than any that users were told of is alerted, and nothing that has not risen is."""
        table = read_csv(outlook.folder / "warning_levels.csv").query("series in @WATCHED")
        levels = {(row.series, row.year): row.level for row in table.itertuples()}
        causes = outlook.record.changes.causes
        lines = [line for heading in causes if heading.startswith("Warning levels") for line in causes[heading]]
        told = {(line.split()[0], int(line.split()[1][:4])) for line in lines}
        for key in levels.keys() & self.levels.keys():
            if levels[key] > max(self.levels[key], self.highest_told.get(key, 0)):
                assert key in told, f"a rise was not alerted: {key} {outlook.record.changes}"
            assert key not in told or levels[key] > self.levels[key], f"a false rise: {key}"
        self.highest_told |= {key: max(levels[key], self.highest_told.get(key, 0)) for key in told}
        self.levels = levels
        self.counts["outlooks"] += 1
        self.counts["rises"] += len(told)
        if causes:
            (alert,) = Home(self.settings.home).rows("SELECT id FROM alerts WHERE outlook = ?", outlook.record.id)
            self.alerts.add(alert["id"])
