"""Every alert reaches every channel once, and trouble is never silent."""

import shutil
from contextlib import closing
from datetime import date

import pytest
from apprise.plugins.discord import NotifyDiscord

from climops.alerts import delivery, health
from climops.jobs import watchdog
from climops.jobs.run import run
from climops.jobs.status import status
from climops.store import outbox
from climops.store.home import Home
from tests.helpers import TODAY, boom, changed, rewrite
from tests.providers.web import Receiver

DISCORD_LIMIT = 2000


def test_a_rise_found_by_a_run_without_channels_is_sent_by_the_next_that_has_them(cycle, settings, folder, receiver):
    boom(folder / "eia/INTL.zip", 2010)
    manual = cycle(alert_urls=[])
    assert (manual.new, manual.sent, manual.unsent, status(settings)["unsent_alerts"]) == (True, 0, 1, 1)
    assert [cycle().sent, cycle().sent, status(settings)["unsent_alerts"]] == [1, 0, 0]
    assert "World warning level up" in receiver.titles[0]


def test_a_rise_found_with_another_channel_reaches_the_usual_one_too(cycle, folder, receiver):
    boom(folder / "eia/INTL.zip", 2010)
    with closing(Receiver()) as own:
        assert [cycle(alert_urls=[own.channel]).sent, cycle().sent, cycle().sent] == [1, 1, 0]
        assert own.messages == receiver.messages


@pytest.mark.parametrize(("days_old", "expected"), [(0, 1), (30, 0)])
def test_a_first_channel_gets_only_what_is_still_news(days_old, expected, settings, folder, world, receiver):
    for is_booming in (False, True, False, True):
        shutil.copy(world / "eia/INTL.zip", folder / "eia")
        if is_booming:
            boom(folder / "eia/INTL.zip", 2010)
        run(changed(settings, alert_urls=[]), folder=folder, only=["warning"], as_of=TODAY)
    aged = Home(settings.home).rows("UPDATE alerts SET at = datetime(at, ?) RETURNING id", f"-{days_old} days")
    assert len(aged) == 2 and run(settings, folder=folder, only=["warning"], as_of=TODAY).sent == expected


def owe_a_long_alert(settings):
    home = Home(settings.home, simulated=False)
    delivery.register(home, settings)
    outbox.add(home, outbox.Alert("1", "Long", "\n".join([*["- a line of the message"] * 200, "Report: report.html"])))
    return home


def test_a_long_alert_is_fitted_to_discord(settings, receiver, monkeypatch):
    monkeypatch.setattr(NotifyDiscord, "notify_url", receiver.url)
    receiver.refuses = lambda message: len(message["content"]) > DISCORD_LIMIT
    discord = changed(settings, alert_urls=[f"discord://{'1' * 24}/{'a' * 64}"])
    assert delivery.deliver(owe_a_long_alert(discord), discord) == (1, []) and len(receiver.log) == 1
    assert all(part in receiver.messages[0]["content"] for part in ("Long", "(shortened)", "report.html"))


def test_a_gateway_with_a_limit_of_its_own_gets_a_short_form(settings, receiver):
    receiver.refuses = lambda message: len(message["message"]) > 1000
    assert delivery.deliver(owe_a_long_alert(settings), settings) == (1, [])
    assert "(shortened)" in receiver.messages[0]["message"]


def test_a_gateway_that_refuses_the_report_still_gets_the_message(cycle, folder, receiver):
    receiver.refuses = lambda message: bool(message["attachments"])
    boom(folder / "eia/INTL.zip", 2010)
    assert cycle().sent == 1 and len(receiver.messages) == 1


def test_messages_that_are_always_refused_keep_no_other_waiting(settings, receiver):
    home = Home(settings.home, simulated=False)
    delivery.register(home, settings)
    receiver.refuses = lambda message: message["title"] == "poison"
    for number, title in enumerate(["poison"] * 4 + ["news"]):
        outbox.add(home, outbox.Alert(str(number), title, "text"))
    assert [delivery.deliver(home, settings)[0] for _ in range(3)] == [0, 1, 0]
    assert receiver.titles == ["news"] and outbox.unsent_count(home) == 4


def test_the_heartbeat_stops_while_an_alert_is_undelivered(cycle, settings, folder, receiver, providers):
    providers.files["/beat"] = b"ok"
    beating = changed(settings, heartbeat_url=f"{providers.url}/beat")

    def beats():
        cycle()
        watchdog.report(beating, "climops-run", None)
        return len(providers.asked("/beat"))

    assert beats() == 1
    receiver.faults["/"] = "down"
    boom(folder / "eia/INTL.zip", 2010)
    assert beats() == 1
    receiver.faults.clear()
    assert beats() == 2 and len(receiver.messages) == 1


def test_an_overdue_source_still_reports_each_quarantine_and_recovery(update, settings, folder, world, receiver):
    home, late = Home(settings.home), date(2021, 1, 1)
    delivery.register(home, settings)
    for is_broken in (False, True, True, False, True, False):
        shutil.copytree(world / "gistemp", folder / "gistemp", dirs_exist_ok=True)
        if is_broken:
            rewrite(folder, "gistemp", lambda text: "<html>Down for upkeep</html>")
        update("gistemp", late)
        health.note_source(home, "gistemp", late)
    delivery.deliver(home, settings)
    states = [title.removeprefix("climops: source gistemp ") for title in receiver.titles]
    assert states == ["is overdue", "is quarantined", "has recovered", "is quarantined", "has recovered"]
    assert "It is no longer quarantined.\nIt is still overdue." in receiver.messages[-1]["message"]


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_watch_that_is_already_true_says_so_once(from_the_start, settings, folder, receiver):
    watching = changed(settings, watches=[{"event": "year_above", "above": 0.5}], default_watches=False)
    days = [date(2019, month, 15) for month in (2, 3, 4)]
    if not from_the_start:
        run(changed(watching, watches=[]), folder=folder, only=["global"], as_of=days[0])
    assert [run(watching, folder=folder, only=["global"], as_of=day).sent for day in days] == [1, 0, 0]
    assert receiver.titles == ["climops: Global warming: odds of a year above 0.5 °C are already up to >99%"]
